"""What the command prints when something unexpected happens, or its output is redirected on Windows."""

import json
import logging
import os
import sys

import pytest

from gazerange_flows.cli import main
from support import gazerange_command, make_recording

KOREAN = "참가자"


@pytest.fixture
def run_main(monkeypatch, capsys):
    """Runs the command in this process, and gives its exit status and stderr."""
    log = logging.getLogger("gazerange")
    level = log.level
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gazerange", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().err

    yield run
    log.setLevel(level)


def faulty_function():
    raise ValueError("two\nlines")


def test_an_unexpected_error_is_one_line_that_mentions_verbose(run_main, monkeypatch):
    monkeypatch.setattr("gazerange.models.list", faulty_function)
    status, errors = run_main("models", "list")
    [line] = errors.splitlines()
    assert status == 1
    assert "ValueError: two lines" in line
    assert "--verbose" in line


@pytest.mark.parametrize(
    "command", ["--verbose models list", "models --verbose list", "models list --verbose"]
)
def test_verbose_shows_the_traceback_wherever_it_stands(run_main, monkeypatch, command):
    monkeypatch.setattr("gazerange.models.list", faulty_function)
    status, errors = run_main(*command.split())
    assert status == 1
    assert "in faulty_function" in errors


@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_only_verbose_shows_a_failure_that_the_library_carried_on_from(run_main, monkeypatch, options):
    def carry_on():
        try:
            faulty_function()
        except ValueError:
            logging.getLogger("gazerange.labelling.batch").debug("P1 failed", exc_info=True)
        sys.exit(0)

    monkeypatch.setattr("gazerange.models.list", carry_on)
    _, errors = run_main("models", "list", *options)
    assert ("in faulty_function" in errors) == bool(options)


def in_cp1252(*arguments):
    return gazerange_command(*arguments, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="cp1252")


def test_names_outside_the_code_page_are_escaped_and_the_rest_kept(tmp_path):
    for name in (KOREAN, "Zoë"):
        make_recording(tmp_path / name, [(100, 100)] * 30)
    escaped = KOREAN.encode("unicode_escape").decode()

    done = in_cp1252("check", tmp_path)
    assert done.returncode == 0, done.stderr
    assert escaped in done.stdout
    assert "Zoë" in done.stdout

    refused = in_cp1252("check", tmp_path / KOREAN / "absent")
    assert refused.returncode == 2
    assert escaped in refused.stderr


def test_json_is_lossless_in_any_code_page(tmp_path):
    names = {KOREAN, "Zoë", "👁"}
    for name in names:
        make_recording(tmp_path / name, [(100, 100)] * 30)
    done = in_cp1252("check", tmp_path, "--json")
    assert done.stdout.isascii()
    assert set(json.loads(done.stdout)["recordings"]) == names
