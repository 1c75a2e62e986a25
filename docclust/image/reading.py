"""Any picture that Pillow reads, upright and in sRGB."""

import warnings
from io import BytesIO
from os import PathLike
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from docclust.errors import InputError
from docclust.notices import notify

MAX_PIXELS = 80_000_000
# Pillow decodes some formats as it opens them. Its own limit, which warns a little above ours, stops those.
_TOO_LARGE = (Image.DecompressionBombError, Image.DecompressionBombWarning)
_LIMIT = f"the limit is {MAX_PIXELS // 10**6} megapixels; scale it down first"


class Picture(NamedTuple):
    codes: np.ndarray  # uint8 (height, width, 3)
    levels: np.ndarray  # the sRGB value, 0 to 1, that each code stands for
    alpha: np.ndarray | None  # uint8 (height, width); None if all is opaque


def read_picture(source: str | PathLike[str] | Image.Image) -> Picture:
    if isinstance(source, Image.Image):
        return _decoded(source, "the picture")
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(source) as image:
                return _decoded(image, str(source))
    except InputError:
        raise
    except _TOO_LARGE as error:
        raise InputError(f"{source} is too large; {_LIMIT}") from error
    except UnidentifiedImageError as error:
        raise InputError(f"cannot read {source}: it is not a picture in a known format; try PNG or JPEG") from error
    except Exception as error:  # each of Pillow's decoders has its own errors for a damaged file
        raise InputError(f"cannot read {source}: {getattr(error, 'strerror', None) or error}") from error


def _decoded(image: Image.Image, name: str) -> Picture:
    if image.width * image.height > MAX_PIXELS:
        raise InputError(f"{name} is {image.width:,} x {image.height:,} pixels, and {_LIMIT}")
    if getattr(image, "is_animated", False) and image.format != "MPO":  # an MPO's further frames are previews
        notify(f"{name} has several frames; only the first is used.")
    image.load()
    if image.getexif().get(0x0112, 1) != 1:  # the orientation; checked here to spare a copy
        image = ImageOps.exif_transpose(image)
    if image.mode == "F" or image.mode.startswith("I"):
        return _deep_grey(image)
    alpha, profile = None, image.info.get("icc_profile")
    if image.has_transparency_data:
        image = (image.convert("LA") if image.mode == "La" else image).convert("RGBA")
        alpha = np.array(image.getchannel("A"))
    codes = np.asarray(_in_srgb(image, profile))
    return Picture(codes, np.arange(256) / 255, None if alpha is None or alpha.min() == 255 else alpha)


def _in_srgb(image: Image.Image, embedded: bytes | None) -> Image.Image:
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    if embedded and embedded[16:20].strip() == image.mode.encode():  # the colour space that the profile is for
        try:
            profile = ImageCms.ImageCmsProfile(BytesIO(embedded))
            if "srgb" not in ImageCms.getProfileDescription(profile).lower():
                image = (
                    ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
                )
        except (OSError, ImageCms.PyCMSError):
            notify("The picture's colour profile is damaged, so it was ignored.")
    return image if image.mode == "RGB" else image.convert("RGB")


def _deep_grey(image: Image.Image) -> Picture:
    """The 256 codes are spread over the range in use, so that a faint 16-bit picture keeps its detail."""
    values = np.asarray(image).astype(np.float64)
    visible = np.isfinite(values) & (values != image.info.get("transparency", np.nan))
    low, high = (values[visible].min(), values[visible].max()) if visible.any() else (0, 0)
    spread = np.where(visible, values - low, 0) * (255 / ((high - low) or 1))
    # Only 16-bit files say what white is. Others get the first usual range that holds them, or else their own.
    whites = (
        [65535] if image.mode.startswith("I;16") else [white for white in (1, 255, 65535) if 0 <= low <= high <= white]
    )
    levels = np.linspace(low, high, 256) / whites[0] if whites else np.arange(256) / 255
    codes = np.repeat(spread.round().astype(np.uint8)[:, :, None], 3, axis=2)
    return Picture(codes, levels, None if visible.all() else visible * np.uint8(255))
