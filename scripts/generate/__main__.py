"""`make generate`: rewrites each generated file that is out of date."""

from pathlib import Path

from scripts.generate.client_types import client_files
from scripts.generate.month_names import month_files
from scripts.generate.stack_settings import settings_files

ROOT = Path(__file__).parents[2]


def outdated_files() -> dict[Path, str]:
    """The right text of each file that has another."""
    files = settings_files(ROOT) | client_files(ROOT) | month_files(ROOT)
    return {path: text for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text}


if __name__ == "__main__":
    for path, text in outdated_files().items():
        path.write_text(text, "utf-8")
        print(f"Wrote {path.relative_to(ROOT)}")
