"""What can be deployed: this checkout, and release 0.1.0 from git's history."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

FIRST_COMMIT = "8555186"


@dataclass(frozen=True)
class Release:
    # The folder whose `scripts.deploy` deploys it.
    source: Path
    build: Path


def first_release(sam: Path, folder: Path) -> Release | None:
    """Builds it with its own requirements, or returns None if there is no such history here."""
    look_up = ["git", "cat-file", "-e", f"{FIRST_COMMIT}^{{commit}}"]
    if not shutil.which("git") or subprocess.run(look_up, capture_output=True, check=False).returncode:
        return None
    folder.mkdir()
    paths = ["template.yaml", "layers", "functions", "scripts"]
    archive = subprocess.run(["git", "archive", FIRST_COMMIT, *paths], stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.run([sam, "build"], cwd=folder, check=True)
    return Release(folder, folder / ".aws-sam" / "build")
