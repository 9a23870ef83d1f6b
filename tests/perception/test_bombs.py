"""Small files that would unpack to gigabytes, read by a process that has no room for that."""

import struct
import subprocess
import sys
import zlib
from operator import itemgetter

import numpy as np
import pytest

READER = """
import resource, sys
from pathlib import Path
from wallgrasp.perception.files import read_frame
from wallgrasp.wire.errors import InputError

used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 128 * 2**20,) * 2)
sound = {path.name: path.read_bytes() for path in Path("sound").iterdir()}
read_frame(sound)
for name in sys.argv[1:]:
    try:
        read_frame(sound | {Path(name).stem: Path(name).read_bytes()})
        print("accepted")
    except InputError as error:
        print(error)
"""
CAMERA = b"""{"depth_scale_m": 0.001,
"camera_to_workspace": [[1, 0, 0, 0.2], [0, -1, 0, 0.2], [0, 0, -1, 0.7], [0, 0, 0, 1]]}"""
CAMERA_INFO = b"{width: 64, height: 48, k: [60, 0, 32, 0, 60, 24, 0, 0, 1], d: []}"


def zeros(mebibytes):
    """A whole zlib stream. After a full flush, each mebibyte packs to the same bytes."""
    packer = zlib.compressobj()
    first, other = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    checksum = (mebibytes * 2**20 % 65521) << 16 | 1
    return first + other * (mebibytes - 1) + packer.flush()[:-4] + struct.pack(">I", checksum)


def png(width, height, pixels, *chunks, kind=(16, 0)):
    header = b"IHDR" + struct.pack(">IIBBxxx", width, height, *kind)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, *chunks, b"IDAT" + pixels, b"IEND")
    )


def tiff(strip, *tags):
    """Each tag is its number and value, or those and a count of bytes."""
    tags = sorted(
        [(258, 16), (259, 8), (262, 1), (273, 8), (279, len(strip)), *tags], key=itemgetter(0)
    )
    entries = (struct.pack("<HHII", n, 7 if c else 4, *(c or [1]), v) for n, v, *c in tags)
    header = b"II*\0" + struct.pack("<I", 8 + len(strip))
    return header + strip + struct.pack("<H", len(tags)) + b"".join(entries) + bytes(4)


def npy(shape):
    header = repr({"descr": "<f8", "fortran_order": False, "shape": shape}).encode()
    return np.lib.format.magic(1, 0) + struct.pack("<H", len(header)) + header


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's RLIMIT_AS")
def test_decompression_bombs_are_refused_under_a_memory_cap(tmp_path):
    gibibyte, small = zeros(1024), zlib.compress(bytes(48 * 129))
    size = (256, 64), (257, 48)
    laughs = "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(12))
    bombs = {
        "depth.wide": (png(23_000, 23_000, gibibyte), "23000 × 23000"),
        "color.wide": (png(18_000, 18_000, gibibyte, kind=(8, 2)), "18000 × 18000"),
        "depth.text": (png(64, 48, small, b"zTXt" + b"k\0\0" + gibibyte), "damaged"),
        "depth.texts": (png(64, 48, small, *[b"zTXtk\0\0" + zeros(1)] * 1024), "damaged"),
        "depth.chunks": (png(64, 48, small, *[b"prIv"] * 70_000), "PNG chunks"),
        "depth.profile": (png(64, 48, small, b"iCCP" + b"k\0\0" + gibibyte), "damaged"),
        "depth.tiff": (tiff(gibibyte, (256, 23_000), (257, 23_000)), "23000 × 23000"),
        "depth.tile": (tiff(gibibyte, *size, (322, 16_384), (323, 16_384)), "a tile of depth"),
        "depth.channels": (tiff(gibibyte, (256, 4096), (257, 3072), (277, 40)), "40 channels"),
        "depth.twice": (tiff(gibibyte, (256, 23_000), (257, 23_000), *size), "damaged"),
        "depth.tags": (
            tiff(gibibyte, *size, *((n, 8, 10**6) for n in range(999, 1199))),
            "damaged",
        ),
        "depth.npy": (npy((30_000, 30_000)), "30000 × 30000"),
        "color.npy": (npy((3072, 4096, 4)), "cut short"),
        "camera_info.yaml": (f"l0: &l0 [0]\n{laughs}".encode(), "alias"),
    }
    (tmp_path / "sound").mkdir()
    for name, data in (
        ("depth", png(64, 48, small)),
        ("camera", CAMERA),
        ("camera_info", CAMERA_INFO),
    ):
        (tmp_path / "sound" / name).write_bytes(data)
    for name, (data, _) in bombs.items():
        (tmp_path / name).write_bytes(data)

    reader = [sys.executable, "-c", READER, *bombs]
    ran = subprocess.run(reader, cwd=tmp_path, capture_output=True, text=True)

    assert ran.returncode == 0, ran.stderr
    for (name, (_, cause)), answer in zip(bombs.items(), ran.stdout.splitlines(), strict=True):
        assert cause in answer, name
