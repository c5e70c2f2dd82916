"""`python -m benchmarks DATA`: time every feature, and print one Markdown table."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Row

SUBJECTS = (
    "models",
    "batches",
    "video",
    "metrics",
    "alignment",
    "cameras",
    "mosaics",
    "training",
    "cuda",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="holds msrs/, tno/, video/ and camera/")
    parser.add_argument("--only", nargs="+", choices=SUBJECTS, default=SUBJECTS)
    parser.add_argument("--full", action="store_true", help="add the cases that take minutes")
    parser.add_argument("--peer", type=Path, nargs="+", default=[], help="ONNX files to race")
    arguments = parser.parse_args()
    print("| Feature | Input | Python | Command | Notes |\n|---|---|--:|--:|---|")
    for subject in arguments.only:
        peers = {"peers": arguments.peer} if subject == "models" else {}
        module = import_module(f"benchmarks.{subject}")
        for row in module.run(arguments.data, arguments.full, **peers):
            print(_line(row), flush=True)


def _line(row: Row) -> str:
    times = (
        "" if time is None else f"{time * 1000:.3g} ms" if time < 0.9995 else f"{time:.1f} s"
        for time in (row.python_seconds, row.command_seconds)
    )
    return f"| {' | '.join([row.feature, row.size, *times, row.note])} |"


if __name__ == "__main__":
    main()
