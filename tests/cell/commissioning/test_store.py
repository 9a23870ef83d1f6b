import json

import pytest

from tests.emulated import needs_hardware_libraries
from wallgrasp.cell.commissioning.store import load_calibration, save_calibration
from wallgrasp.cell.errors import StorageError

pytestmark = needs_hardware_libraries


@pytest.fixture
def path(hardware, tmp_path):
    save_calibration(hardware.exact, tmp_path / "calibration.json")
    return tmp_path / "calibration.json"


def test_an_unusable_file_is_refused_by_name_and_left_alone(path):
    good = json.loads(path.read_text())
    stretched = [[2 * number for number in row] for row in good["tool_to_flange"]]
    for document, reason in [
        (json.dumps(good | {"format": 2}), "has format 2"),
        (json.dumps(good | {"tool_to_flange": stretched}), "tool_to_flange: this is not a rigid"),
        (json.dumps(good | {"poses": {}}), "poses lacks tip_1"),
        (json.dumps(good)[:500], "move it away"),
        ("[]", "move it away"),
    ]:
        path.write_text(document)
        with pytest.raises(StorageError, match=reason):
            load_calibration(path)
        assert path.read_text() == document


def test_a_save_that_fails_keeps_the_calibration_before(hardware, path):
    path.with_name(f"{path.name}.draft").mkdir()
    with pytest.raises(StorageError, match="save again"):
        save_calibration(hardware.exact.model_copy(update={"apron_m": 0.1}), path)
    assert load_calibration(path) == hardware.exact
