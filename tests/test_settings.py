import math
import re
from pathlib import Path

import pytest

from wallgrasp.geometry.site import Site
from wallgrasp.settings import load_settings
from wallgrasp.wire.errors import InputError

ARM = "[arm]\nhost = '127.0.0.9'\nmodel = 'UR5e'\n"


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cell.toml"


def test_the_defaults_serve_the_simulator_on_loopback(config):
    settings = load_settings()
    assert (settings.robot, settings.host, settings.token) == ("sim", "127.0.0.1", None)


def test_flags_beat_variables_which_beat_the_file(config, monkeypatch):
    config.write_text("port = 1\nrobot = 'sim'\n[pace]\npush_limit_n = 30\ntouch_limit_n = 5")
    monkeypatch.setenv("WALLGRASP_PORT", "2")
    monkeypatch.setenv("WALLGRASP_ROBOT", "none")
    monkeypatch.setenv("WALLGRASP_PACE__PUSH_LIMIT_N", "20")
    settings = load_settings(port=3, robot=None)
    assert (settings.port, settings.robot) == (3, "none")
    assert (settings.pace.push_limit_n, settings.pace.touch_limit_n) == (20, 5)


@pytest.mark.parametrize(("robot", "travel_m_s"), [("sim", 0.25), ("emulated", 0.1), ("ur", 0.1)])
def test_a_real_arm_and_its_rehearsal_are_slow_unless_told_otherwise(config, robot, travel_m_s):
    config.write_text(f"{ARM}[pace]\nshovel_m_s = 0.04")
    pace = load_settings(robot=robot).pace
    assert (pace.travel_m_s, pace.shovel_m_s) == (travel_m_s, 0.04)


def test_a_serial_in_a_variable_keeps_its_leading_zero(config, monkeypatch):
    monkeypatch.setenv("WALLGRASP_CAMERA__SERIAL", "012345")
    assert load_settings().camera.serial == "012345"


def test_the_tilt_is_given_in_degrees(config, monkeypatch):
    monkeypatch.setenv("WALLGRASP_TOOL__TILT_DEG", "45")
    assert load_settings().tool.tilt_rad == pytest.approx(math.pi / 4)


def test_paths_are_relative_to_the_file(config):
    elsewhere = config.parent / "lab" / "cell.toml"
    elsewhere.parent.mkdir()
    elsewhere.write_text("\ufeffdata_dir = 'données'\r\n", encoding="utf-8")
    assert load_settings(elsewhere).data_dir == elsewhere.parent / "données"


def test_the_manuals_example_is_valid_and_reaches_the_site(config):
    manual = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
    config.write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    site = load_settings().site.applied_to(Site(apron_m=0.3))
    assert (site.apron_m, len(site.keep_out_m), site.fixtures[0].height_m) == (0.2, 1, 0.02)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("prot = 1", "prot: there is no such setting"),
        ("_env_prefix = 'X'", "_env_prefix: there is no such setting"),
        ("[tool]\nopening = 0.1", "tool.opening: there is no such setting"),
        ("[pace]\npush_limit = 1", "pace.push_limit: there is no such setting"),
        ("[tool]\ntilt_rad = 0.5", "give tilt_deg"),
        ("[tool]\ntilt_deg = 'steep'", "must be a number"),
        ("[tool]\ntilt_deg = 10", "clears the table"),
        ("[pace]\npush_limit_n = 400", "at most 100"),
        ("[pace]\ntravel_m_s = nan", "travel_m_s"),
        ("[site]\nkeep_out_m = [[[0, 0], [1, 1]]]", "keep_out_m"),
        ("[sim]\nspeed = 0", "sim.speed"),
        ("proposal_lifetime_s = 600", "proposal_lifetime_s"),
        ("token = 'secret'", "set WALLGRASP_TOKEN"),
        ("robot = 'ur'", "needs host and model under"),
        ("[arm]\nmodel = 'UR7'", "choose from UR3"),
        ("[arm]\nhost = 'http://arm'", "arm.host"),
        ("[gripper]\nforce = 0", "gripper.force"),
        ("[camera]\nserial = '1'\nrecording = 'a.bag'", "not both"),
        ("[camera]\ncamera_to_workspace = [[1, 0], [0, 1]]", "camera.camera_to_workspace"),
        ("robot = 'none'\n[camera]\nserial = '1'", "needs camera.camera_to_workspace"),
        (f"robot = 'ur'\n{ARM}[camera]\nrecording = 'a.bag'", "needs a live camera"),
        ("[site]\napron_m = true", "apron_m cannot be true"),
        ("[pace]\npush_limit_n = true", "push_limit_n cannot be true"),
        ("allowed_hosts = ['cell.lab:8000']", "bare host name"),
        ("port = ", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_file_is_named(config, text, names):
    config.write_text(text)
    with pytest.raises(InputError, match=names):
        load_settings()


@pytest.mark.parametrize(
    ("variable", "value", "names"),
    [
        ("WALLGRASP_SIM_SPEED", "1", "WALLGRASP_SIM_SPEED is not a setting"),
        ("WALLGRASP_SIM__SPED", "1", "sim.sped: there is no such setting"),
        ("WALLGRASP_ALLOWED_HOSTS", "cell.test", "JSON"),
        ("WALLGRASP_TOKEN", "two words", "without spaces"),
    ],
)
def test_a_mistake_in_a_variable_is_named(config, monkeypatch, variable, value, names):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=names):
        load_settings()


def test_a_short_token_is_for_loopback_only_and_is_never_echoed(config, monkeypatch):
    monkeypatch.setenv("WALLGRASP_TOKEN", "sesame")
    assert "sesame" not in repr(load_settings())
    with pytest.raises(InputError, match="at least 16") as refusal:
        load_settings(host="0.0.0.0")
    assert "sesame" not in str(refusal.value)
