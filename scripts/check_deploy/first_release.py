"""Builds release 0.1.0 from git's history."""

import shutil
import subprocess
from pathlib import Path

COMMIT = "8555186"


def is_in_history() -> bool:
    command = ["git", "cat-file", "-e", f"{COMMIT}^{{commit}}"]
    return bool(shutil.which("git")) and subprocess.run(command, capture_output=True, check=False).returncode == 0


def build_first_release(sam: Path, folder: Path) -> Path:
    """Builds it with its own requirements, for the machine and the Python that the environment names."""
    folder.mkdir()
    paths = ["template.yaml", "layers", "functions"]
    archive = subprocess.run(["git", "archive", COMMIT, *paths], stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.run([sam, "build"], cwd=folder, check=True)
    return folder / ".aws-sam" / "build"
