"""Run every benchmark, or the named ones, each in a process of its own."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import machine

FOLDER = Path(__file__).parent


def available() -> list[str]:
    """The modules here that can be run."""
    return [
        path.stem
        for path in sorted(FOLDER.glob("[!_]*.py"))
        if '__name__ == "__main__"' in path.read_text(encoding="utf-8")
    ]


def main() -> int:
    known = available()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}. Choose from {', '.join(known)}.")
    print(f"Measured on {machine()}.\n", flush=True)
    failed = []
    for name in names:
        start = time.perf_counter()
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        if subprocess.run(command, cwd=FOLDER.parent).returncode:
            failed.append(name)
        print(f"[{name} took {time.perf_counter() - start:.0f} s]\n", file=sys.stderr)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


sys.exit(main())
