import os
import subprocess
import sys
from pathlib import Path

import pytest

from gbfs.cli import main


def python(*arguments):
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command, root = [sys.executable, *arguments], Path(__file__).parents[2]
    return subprocess.run(command, cwd=root, env=env, capture_output=True, encoding="cp1252", check=True)


def test_help_imports_nothing_heavy():
    result = python("-X", "importtime", "-m", "gbfs", "--help")
    assert "select" in result.stdout
    assert not any(name in result.stderr for name in ("numpy", "pandas", "numba", "streamlit"))


def test_a_commands_help_survives_a_pipe_with_no_lambda():
    assert "--lam" in python("-m", "gbfs", "select", "--help").stdout


def test_an_unknown_command_is_refused_by_name(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["selcet"])
    assert "selcet" in capsys.readouterr().err
