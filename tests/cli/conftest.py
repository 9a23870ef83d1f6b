import sys

import pytest

from wallgrasp.cli import main


@pytest.fixture
def wallgrasp(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in an empty folder. Gives what it exits with and prints."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wallgrasp", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    return run
