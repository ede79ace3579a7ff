"""Writing files so that a failure leaves earlier ones whole."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from prcbook.core.errors import InputError

PathLike = str | os.PathLike[str]


def check_outputs(outputs: Iterable[PathLike], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or would replace an input."""
    sources = [Path(source) for source in inputs if Path(source).exists()]
    seen: set[Path] = set()
    for output in map(Path, outputs):
        if output.is_dir():
            raise InputError(f"The output {output} is a folder. Give a file name.")
        if not output.parent.is_dir():
            raise InputError(f"The folder of {output} does not exist. Create it first.")
        if output.exists() and any(output.samefile(source) for source in sources):
            raise InputError(f"The output {output} is also an input. Choose another name.")
        if output.resolve() in seen:
            raise InputError(f"The output {output} is named twice. Give each its own name.")
        seen.add(output.resolve())


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file beside its target, then move them all into place."""
    check_outputs(contents)
    drafts: dict[Path, Path] = {}
    target = Path()
    try:
        for target, content in contents.items():
            final = target.resolve()
            if final.exists() and not final.is_file():
                # A device or a pipe must be written to, not replaced.
                target.write_bytes(content)
                continue
            drafts[final] = draft = final.with_name(f".{secrets.token_hex(6)}.part")
            with draft.open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            if final.exists():
                shutil.copymode(final, draft)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Could not write {target}: {error.strerror or error}. "
            "Check the folder's permissions and free space, or choose another output."
        ) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
