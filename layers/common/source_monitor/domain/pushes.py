"""Pings and WebSub. A push or a ping is only a hint that the feed has changed, and its content is never stored."""

from dataclasses import dataclass, field
from enum import StrEnum

from source_monitor.domain.text import digest
from source_monitor.domain.times import Instant

CALLBACK_PATH = "/websub"


class HintStage(StrEnum):
    # The next fetch answers a hint.
    WAITING = "waiting"
    # A hint came during a fetch, which may have read the feed too early.
    AGAIN = "again"
    # The fetch for a hint brought nothing, so the next looks once more.
    FOLLOW_UP = "follow_up"


@dataclass(frozen=True)
class Pushes:
    """What the decider needs to know of hints and hubs. It is in the source's row, and the rest in a HubRecord."""

    hint: HintStage | None = None
    # The hint was a hub's push, and not just a ping.
    hint_was_pushed: bool = False
    last_push_at: Instant | None = None
    # The last news was announced by a push.
    trusted: bool = False
    subscribed_until: Instant | None = None
    # The key of the HubLinks that the feed names.
    hub_key: str | None = None
    # The key of the subscription that the WebSub job has taken on. While another is wanted, the job is asked for.
    handled_key: str | None = None


NO_PUSHES = Pushes()


@dataclass(frozen=True)
class HubLinks:
    """A hub, and the address by which that hub knows the feed. Both are empty for a feed that names none."""

    hub: str = ""
    topic: str = ""

    @property
    def key(self) -> str | None:
        return digest(self.hub, self.topic, size=4) if self.hub else None


class PushState(StrEnum):
    PENDING = "pending"
    ACTIVE = "active"
    FAILED = "failed"


@dataclass(frozen=True)
class HubSubscription:
    links: HubLinks
    # The callback ends in a token, and only the hub is told it or the secret.
    callback: str = field(repr=False)
    secret: str = field(repr=False)
    proxy: str | None = None
    next_request_at: Instant = 0
    # Requests since the hub last verified one.
    attempts: int = 0
    # We have sent a request that the hub has yet to verify.
    awaiting: bool = False
    expires_at: Instant | None = None
    # What went wrong last.
    detail: str | None = None

    def state(self, now: Instant) -> PushState:
        if self.expires_at and self.expires_at > now:
            return PushState.ACTIVE
        return PushState.FAILED if self.detail or self.expires_at else PushState.PENDING


@dataclass(frozen=True)
class HubRecord:
    """All that we know of one source's hub."""

    named: HubLinks = HubLinks()
    current: HubSubscription | None = None
    # Subscriptions that we no longer want, until their hubs have verified that.
    ending: tuple[HubSubscription, ...] = ()
