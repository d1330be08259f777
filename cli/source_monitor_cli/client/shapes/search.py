"""What a search finds, and the output feeds that save one."""

# `make generate` writes this file from the API's models, so change those instead.

from typing import TypedDict

from source_monitor_cli.client.shapes.items import Enclosure, Image, PodcastEpisode
from source_monitor_cli.client.shapes.sources import FeedError
from source_monitor_cli.client.vocabulary import ScrapeStatus


class FoundPreview(TypedDict):
    id: str
    source_id: str
    guid: str | None
    url: str | None
    title: str | None
    author: str | None
    summary: str | None
    published_at: str | None
    updated_at: str | None
    first_seen_at: str
    categories: list[str]
    enclosures: list[Enclosure]
    image_url: str | None
    duration_seconds: int | None
    language: str | None
    comments_url: str | None
    podcast: PodcastEpisode | None
    content_hash: str
    scrape_status: ScrapeStatus | None
    backfill: bool
    source_name: str
    snippet: str | None
    also_in: list[str] | None


class FoundItem(TypedDict):
    id: str
    source_id: str
    guid: str | None
    url: str | None
    title: str | None
    author: str | None
    summary: str | None
    published_at: str | None
    updated_at: str | None
    first_seen_at: str
    categories: list[str]
    enclosures: list[Enclosure]
    image_url: str | None
    duration_seconds: int | None
    language: str | None
    comments_url: str | None
    podcast: PodcastEpisode | None
    content_hash: str
    scrape_status: ScrapeStatus | None
    backfill: bool
    content: str | None
    scrape_error: FeedError | None
    scraped_text: str | None
    scraped_html: str | None
    images: list[Image]
    next_part: int | None
    source_name: str
    snippet: str | None
    also_in: list[str] | None


class OutputFeed(TypedDict):
    id: str
    name: str
    query: str | None
    tags: list[str]
    distinct: bool
    url: str | None
    created_at: str


class OutputFeedFields(TypedDict, total=False):
    name: str
    query: str | None
    tags: list[str] | None
    distinct: bool | None
