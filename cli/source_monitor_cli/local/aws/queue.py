"""One SQS queue in memory. moto's own queue recounts every message on each call, and cannot wake a waiting worker."""

import heapq
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Message:
    body: str
    delay_seconds: int = 0
    attributes: dict[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    sent_at: float = field(default_factory=time.time)
    receive_count: int = 0


class Queue:
    def __init__(self, url: str, arn: str, properties: dict[str, Any]) -> None:
        self.url, self.arn, self.properties = url, arn, properties
        self.dead_letters: Queue | None = None
        self._changed = threading.Condition()
        self._visible: deque[Message] = deque()
        self._delayed: list[tuple[float, int, Message]] = []
        self._in_flight: dict[str, tuple[float, Message]] = {}
        self._sent = 0

    def send(self, message: Message) -> None:
        with self._changed:
            self._sent += 1
            heapq.heappush(self._delayed, (time.time() + message.delay_seconds, self._sent, message))
            self._changed.notify_all()

    def receive(self, count: int, wait_seconds: float = 0) -> list[Message]:
        """Hides and returns up to `count` messages. A wait may end early with none."""
        with self._changed:
            self._advance(time.time())
            if wait_seconds and not self._visible:
                next_due = self._delayed[0][0] - time.time() if self._delayed else wait_seconds
                self._changed.wait(min(wait_seconds, next_due))
                self._advance(time.time())
            received = [self._visible.popleft() for _ in range(min(count, len(self._visible)))]
            for message in received:
                message.receive_count += 1
                self._in_flight[message.id] = (time.time() + self.properties.get("VisibilityTimeout", 30), message)
            return received

    def delete(self, message_id: str) -> None:
        with self._changed:
            self._in_flight.pop(message_id, None)

    def purge(self) -> list[Message]:
        """Empties the queue and returns what it held."""
        with self._changed:
            held = self.messages()
            self._visible.clear()
            self._delayed.clear()
            self._in_flight.clear()
            return held

    def messages(self) -> list[Message]:
        """Everything in the queue, visible or not, left as it is."""
        with self._changed:
            delayed = [message for _, _, message in sorted(self._delayed)]
            return [*self._visible, *delayed, *(message for _, message in self._in_flight.values())]

    def counts(self) -> tuple[int, int, int]:
        """How many messages are visible, delayed and in flight."""
        with self._changed:
            self._advance(time.time())
            return len(self._visible), len(self._delayed), len(self._in_flight)

    def skip_delays(self) -> None:
        with self._changed:
            self._show_delayed(float("inf"))

    def time_out_in_flight(self) -> None:
        """Ends the visibility timeout of every message that was received and not deleted."""
        with self._changed:
            self._return_in_flight(float("inf"))

    def retry_in_flight(self) -> None:
        """Shows the messages that were received and not deleted, as if they had never been tried."""
        with self._changed:
            for _, message in self._in_flight.values():
                message.receive_count = 0
            self._return_in_flight(float("inf"))

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _advance(self, now: float) -> None:
        self._show_delayed(now)
        self._return_in_flight(now)
        while self._visible and self._visible[0].sent_at < now - self.properties["MessageRetentionPeriod"]:
            self._visible.popleft()

    def _show_delayed(self, now: float) -> None:
        while self._delayed and self._delayed[0][0] <= now:
            self._visible.append(heapq.heappop(self._delayed)[-1])

    def _return_in_flight(self, now: float) -> None:
        # Every message is hidden for the same time, so the first received is the first to return.
        while self._in_flight and (oldest := next(iter(self._in_flight.values())))[0] <= now:
            message = self._in_flight.pop(oldest[1].id)[1]
            if self.dead_letters and message.receive_count >= self.properties["RedrivePolicy"]["maxReceiveCount"]:
                self.dead_letters.send(Message(message.body, 0, message.attributes, message.id, message.sent_at))
            else:
                self._visible.append(message)
