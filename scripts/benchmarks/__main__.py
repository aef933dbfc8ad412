"""Run the named benchmarks, or all, each in a process of its own. Exits with 1 if a target is missed."""

import importlib
import multiprocessing
import os
import pkgutil
import platform
import sys
import tempfile
from pathlib import Path


def _run(name: str) -> None:
    module = importlib.import_module(f"scripts.benchmarks.{name}")
    print(f"\n{name}: {module.__doc__}", flush=True)
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for figure in module.measure(Path(folder)):
            target = f"{'at most' if figure.at_most else 'at least'} {figure.target:g}{figure.unit}"
            verdict = "met" if figure.met else "MISSED"
            print(f"  {figure.what}: {figure.value:.4g}{figure.unit} ({target}: {verdict})")
            print(f"    ours {figure.ours}; {figure.peer}", flush=True)
            missed |= not figure.met
    sys.exit(missed)


def main(names: list[str]) -> int:
    known = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name[0] != "_"]
    if unknown := set(names) - set(known):
        print(f"error: unknown benchmark {unknown.pop()!r}; choose from {', '.join(known)}", file=sys.stderr)
        return 2
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores", flush=True)
    status = 0
    for name in names or known:
        process = multiprocessing.get_context("fork").Process(target=_run, args=[name])
        process.start()
        process.join()
        status |= bool(process.exitcode)
    return status


sys.exit(main(sys.argv[1:]))
