"""The version that every stored row and object carries. Reading a newer one as ours could lose what it holds."""

from source_monitor.domain.refusals import NewerFormatError

FORMAT_VERSION = 1


def require_known_version(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{what} has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "run the release that wrote it, or a later one"
        )
