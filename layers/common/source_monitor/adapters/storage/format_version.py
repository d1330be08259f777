"""The format version that stored rows and objects carry. Newer data is refused, since reading it could lose fields."""

from source_monitor.domain.refusals import NewerFormatError

FORMAT_VERSION = 1


def require_known_version(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{what} has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "run the release that wrote it, or a later one"
        )
