"""Replacing a file that another program has open, which Windows refuses."""

import errno
import os
from pathlib import Path

import pytest

from gazerange import files
from gazerange.errors import explain


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    path = tmp_path / "labels.csv"
    path.write_text("old")
    return path


def refuse_replacing(monkeypatch, times):
    refusals, usual = iter(range(times)), os.replace

    def replace(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        usual(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_a_file_held_for_a_moment_is_replaced(table, monkeypatch):
    refuse_replacing(monkeypatch, times=3)
    files.write_text(table, "new")
    assert table.read_text() == "new"
    assert list(table.parent.iterdir()) == [table]


def test_a_table_open_in_excel_is_named_and_unchanged(table, monkeypatch):
    refuse_replacing(monkeypatch, times=1000)
    with pytest.raises(PermissionError) as refusal:
        files.write_text(table, "new")
    assert explain(refusal.value).startswith(f"{table}: ")
    assert "close it" in explain(refusal.value)
    assert table.read_text() == "old"
    assert list(table.parent.iterdir()) == [table]


def test_a_refused_replace_keeps_the_new_file_too(table, monkeypatch):
    new = table.with_name("new.csv")
    new.write_text("new")
    refuse_replacing(monkeypatch, times=1000)
    with pytest.raises(PermissionError):
        files.replace(new, table)
    assert (table.read_text(), new.read_text()) == ("old", "new")


def test_a_scratch_file_that_cannot_be_deleted_does_not_hide_the_error(table, monkeypatch):
    def refuse(path, missing_ok=False):
        raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))

    monkeypatch.setattr(Path, "unlink", refuse)
    with pytest.raises(ValueError, match="first"), files.atomic_path(table):
        raise ValueError("first")
