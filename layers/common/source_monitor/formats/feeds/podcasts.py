"""Reads what iTunes and Podcasting 2.0 elements say of an episode."""

from collections.abc import Iterable

from source_monitor.domain.document import PodcastEpisode, Transcript
from source_monitor.formats import values
from source_monitor.formats.feeds.fields import Fields
from source_monitor.formats.feeds.links import address, web_url

_MAX_TRANSCRIPTS = 20
_EPISODE_TYPES = ("full", "trailer", "bonus")
_EXPLICIT = {"true": True, "yes": True, "explicit": True, "false": False, "no": False, "clean": False}


def read_episode(fields: Fields) -> PodcastEpisode | None:
    if not fields.has_prefix("itunes", "podcast"):
        return None
    transcripts = (
        Transcript(url, values.media_type(each.attributes.get("type")))
        for each in fields.named("podcast:transcript")
        if (url := values.bounded_url(address(each), each.base_url))
    )
    return episode_of(
        season=fields.texts("itunes:season", "podcast:season"),
        episode=fields.texts("itunes:episode", "podcast:episode"),
        episode_type=fields.text("itunes:episodetype"),
        explicit=fields.text("itunes:explicit"),
        transcripts=transcripts,
        chapters_url=web_url(fields.named("podcast:chapters")),
    )


def episode_of(
    *,
    season: Iterable[str | None],
    episode: Iterable[str | None],
    episode_type: str | None,
    explicit: str | None,
    transcripts: Iterable[Transcript] = (),
    chapters_url: str | None = None,
) -> PodcastEpisode | None:
    """`season` and `episode` are candidates, of which the first whole number counts."""
    kind = (episode_type or "").lower()
    read = PodcastEpisode(
        season=_first_number(season),
        episode=_first_number(episode),
        episode_type=kind if kind in _EPISODE_TYPES else None,
        explicit=_EXPLICIT.get((explicit or "").lower()),
        transcripts=tuple(dict.fromkeys(transcripts))[:_MAX_TRANSCRIPTS],
        chapters_url=chapters_url,
    )
    return None if read == PodcastEpisode() else read


def _first_number(texts: Iterable[str | None]) -> int | None:
    # Zero is a number here, since shows give it to a prologue.
    numbers = (0 if text == "0" else values.count(text) for text in texts)
    return next((number for number in numbers if number is not None), None)
