"""Reads a response's body: decompresses it piece by piece under a size limit, and spools a large one to disk."""

import hashlib
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from urllib3 import HTTPResponse

from source_monitor.adapters.web.deadline import Deadline
from source_monitor.adapters.web.faults import EXCHANGE_ERRORS
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import FetchError, UnexpectedResponseError
from source_monitor.domain.settings import Settings, variable_name

ACCEPT_ENCODING = "gzip, deflate"

_PIECE_BYTES = 64 * 1024
_IN_MEMORY_BYTES = 256 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
# Two misconfigured servers in a row may compress a body twice. More layers than that are refused.
_MAX_ENCODINGS = 2


class Body(NamedTuple):
    file: IO[bytes]
    hash: str
    complete: bool


class BodyReader:
    """Decompresses the body itself, because urllib3 does not report a compressed stream that ends early."""

    def __init__(self, answer: HTTPResponse, deadline: Deadline) -> None:
        self._answer = answer
        self._deadline = deadline
        self._complete = True

    def read(self, settings: Settings, size_limit: str) -> Body:
        limit: int = getattr(settings, size_limit)
        too_large = f"The body is larger than the limit of {limit:,} bytes ({variable_name(size_limit)})."
        pieces = self._receive_pieces()
        encodings = self._encodings()
        for encoding in reversed(encodings):
            pieces = self._inflate(pieces, encoding)
        if not encodings and (self._answer.length_remaining or 0) > limit:
            raise self._refusal(Cause.TOO_LARGE, too_large)
        digest = hashlib.sha256()
        with ExitStack() as on_failure:
            file = on_failure.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES))
            for piece in pieces:
                if file.tell() + len(piece) > limit:
                    raise self._refusal(Cause.TOO_LARGE, too_large)
                digest.update(piece)
                file.write(piece)
            file.seek(0)
            on_failure.pop_all()
        return Body(file, digest.hexdigest()[:32], self._complete)

    def _encodings(self) -> list[str]:
        if self._answer.length_remaining == 0:
            return []
        names = [name.strip() for name in self._answer.headers.get("content-encoding", "").lower().split(",")]
        # Other names, such as "none" and "utf-8", are mistakes that browsers ignore too.
        encodings = [name for name in names if name in ("gzip", "x-gzip", "deflate")]
        if len(encodings) > _MAX_ENCODINGS or {"br", "zstd"}.intersection(names):
            raise self._refusal(Cause.BAD_RESPONSE, "The body is compressed in a way that was not asked for.")
        return encodings

    def _receive_pieces(self) -> Iterator[bytes]:
        try:
            while piece := self._answer.read1(_PIECE_BYTES, decode_content=False):
                yield piece
        except EXCHANGE_ERRORS:
            self._check_deadline()
            self._complete = False

    def _inflate(self, pieces: Iterator[bytes], encoding: str) -> Iterator[bytes]:
        start = _at_least_two_bytes(b"", pieces)
        if encoding != "deflate" and not start.startswith(_GZIP_MAGIC):
            yield from filter(None, chain([start], pieces))  # Labelled as compressed, but sent plain.
            return
        # A gzip file may have several members. Anything else after the end is padding or a stray message.
        while start:
            rest = yield from self._inflate_member(start, pieces)
            start = _at_least_two_bytes(rest, pieces)
            if not start.startswith(_GZIP_MAGIC):
                return

    def _inflate_member(self, data: bytes, pieces: Iterator[bytes]) -> Generator[bytes, None, bytes]:
        """Yields one compressed stream's content, and returns the bytes that came after it."""
        inflater = zlib.decompressobj(_window_of(data))
        while not inflater.eof:
            self._check_deadline()
            try:
                piece = inflater.decompress(data, _PIECE_BYTES)
            except zlib.error:
                raise self._refusal(Cause.BAD_RESPONSE, "The compressed body is damaged.") from None
            data = inflater.unconsumed_tail
            if piece:
                yield piece
            elif not inflater.eof and not (data := next(pieces, b"")):
                self._complete = False
                break
        return inflater.unused_data

    def _check_deadline(self) -> None:
        if not self._deadline.seconds_left:
            raise self._deadline.missed() from None

    def _refusal(self, cause: Cause, message: str) -> FetchError:
        return UnexpectedResponseError(cause, message, http_status=self._answer.status)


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
