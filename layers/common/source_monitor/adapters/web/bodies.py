"""Reads a response's body: decompresses it piece by piece under a size limit, and spools a large one to disk."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from urllib3 import HTTPResponse

from source_monitor.adapters.web.compression import DECOMPRESSORS, PIECE_BYTES, Content, DamagedStreamError
from source_monitor.adapters.web.deadline import Deadline
from source_monitor.adapters.web.faults import EXCHANGE_ERRORS
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import FetchError, UnexpectedResponseError
from source_monitor.domain.settings import Settings, variable_name

ACCEPT_ENCODING = "gzip, deflate"

_IN_MEMORY_BYTES = 256 * 1024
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
            pieces = self._decompressed(DECOMPRESSORS[encoding](pieces))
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
        encodings = [name for name in names if name in DECOMPRESSORS]
        if len(encodings) > _MAX_ENCODINGS:
            raise self._refusal(Cause.BAD_RESPONSE, "The body is compressed more than twice.")
        return encodings

    def _receive_pieces(self) -> Iterator[bytes]:
        try:
            while piece := self._answer.read1(PIECE_BYTES, decode_content=False):
                yield piece
        except EXCHANGE_ERRORS:
            self._check_deadline()
            self._complete = False

    def _decompressed(self, content: Content) -> Iterator[bytes]:
        try:
            while True:
                self._check_deadline()
                if piece := next(content):
                    yield piece
        except StopIteration as end:
            self._complete &= end.value
        except DamagedStreamError:
            raise self._refusal(Cause.BAD_RESPONSE, "The compressed body is damaged.") from None

    def _check_deadline(self) -> None:
        if not self._deadline.seconds_left:
            raise self._deadline.missed() from None

    def _refusal(self, cause: Cause, message: str) -> FetchError:
        return UnexpectedResponseError(cause, message, http_status=self._answer.status)
