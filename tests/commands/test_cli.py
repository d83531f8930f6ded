import os
import subprocess
import sys
from pathlib import Path

import pytest

from gbfs.commands.main import main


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


@pytest.mark.parametrize(
    "words", ["selcet", "select a.csv --target y --seed", "select a.csv --target y --mu low"]
)
def test_a_bad_word_is_refused_by_name_in_one_line(capsys, words):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert words.split()[-1] in line


def test_no_lower_mu_is_offered_where_lambda_keeps_every_feature_out(capsys, tmp_path):
    table = tmp_path / "steps.csv"
    table.write_text("x,y\n" + "".join(f"{i % 7},{i % 7 > 3}\n" for i in range(200)), encoding="utf-8")
    assert main(["select", str(table), "--target", "y", "--lam", "1000"]) == 0
    said = capsys.readouterr().out
    assert "price of λ = 1000. --lam " in said and "--mu" not in said
