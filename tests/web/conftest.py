import shutil
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from tests.bench import BEARER, TOKEN, serving
from tests.scripted import PATIENCE_S
from wallgrasp.web.access import Access
from wallgrasp.web.app import create_app

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture
def access(bench):
    with closing(Access(bench.folder / "access.sqlite3", bench.time.clock)) as access:
        access.adopt_token(TOKEN)
        yield access


@pytest.fixture
def app(bench, access):
    return create_app(bench.cell, access, ["cell.test"])


@pytest.fixture
def stranger(app):
    with TestClient(app, "http://localhost:8000") as client:
        yield client


@pytest.fixture
def client(app):
    with TestClient(app, "http://localhost:8000", headers=BEARER) as client:
        yield client


@pytest.fixture
def address(app, bench):
    with serving(app, bench.cell) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH, or else Playwright's own."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def page(browser):
    errors = []
    with closing(browser.new_context(viewport={"width": 1440, "height": 900})) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert errors == []
