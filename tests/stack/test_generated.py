"""The template's settings, their docs and the client's types all follow from the code."""

import shutil

import pytest

from scripts.generate.__main__ import ROOT, outdated_files
from scripts.generate.stack_settings import settings_files


def test_generated_files_are_current():
    assert list(outdated_files()) == [], "Run `make generate`"


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("template.yaml", "Default: 33554432", "Default: 1"),
        ("template.yaml", "MaxValue: 0.5", "MaxValue: 5"),
        ("template.yaml", "- !Ref MaxItems\n", "- !Ref MaxEntries\n"),
        ("docs/configuration.md", "`MAX_ITEMS`", "`MOST_ITEMS`"),
    ],
)
def test_a_setting_that_was_edited_by_hand_is_put_right(tmp_path, name, right, wrong):
    (tmp_path / "docs").mkdir()
    for each in ("template.yaml", "docs/configuration.md"):
        shutil.copy(ROOT / each, tmp_path / each)
    text = (ROOT / name).read_text("utf-8")
    assert right in text
    (tmp_path / name).write_text(text.replace(right, wrong), "utf-8")
    assert settings_files(tmp_path)[tmp_path / name] == text
