"""Fixtures that several packages' tests share."""

import os
from contextlib import closing

import pytest


@pytest.fixture(autouse=True)
def _no_settings_from_the_shell(monkeypatch):
    for variable in list(os.environ):
        if variable.upper().startswith("WALLGRASP_"):
            monkeypatch.delenv(variable)


@pytest.fixture
def bench(tmp_path):
    # Imported here, so that tests of the light packages do not wait for torch.
    from tests.bench import Bench

    with closing(Bench(tmp_path)) as bench:
        yield bench
