"""`client.configuration`: the sources, webhooks and output feeds as one YAML file."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from source_monitor_cli.client.transport import Transport

if TYPE_CHECKING:
    from source_monitor_cli.client.client import Client
    from source_monitor_cli.client.configuration.plans import OnProgress, Plan


class Configuration:
    """Its methods import late, since no other command needs YAML."""

    def __init__(self, client: "Client", transport: Transport) -> None:
        self._client, self._api = client, transport

    def export(self) -> str:
        """Every setting that is not at its default, with *** for each secret."""
        from source_monitor_cli.client.configuration.writing import write_configuration

        client = self._client
        return write_configuration(client.sources.list(), client.webhooks.list(), client.feeds.list())

    def plan(
        self,
        document: bytes | str,
        *,
        prune: bool = False,
        environment: Mapping[str, str] = os.environ,
        on_progress: "OnProgress" = lambda *_: None,
    ) -> "Plan":
        """Checks the whole file, and changes nothing. Raises InvalidFileError with the line of each fault."""
        from source_monitor_cli.client.configuration.checking import checked_plan
        from source_monitor_cli.client.configuration.reading import read_sections

        sections = read_sections(document.encode() if isinstance(document, str) else document, environment, prune=prune)
        return checked_plan(self._client, self._api, sections, on_progress, prune=prune)
