import pytest


def test_tokens_are_issued_listed_and_revoked_by_name(wallgrasp):
    for arguments in ([], ["Ann", "--role", "operator"], ["Bea"], ["Cy"]):
        assert wallgrasp("token", *arguments, "--data-dir", "data")[1].startswith("wg_")
    wallgrasp("revoke", "Cy", "--data-dir", "data")
    listed = wallgrasp("tokens", "--data-dir", "data")[1]
    assert listed.split() == ["operator", "Ann", "viewer", "Bea", "operator", "operator"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["revoke", "Ann"], "no stored token"),
        (["token", "Ann", "--role", "admin"], "no role 'admin'"),
        (["token", "\x1b[2J"], "printable"),
    ],
)
def test_a_mistake_is_one_line(wallgrasp, arguments, cause):
    assert cause in wallgrasp(*arguments, "--data-dir", "data")[0]
