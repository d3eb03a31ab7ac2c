"""Videos as people have them give the same pictures and sound, at the same times."""

import numpy as np
import pytest
from ffmpeg import as_from_a_phone, ffmpeg, write_video

from cocotaki.app.devices.recording import Frame, Recording
from cocotaki.audio import RATE
from cocotaki.referee.errors import FileError
from cocotaki.vision.picture import Picture

SECONDS, FRAME_RATE, FLASH = 8, 15, 5
GREEN = (40, 200, 40)
TO_HDR = "-vf zscale=tin=709:pin=709:min=170m:t={}:p=2020:m=2020_ncl:npl=203,format=yuv420p10le -c:v ffv1"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """At FLASH, the top left corner turns green and a tone begins."""
    pictures = np.random.default_rng(0).integers(90, 110, (SECONDS * FRAME_RATE, 96, 128, 3), np.uint8)
    pictures[FLASH * FRAME_RATE :, :32, :32] = GREEN
    time = np.arange(SECONDS * RATE) / RATE
    sound = 0.3 * np.sin(2 * np.pi * 440 * time) * (time >= FLASH)
    return write_video(tmp_path_factory.mktemp("video") / "clean.mp4", pictures, FRAME_RATE, sound)


def flash_and_tone(path, **options):
    items = list(Recording(path, **options))
    pictures = {item.at: item.picture() for item in items if isinstance(item, Frame)}
    assert {picture.shape for picture in pictures.values()} == {(96, 128, 3)}
    flash = min(at for at, picture in pictures.items() if np.abs(picture[4:28, 4:28].mean((0, 1)) - GREEN).max() < 8)
    sound = np.concatenate([item for item in items if not isinstance(item, Frame)])
    return flash, np.argmax(np.abs(sound) > 0.1) / RATE


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_phones_video_is_upright_and_in_step(clean, tmp_path, turn):
    path = as_from_a_phone(clean, tmp_path / "Zoë's game: 1.MOV", turn)
    assert flash_and_tone(path) == pytest.approx((FLASH, FLASH), abs=0.1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.webm", "-c:v libvpx -deadline realtime -b:v 1M -c:a libopus"),
        ("a.avi", "-c:v mjpeg -q:v 2 -c:a pcm_s16le -ac 6"),
        ("a.mts", "-c copy -output_ts_offset 600"),
        ("hd.mp4", "-vf scale=out_color_matrix=bt709 -colorspace bt709"),
        ("ten-bit.mkv", "-pix_fmt yuv420p10le"),
        ("hlg.mkv", TO_HDR.format("arib-std-b67")),
        ("pq.mkv", TO_HDR.format("smpte2084")),
        ("anamorphic.mp4", "-vf scale=96:96,setsar=4/3"),
        ("late-sound.mkv", "-af aselect='gte(t,2)' -c:a flac"),
        ("sound-with-a-hole.mkv", "-af aselect='not(between(t,1,3))' -c:a flac"),
    ],
)
def test_other_recorders_give_the_same(clean, tmp_path, name, options):
    path = ffmpeg("-i", clean, *options.split(), tmp_path / name)
    assert flash_and_tone(path) == pytest.approx((FLASH, FLASH), abs=0.1)


def test_a_4k_picture_is_scaled_down_as_it_is_read(clean, tmp_path):
    path = ffmpeg(
        "-ss", FLASH, "-i", clean, *["-frames:v", "1", "-s", "3840x2160", "-preset", "ultrafast"], tmp_path / "4k.mp4"
    )
    picture = next(item for item in Recording(path) if isinstance(item, Frame)).picture()
    assert (picture.shape, picture[100, 100].tolist()) == ((1080, 1920, 3), pytest.approx(GREEN, abs=8))


def test_a_mirrored_video_is_flipped_back(clean, tmp_path):
    path = ffmpeg("-i", clean, "-vf", "hflip", tmp_path / "a.mp4")
    assert flash_and_tone(path, mirrored=True) == pytest.approx((FLASH, FLASH), abs=0.1)


def test_a_video_cut_short_is_read_as_far_as_it_goes(clean, tmp_path):
    data = clean.read_bytes()
    (tmp_path / "a.mp4").write_bytes(data[: len(data) // 2])
    whole, half = Recording(clean), Recording(tmp_path / "a.mp4")
    ends = [max(item.at for item in recording if isinstance(item, Frame)) for recording in (whole, half)]
    assert ends == pytest.approx([SECONDS, SECONDS / 2], abs=0.7)
    assert (whole.damaged, half.damaged) == (False, True)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mts"])
def test_damage_anywhere_is_read_past_or_refused(clean, tmp_path, suffix):
    path = ffmpeg("-i", clean, "-t", 2, "-c", "copy", tmp_path / f"a{suffix}")
    data, rng, read = path.read_bytes(), np.random.default_rng(0), 0
    for start in (rng.random(25) ** 3 * len(data)).astype(int):
        path.write_bytes(data[:start] + rng.bytes(40) + data[start + 40 :])
        try:
            times = [item.at for item in Recording(path) if isinstance(item, Frame) and item.picture().size]
        except FileError as error:
            assert str(path) in str(error)
        else:
            read += 1
            assert times == sorted(times)
    assert read > 10


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.m4a", "-vn", "no moving picture"),
        ("a.jpg", "-frames:v 1", "no moving picture"),
        ("a.mp4", "-t 0.2 -vf scale=8200:16", "more than 8192 pixels"),
        ("a.mkv", "-an -vf setpts=3000*PTS -fps_mode vfr", "longer than 6 hours"),
    ],
)
def test_what_cannot_be_a_game_is_refused_before_it_is_decoded(clean, tmp_path, name, options, cause):
    with pytest.raises(FileError, match=f"{name}: .*{cause}"):
        Recording(ffmpeg("-i", clean, *options.split(), tmp_path / name))


def test_a_video_that_lost_its_index_and_a_text_are_refused(clean, tmp_path):
    path = ffmpeg("-i", clean, "-c", "copy", tmp_path / "a.mov")
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(FileError, match="cut short"):
        Recording(path)
    (tmp_path / "game.txt").write_text("Ann plays blue dog\n" * 500)
    with pytest.raises(FileError, match="no moving picture"):
        Recording(tmp_path / "game.txt")


def test_frames_that_nobody_wants_are_left_out_and_the_others_are_the_same(tmp_path):
    moving = ("-f", "lavfi", "-i", "testsrc=s=320x240:r=30:d=1", "-pix_fmt", "yuv420p", "-colorspace", "bt709")
    path = ffmpeg(*moving, "-x264-params", "bframes=3:b-adapt=0", tmp_path / "a.mp4")
    every, some = ({round(30 * frame.at): frame for frame in Recording(path, least_gap=gap)} for gap in (0, 0.055))
    assert set(range(0, 30, 2)) <= set(some) and len(some) < 18
    assert np.array_equal(some[14].picture(), every[14].picture())
    quickly, plainly = some[14].lazy.shrunk((80, 60)), Picture.of(every[14].picture()).shrunk((80, 60))
    assert np.abs(quickly.astype(int) - plainly).mean() < 5
