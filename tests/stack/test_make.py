import shutil
import subprocess
from pathlib import Path

import pytest

from scripts.deploy.sam import deploy_command


@pytest.mark.parametrize(
    ("feeds", "arguments"),
    [
        ("http://a.test/?x=1&y=$z;(') *", ["http://a.test/?x=1&y=$z;(')", "*"]),
        ("my feeds.opml", ["my feeds.opml"]),
        ("", []),
    ],
)
def test_make_run_passes_feeds_on_as_typed(tmp_path, feeds, arguments):
    shutil.copy(Path(__file__).parents[2] / "Makefile", tmp_path)
    (tmp_path / "my feeds.opml").touch()
    command = tmp_path / ".venv" / "bin" / "source-monitor"
    command.parent.mkdir(parents=True)
    command.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    command.chmod(0o755)
    make = ["make", "--silent", "--no-print-directory", "--assume-old=setup", "run", f"FEEDS={feeds}"]
    printed = subprocess.run(make, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["up", *arguments]


def test_deploy_quotes_parameters_for_sam():
    command = deploy_command("sam", "feeds", "eu-west-1", {"MaxItems": "5", "DomainOverrides": '{"a.test": 3}'})
    assert command[-3:] == ["--parameter-overrides", 'MaxItems="5"', r'DomainOverrides="{\"a.test\": 3}"']
