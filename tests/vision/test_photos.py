import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from cocotaki.referee.errors import FileError
from cocotaki.vision.photos import read_photo

ORIENTATION = 0x0112
# What a camera stores for each EXIF orientation.
STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 6: "ROTATE_90", 8: "ROTATE_270"}


def upright(size=(128, 96)):
    image = Image.new("RGB", size, "white")
    image.paste((200, 30, 30), (0, 0, size[0] // 4, size[1] // 4))
    return image


def assert_upright(path, size=(128, 96)):
    picture = read_photo(path)
    assert picture.shape == (*size[::-1], 3)
    assert picture[8, 8].tolist() == pytest.approx((30, 30, 200), abs=8)
    assert picture[-8, -8].tolist() == pytest.approx((255, 255, 255), abs=8)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("name", ["Blue Dog.JPG", "a.png", "a.webp", "a.tif"])
def test_a_turned_photo_is_read_upright(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    upright().transpose(Image.Transpose[STORED[orientation]]).save(tmp_path / name, exif=exif)
    assert_upright(tmp_path / name)


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "renamed.jpg"])
def test_an_iphones_photo_is_turned_once(tmp_path, name):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    pillow_heif.from_pillow(upright().transpose(Image.Transpose.ROTATE_90)).save(tmp_path / name, exif=exif.tobytes())
    assert_upright(tmp_path / name)


@pytest.mark.parametrize(("name", "mode"), [("a.png", "P"), ("a.png", "RGBA"), ("a.jpg", "CMYK"), ("a.bmp", "RGB")])
def test_any_kind_of_pixel_gives_the_same_colours(tmp_path, name, mode):
    upright().convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    assert_upright(tmp_path / name)


def test_48_megapixels_are_read_and_200_refused(tmp_path):
    upright((8000, 6000)).save(tmp_path / "a.jpg")
    assert_upright(tmp_path / "a.jpg", (8000, 6000))
    Image.new("1", (20_000, 10_000)).save(tmp_path / "a.png")
    with pytest.raises(FileError, match="178 megapixels"):
        read_photo(tmp_path / "a.png")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF"])
def test_a_damaged_photo_is_read_or_refused_by_name(tmp_path, kind):
    pillow_heif.register_heif_opener()
    buffer, exif, rng, refused = io.BytesIO(), Image.Exif(), np.random.default_rng(0), 0
    exif[ORIENTATION] = 3
    upright().save(buffer, kind, exif=exif.tobytes())
    data = buffer.getvalue()
    for start in (rng.random(60) ** 2 * min(len(data), 2000)).astype(int):
        (tmp_path / "a.jpg").write_bytes(data[:start] + (rng.bytes(2) + data[start + 2 :]) * int(rng.random() < 0.8))
        try:
            assert read_photo(tmp_path / "a.jpg").shape[2] == 3
        except FileError as error:
            assert "a.jpg: " in str(error)
            refused += 1
    assert refused > 5
