"""Ends `make build`: Lambda refuses a function that is too large together with its layer."""

import sys
from pathlib import Path

_LIMIT_MB = 250


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def main(build: Path) -> None:
    layer = megabytes_in(build / "CommonLayer")
    size, name = max((layer + megabytes_in(folder), folder.name) for folder in build.glob("*Function"))
    summary = f"The largest function, {name}, has {size:.0f} MB with the layer. Lambda allows {_LIMIT_MB}."
    if size > _LIMIT_MB:
        sys.exit(summary)
    print(summary)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
