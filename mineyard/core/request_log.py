"""Counts the requests to language models, cancels them, and answers those that were answered before."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from mineyard.core.transcripts import Transcript
from mineyard.core.usage import ServedModel, Usage
from mineyard.errors import ResumeError


@dataclass(frozen=True)
class Answer:
    """A server's answer that shaped the conversation. Those that were only retried are not kept."""

    request_digest: str
    status: int
    body: str


def request_digest(request: str) -> str:
    """The SHA-256 of a request's body, by which a kept answer is matched to its request."""
    return hashlib.sha256(request.encode()).hexdigest()


class RequestLog:
    """Sees every request that is made inside `with log.active()`, however deep in an agent.

    Args:
        cancelled: Polled while a request or a pause lasts, which ends as soon as it gives true.
        on_request: Called after each request that was sent, with its usage and any answer to keep.
        answers: Kept from an earlier attempt. They are used in order, in place of asking again.
    """

    def __init__(
        self,
        cancelled: Callable[[], bool] | None = None,
        on_request: Callable[[Usage, Answer | None], None] | None = None,
        answers: Iterable[Answer] = (),
    ) -> None:
        self.cancelled = cancelled or (lambda: False)
        self._on_request = on_request
        self._answers = deque(answers)
        self.usage: Usage | None = None
        """Of the requests that were sent. None before the first."""
        self.models: list[ServedModel] = []
        self.transcript: Transcript | None = None
        """Of the latest request."""
        self.failed = False
        """Whether the provider failed on the latest request."""
        self.storage_error: Exception | None = None
        """What `on_request` last raised. It passes through an agent's code, and is no fault of the agent."""
        self.reports_tokens = True
        """False once a model has replied without a token count."""

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)

    def earlier_answer(self, request: str) -> Answer | None:
        """The next kept answer. Raises `ResumeError` if that was to another request."""
        if not self._answers:
            return None
        if self._answers[0].request_digest != request_digest(request):
            raise ResumeError("The agent now asks its model something else.")
        return self._answers.popleft()

    def add(self, usage: Usage, answer: Answer | None = None) -> None:
        self.usage = (self.usage or Usage()) + usage
        try:
            if self._on_request:
                self._on_request(usage, answer)
        except Exception as error:
            self.storage_error = error
            raise


def nested_log() -> RequestLog:
    """A log with totals of its own, whose requests the active log also counts and may cancel."""
    outer = active_log()
    return RequestLog(outer.cancelled, outer.add)


_active: ContextVar[RequestLog | None] = ContextVar("request_log", default=None)


def active_log() -> RequestLog:
    """The log that requests go to now. Outside any log's `active`, a new one that nobody reads."""
    return _active.get() or RequestLog()
