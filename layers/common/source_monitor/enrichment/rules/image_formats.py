"""Raster images, known by their bytes. None of these formats can hold a script, as SVG can."""

import re

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBPVP8",
    # The signature includes a count of images above zero, and the first image's directory entry.
    "image/x-icon": rb"\x00\x00\x01\x00[^\x00]\x00.{16}",
    # Text can start with "BM" too, so the header's size must be one of those in use.
    "image/bmp": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",
}
_MAX_BRAND_BOX_BYTES = 256


def raster_type(data: bytes) -> str | None:
    if _is_avif(data):
        return "image/avif"
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, data, re.DOTALL)), None)


def _is_avif(data: bytes) -> bool:
    """HEIC and MP4 start with the same box; only its list of brands tells them apart."""
    box = data[: min(int.from_bytes(data[:4]), _MAX_BRAND_BOX_BYTES)]
    return box[4:8] == b"ftyp" and any(box[at : at + 4] in (b"avif", b"avis") for at in range(8, len(box), 4))
