"""Tokens, sessions and safety rule 8."""

import re

import pytest

from tests.bench import TOKEN
from wallgrasp.web.access import SESSION_LIFETIME
from wallgrasp.web.service import PAGE_KEY_HEADER


def sign_in(browser, token=TOKEN):
    return {PAGE_KEY_HEADER: browser.post("/session", json={"token": token}).json()["page_key"]}


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_every_call_but_health_and_signing_in_needs_a_token(stranger, headers):
    open_paths = set()
    for path, methods in stranger.get("/openapi.json").json()["paths"].items():
        for method in methods:
            response = stranger.request(method, re.sub(r"{\w+}", "0", path), headers=headers)
            if response.status_code != 401:
                open_paths.add(path)
    assert open_paths == {"/health", "/session"}


def test_a_viewer_may_only_look_predict_and_stop(stranger, access):
    viewer, allowed = {"Authorization": f"Bearer {access.issue_token('Bea')}"}, set()
    for path, methods in stranger.get("/openapi.json").json()["paths"].items():
        for method in methods.keys() - {"get"}:
            response = stranger.request(method, re.sub(r"{\w+}", "0", path), headers=viewer)
            if response.status_code != 403:
                allowed.add(path)
    assert allowed == {"/predict", "/stop", "/session"}
    state = stranger.get("/state", headers=viewer).json()
    assert state["latch"]["detail"] == "Stopped by Bea."


def test_revoking_one_name_ends_its_token_and_sessions_and_no_others(stranger, access):
    ann, bea = access.issue_token("Ann", "operator"), access.issue_token("Be\u0301a")
    key = sign_in(stranger, bea)
    assert stranger.get("/me", headers=key).json() == {"name": "Béa", "role": "viewer"}
    access.revoke(" Béa ")
    assert stranger.get("/me", headers=key).status_code == 401
    assert access.token_holder(bea) is None
    assert access.holders() == [access.token_holder(ann)]
    assert access.token_holder(access.issue_token("Ann")).role == "operator"


def test_a_session_needs_both_its_cookie_and_its_page_key(stranger):
    key = sign_in(stranger)
    assert stranger.get("/state", headers=key).status_code == 200
    assert stranger.get("/state").status_code == 401
    stranger.cookies.clear()
    assert stranger.get("/state", headers=key).status_code == 401


def test_a_wrong_token_opens_no_session(stranger):
    response = stranger.post("/session", json={"token": "wrong"})
    assert (response.status_code, dict(response.cookies)) == (401, {})


def test_signing_out_ends_the_session_on_the_server(stranger):
    key = sign_in(stranger)
    cookies = dict(stranger.cookies)
    stranger.delete("/session", headers=key)
    stranger.cookies = cookies
    assert stranger.get("/state", headers=key).status_code == 401


def test_a_session_expires(stranger, bench):
    key = sign_in(stranger)
    bench.time.advance(SESSION_LIFETIME.total_seconds())
    assert stranger.get("/state", headers=key).status_code == 401


def test_a_new_token_ends_the_old_one_and_its_sessions(stranger, access):
    old = access.issue_token()
    key = sign_in(stranger, old)
    new = access.issue_token()
    assert (access.token_holder(old), access.token_holder(new).role) == (None, "operator")
    assert stranger.get("/state", headers=key).status_code == 401


def test_a_token_from_the_environment_replaces_the_stored_one(access):
    stored = access.issue_token()
    access.adopt_token("chosen")
    assert (access.token_holder(stored), access.token_holder("chosen").name) == (None, "operator")


def test_no_secret_reaches_the_disk(stranger, access, bench):
    issued = access.issue_token()
    secrets = [TOKEN, issued, *sign_in(stranger, issued).values(), *stranger.cookies.values()]
    stored = b"".join(path.read_bytes() for path in bench.folder.glob("*.*"))
    assert [secret for secret in secrets if secret.encode() in stored] == []


@pytest.mark.parametrize("origin", ["http://localhost:8001", "http://other.test:8000", "null"])
def test_another_origin_is_refused_even_with_a_token(client, bench, origin):
    response = client.post("/proposals", headers={"Origin": origin})
    assert response.status_code == 403
    assert "access-control-allow-origin" not in response.headers
    assert bench.camera.on_capture.calls == 0


@pytest.mark.parametrize(
    ("host", "status"),
    [("cell.test:8000", 200), ("[::1]:8000", 200), ("other.test:8000", 400), ("[", 400)],
)
def test_only_known_host_names_are_answered(client, host, status):
    assert client.get("/state", headers={"Host": host}).status_code == status
