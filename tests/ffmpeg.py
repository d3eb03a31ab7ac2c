"""Media files written by the ffmpeg program, which is independent of the library that reads them."""

import struct
import subprocess

import numpy as np
from tools import lacking, require

from cocotaki.audio import RATE


def ffmpeg(*arguments, data=None):
    require("ffmpeg")
    done = subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], input=data, capture_output=True)
    if any(lack in done.stderr for lack in (b"Unknown encoder", b"Unrecognized option", b"No such filter")):
        lacking("a newer or fuller ffmpeg")
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return arguments[-1]


def write_video(path, pictures, rate, sound):
    path.with_suffix(".raw").write_bytes(sound.astype("<f4").tobytes())
    height, width = pictures[0].shape[:2]
    return ffmpeg(
        *f"-f rawvideo -pix_fmt bgr24 -s {width}x{height} -r {rate} -i - -f f32le -ar {RATE} -i".split(),
        path.with_suffix(".raw"),
        *f"-preset ultrafast -crf 16 -pix_fmt yuv420p -g {rate} -movflags faststart".split(),
        path,
        data=np.array(pictures).tobytes(),
    )


def as_from_a_phone(clean, path, turn=90):
    """HEVC in MOV, stored on its side, with an uneven frame rate and stereo sound."""
    stored = {90: "transpose=clock", 180: "hflip,vflip", 270: "transpose=cclock"}[turn]
    options = f"-vf {stored},select='mod(n\\,7)' -fps_mode vfr -c:v libx265 -preset ultrafast -crf 16 -ac 2 -ar 44100"
    ffmpeg("-i", clean, *options.split(), "-x265-params", "log-level=none", "-tag:v", "hvc1", path)
    # The track's display matrix is written directly, since ffmpeg's option for it differs between releases.
    data, (cos, sin) = bytearray(path.read_bytes()), {90: (0, 1), 180: (-1, 0), 270: (0, -1)}[turn]
    struct.pack_into(
        ">5i", data, data.index(b"tkhd", data.rindex(b"moov")) + 44, *(v << 16 for v in (cos, -sin, 0, sin, cos))
    )
    path.write_bytes(data)
    return path
