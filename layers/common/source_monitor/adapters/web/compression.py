"""Decompresses a stream in small pieces, so that the caller can stop at its size limit.

Each decompressor yields the content, in pieces that may be empty, and returns whether the stream reached its end.
"""

import zlib
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from typing import TypeAlias

PIECE_BYTES = 64 * 1024

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
# RFC 9659 limits a zstd window in HTTP to 8 MB. A stream could otherwise claim 128 MB, in each of a worker's threads.
_ZSTD_WINDOW_LOG = 23

Content: TypeAlias = Generator[bytes, None, bool]


class DamagedStreamError(Exception):
    pass


def _inflate(pieces: Iterator[bytes], *, needs_magic: bool) -> Content:
    data = _at_least_two_bytes(b"", pieces)
    if needs_magic and not data.startswith(_GZIP_MAGIC):
        yield from chain([data], pieces)  # Labelled as compressed, but sent plain.
        return True
    while data:
        inflater = zlib.decompressobj(_window_of(data))
        while not inflater.eof:
            try:
                yield (piece := inflater.decompress(data, PIECE_BYTES))
            except zlib.error:
                raise DamagedStreamError from None
            data = inflater.unconsumed_tail
            if not piece and not inflater.eof and not (data := next(pieces, b"")):
                return False
        # A gzip file may have several members. Anything else after the end is padding or a stray message.
        data = _at_least_two_bytes(inflater.unused_data, pieces)
        if not data.startswith(_GZIP_MAGIC):
            break
    return True


def _decompress_brotli(pieces: Iterator[bytes]) -> Content:
    import brotli  # Imported late, like zstd: few servers send what was not asked for.

    decompressor, piece = brotli.Decompressor(), b""
    while not decompressor.is_finished():
        needs_input = not piece and decompressor.can_accept_more_data()
        data = next(pieces, b"") if needs_input else b""
        if needs_input and not data:
            return False
        try:
            yield (piece := decompressor.process(data, output_buffer_limit=PIECE_BYTES))
        except brotli.error:
            raise DamagedStreamError from None
    return True


def _decompress_zstd(pieces: Iterator[bytes]) -> Content:
    from backports import zstd

    data = next(pieces, b"")
    while data:
        frame = zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG})
        while not frame.eof:
            if frame.needs_input and not (data := data or next(pieces, b"")):
                return False
            try:
                yield frame.decompress(data, PIECE_BYTES)
            except zstd.ZstdError:
                raise DamagedStreamError from None
            data = b""
        data = frame.unused_data or next(pieces, b"")
    return True


def _at_least_two_bytes(start: bytes, pieces: Iterator[bytes]) -> bytes:
    while len(start) < 2 and (piece := next(pieces, b"")):
        start += piece
    return start


def _window_of(start: bytes) -> int:
    """Servers mean any of three formats by "deflate": gzip, zlib with its checked header, or the bare stream."""
    if start.startswith(_GZIP_MAGIC):
        return _GZIP_WINDOW
    has_zlib_header = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
    return zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS


# By the name in Content-Encoding. Other names, such as "none" and "utf-8", are mistakes that browsers ignore too.
DECOMPRESSORS: dict[str, Callable[[Iterator[bytes]], Content]] = {
    "gzip": partial(_inflate, needs_magic=True),
    "x-gzip": partial(_inflate, needs_magic=True),
    "deflate": partial(_inflate, needs_magic=False),
    "br": _decompress_brotli,
    "zstd": _decompress_zstd,
}
