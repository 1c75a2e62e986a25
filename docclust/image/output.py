"""What is written and printed of a segmentation."""

from pathlib import Path

import numpy as np
from PIL import Image

from docclust.errors import InputError, UsageError
from docclust.files import replacing
from docclust.image.segments import HIDDEN, Segmentation
from docclust.printable import csv_text, json_bytes, markdown_table, plain_table

_EXACT = ("PNG", "TIFF", "BMP", "PPM")
_OPAQUE = ("JPEG", "MPO", "BMP", "PPM", "PCX", "EPS", "PDF")
_BORDER = (255, 255, 0)


def recoloured(found: Segmentation) -> Image.Image:
    image = mask(found)
    image.putpalette(found.palette.tobytes())
    return _with_alpha(image.convert("RGB"), found)


def mask(found: Segmentation) -> Image.Image:
    return Image.fromarray(found.labels)


def outlined(found: Segmentation) -> Image.Image:
    labels, border = found.labels, np.zeros(found.labels.shape, bool)
    border[:, 1:] = (labels[:, 1:] != labels[:, :-1]) & (labels[:, :-1] != HIDDEN)
    border[1:] |= (labels[1:] != labels[:-1]) & (labels[:-1] != HIDDEN)
    image = Image.fromarray(found.picture.codes).point((found.picture.levels * 255).round().astype(int).tolist() * 3)
    image.paste(_BORDER, mask=Image.fromarray(border))
    return _with_alpha(image, found)


def _with_alpha(image: Image.Image, found: Segmentation) -> Image.Image:
    if found.picture.alpha is not None:
        image.putalpha(Image.fromarray(found.picture.alpha))
    return image


def check_format(path: Path, exact: bool = False) -> str:
    kind = Image.registered_extensions().get(path.suffix.lower())
    if kind is None or kind not in Image.SAVE:
        raise UsageError(f"cannot write a picture as {path}; end its name with .png, .jpg, .webp or .tif")
    if exact and kind not in _EXACT:
        raise UsageError(f"{kind} may change a mask's numbers; end {path} with .png")
    return kind


def save(image: Image.Image, path: Path) -> None:
    kind = check_format(path)
    if image.mode == "RGBA" and kind in _OPAQUE:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    with replacing(path) as draft:
        try:
            # Formats ignore the options that are not theirs. zlib's default level takes longer than the segmenting.
            image.save(draft, kind, compress_level=3, lossless=True, **({"quality": 95} if kind == "JPEG" else {}))
        except ValueError as error:
            raise InputError(f"cannot write {path}: {error}; try .png") from error


def palette_text(found: Segmentation, form: str) -> str:
    shares = found.pixels / found.pixels.sum()
    segments = [
        {"id": label, "color": f"#{bytes(rgb).hex()}", "rgb": rgb, "pixels": pixels, "share": share}
        for label, (rgb, pixels, share) in enumerate(
            zip(found.palette.tolist(), found.pixels.tolist(), shares.tolist(), strict=True)
        )
    ]
    if form == "json":
        height, width = found.labels.shape
        return json_bytes({"k": len(segments), "width": width, "height": height, "palette": segments}).decode() + "\n"
    if form == "csv":
        header = ["id", "color", "pixels", "share"]
        return csv_text([header, *([entry[name] for name in header] for entry in segments)])
    lines = ([str(entry["id"]), entry["color"], f"{entry['pixels']:,}", f"{entry['share']:.1%}"] for entry in segments)
    return (markdown_table if form == "markdown" else plain_table)(
        [["segment", "colour", "pixels", "share"], *lines]
    ) + "\n"
