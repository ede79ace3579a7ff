"""Writing files so that a failure leaves earlier ones whole."""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from prcbook._utils.errors import InputError

PathLike = str | os.PathLike[str]
Content = bytes | Callable[[IO[bytes]], object]
# Reports may be kept in the folder that they are about, since it is not read for such files.
_REPORTS = (".html", ".htm", ".pdf", ".ipynb", ".md", ".json")


def expanded(path: PathLike) -> Path:
    """The path with a leading `~` as the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)


def check_outputs(outputs: Iterable[PathLike], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or would replace an input."""
    sources = list(inputs)
    seen: set[Path] = set()
    for output in map(expanded, outputs):
        if output.is_dir():
            raise InputError(f"The output {output} is a folder. Give a file name.")
        if not output.parent.is_dir():
            raise InputError(f"The folder of {output} does not exist. Create it first.")
        if output.is_file() and any(_is_read(output, source) for source in sources):
            raise InputError(f"The output {output} is also an input. Choose another name.")
        if output.resolve() in seen:
            raise InputError(f"The output {output} is named twice. Give each its own name.")
        seen.add(output.resolve())


def _is_read(file: Path, source: PathLike) -> bool:
    """Whether a file is the source, is in its folder, or is what standard input was opened on."""
    with suppress(OSError, ValueError):
        read = os.fstat(0) if os.fspath(source) == "-" else expanded(source).stat()
        file = file.resolve()
        folders = () if file.suffix.lower() in _REPORTS else file.parents
        return any(os.path.samestat(path.stat(), read) for path in (file, *folders))
    return False


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Make SIGTERM an exit that cleans up, unless the program handles that signal itself."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


@unwinding_on_sigterm()
def write_files(contents: Mapping[Path, Content]) -> None:
    """Write every file beside its target, then move them all into place, or none.

    Content that is too large for memory is given as a function that writes it to a stream.
    """
    check_outputs(contents)
    drafts: dict[Path, Path] = {}
    earlier: dict[Path, Path] = {}
    target, moving = Path(), False
    try:
        for target, content in contents.items():
            final = expanded(target).resolve()
            if final.exists() and not final.is_file():
                # A device or a pipe must be written to, not replaced.
                with expanded(target).open("wb") as stream:
                    _write(content, stream)
                continue
            drafts[final] = _beside(final)
            _write_draft(drafts[final], content, final)
        # The last move completes the set, so it never has to be undone.
        for target in filter(Path.exists, list(drafts)[:-1]):
            earlier[target] = _beside(target)
            shutil.copy2(target, earlier[target])
        moving = True
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Could not write {target}: {error.strerror or error}. Close it if it is open, check "
            "the folder's permissions and free space, or choose another output."
        ) from error
    finally:
        if moving:
            _undo_if_partial(drafts, earlier)
        for spare in (*drafts.values(), *earlier.values()):
            spare.unlink(missing_ok=True)


def _beside(file: Path) -> Path:
    return file.with_name(f".{secrets.token_hex(6)}.part")


def _write(content: Content, stream: IO[bytes]) -> None:
    if callable(content):
        content(stream)
    else:
        stream.write(content)


def _write_draft(draft: Path, content: Content, final: Path) -> None:
    with draft.open("xb") as stream:
        _write(content, stream)
        stream.flush()
        os.fsync(stream.fileno())
    if final.exists():
        shutil.copymode(final, draft)


def _undo_if_partial(drafts: Mapping[Path, Path], earlier: Mapping[Path, Path]) -> None:
    moved = [target for target, draft in drafts.items() if not draft.exists()]
    if len(moved) == len(drafts):
        return
    for target in moved:
        if target in earlier:
            earlier[target].replace(target)
        else:
            target.unlink()
