import re
import socket
import subprocess
import sys

from tests.command import approve, client_of, served
from tests.scripted import wait_until


def start_run(client):
    path = approve(client)
    wait_until(lambda: client.get(path).json()["phase"])
    return path


def test_a_killed_server_comes_back_latched_with_its_run_interrupted(tmp_path, wallgrasp):
    with served(tmp_path, WALLGRASP_SIM__SPEED="0.05") as first:
        token = re.search(r"#token=(\S+)", first.greeting)[1]
        with client_of(first.address, token) as client:
            run = start_run(client)
            assert "another wallgrasp server" in wallgrasp("serve", "--data-dir", tmp_path)[0]
        first.process.kill()

    with served(tmp_path) as second, client_of(second.address, token) as client:
        assert "#token=" not in second.greeting
        assert client.get(run).json()["state"] == "interrupted"
        assert client.get("/state").json()["latch"]["cause"] == "interrupted"
        assert client.post("/proposals").status_code == 409

        _, printed = wallgrasp("token", "--data-dir", tmp_path)
        assert client.get("/state").status_code == 401
        client.headers["Authorization"] = f"Bearer {printed.strip()}"
        assert client.post("/reset").json()["mode"] == "idle"
    assert not list(tmp_path.glob("*-wal")), "SIGTERM left records outside the database files"


def test_a_taken_port_is_one_line(wallgrasp):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error, _ = wallgrasp("serve", "--data-dir", "data", "--port", taken.getsockname()[1])
    assert re.fullmatch(r"error: cannot listen on .* --port", error)


def test_help_imports_nothing_heavy():
    probe = "import sys, wallgrasp.cli; print({'torch', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"
