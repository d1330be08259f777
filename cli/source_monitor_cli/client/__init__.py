"""A typed client of Source Monitor's API."""

# `make generate` writes the imports of shapes and `__all__`, and keeps the other imports.

from source_monitor_cli.client.client import Client
from source_monitor_cli.client.errors import (
    AlreadyFetchingError,
    ApiError,
    ConfigurationError,
    ConflictError,
    CursorExpiredError,
    DuplicateSourceError,
    InvalidInputError,
    NotFoundError,
    SourceMonitorError,
    TokenError,
    UnavailableError,
    UnreachableError,
    WaitTimeoutError,
)
from source_monitor_cli.client.imports import ImportRun
from source_monitor_cli.client.shapes.items import (
    CreatedWebhook,
    Enclosure,
    Event,
    EventPage,
    Image,
    Item,
    ItemPreview,
    Webhook,
)
from source_monitor_cli.client.shapes.sources import (
    Check,
    CheckedEntry,
    FeedError,
    LogEntry,
    Source,
    SourceFields,
    SourceFilter,
    SourceOptions,
)
from source_monitor_cli.client.shapes.work import Import, ImportRow, Job, Queue, Scheduler, SourceTotals, Status

__all__ = [
    "AlreadyFetchingError",
    "ApiError",
    "Check",
    "CheckedEntry",
    "Client",
    "ConfigurationError",
    "ConflictError",
    "CreatedWebhook",
    "CursorExpiredError",
    "DuplicateSourceError",
    "Enclosure",
    "Event",
    "EventPage",
    "FeedError",
    "Image",
    "Import",
    "ImportRow",
    "ImportRun",
    "InvalidInputError",
    "Item",
    "ItemPreview",
    "Job",
    "LogEntry",
    "NotFoundError",
    "Queue",
    "Scheduler",
    "Source",
    "SourceFields",
    "SourceFilter",
    "SourceMonitorError",
    "SourceOptions",
    "SourceTotals",
    "Status",
    "TokenError",
    "UnavailableError",
    "UnreachableError",
    "WaitTimeoutError",
    "Webhook",
]
