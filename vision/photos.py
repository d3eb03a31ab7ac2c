"""Reading photos as cameras and phones save them."""

import struct
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from cocotaki.common.files import require_file
from cocotaki.referee.errors import FileError

SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif"}


def read_photo(path: Path) -> np.ndarray:
    """The upright picture in BGR. Transparent parts become white."""
    require_file(path)
    try:
        with warnings.catch_warnings(action="ignore"), _open(path) as stored:
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith("I"):
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
    except UnidentifiedImageError as error:
        raise FileError(path, "this is not a picture") from error
    except Image.DecompressionBombError as error:
        raise FileError(path, "the picture has more than 178 megapixels") from error
    except OSError as error:
        raise FileError(path, error.strerror or f"the picture is damaged ({error})") from error
    except (ValueError, SyntaxError, EOFError, TypeError, RuntimeError, struct.error) as error:
        raise FileError(path, f"the picture is damaged ({error})") from error


def _open(path: Path) -> Image.Image:
    try:
        return Image.open(path)
    except UnidentifiedImageError:
        # By its content, since people rename an iPhone's photos to .jpg.
        from pillow_heif import register_heif_opener

        register_heif_opener()
        return Image.open(path)
