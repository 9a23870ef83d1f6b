import json
import subprocess
import sys

import pytest
from PIL import Image

from tests.scripted import bare_table
from wallgrasp.perception.files import save_frame


def test_a_simulated_frame_is_written_and_predicted(wallgrasp, tmp_path):
    assert wallgrasp("frame", "--seed", 1_000_003)[0] == 0
    names = {path.name for path in (tmp_path / "frame").iterdir()}
    assert names == {"depth.png", "color.png", "camera.json"}

    code, printed = wallgrasp("predict", "frame", "--options", '{"apron_m": 0.3}')
    assert (code, json.loads(printed)["status"]) == (0, "ok")
    with Image.open(tmp_path / "heatmaps.png") as sheet:
        assert sheet.width > 2 * sheet.height


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("predict missing", "missing: No such file"),
        ("predict .", "holds no depth"),
        ("predict table/color.png", "colour picture"),
        ("predict table --camera table/depth.png", "not UTF-8"),
        ('predict table --options {"angle":0}', "angle"),
        ("predict table --weights table/camera.json", "camera.json"),
        ("predict table --config missing.toml", "missing.toml"),
        ("predict table --camera-info table/camera.json", "give only one"),
        ("frame --suite wavy", "wavy"),
        ("frame table", "another frame"),
        ("serve --robot wavy", "'ur' or 'none'"),
        ("token --data-dir table/depth.png", "is a file"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(wallgrasp, tmp_path, arguments, names):
    save_frame(bare_table(), tmp_path / "table")
    error, printed = wallgrasp(*arguments.split())
    assert names in error
    assert (error.count("\n"), printed) == (0, "")


def test_without_torch_the_shipped_weights_predict_and_others_say_what_they_need(tmp_path):
    def predict(*arguments):
        code = "import sys; sys.modules['torch'] = None; from wallgrasp.cli import main; main()"
        command = [sys.executable, "-c", code, "predict", "table", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    save_frame(bare_table(), tmp_path / "table")
    assert json.loads(predict().stdout)["status"] == "no_target"
    complaint = predict("--weights", "mine.safetensors").stderr
    assert complaint == "error: this needs the package torch, which is not installed\n"
