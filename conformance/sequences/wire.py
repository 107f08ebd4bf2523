"""Requests and answers as a recording holds them, and the client that both servers get."""

import http.client
import json
import ssl
import time
from dataclasses import dataclass, field
from typing import Any, Protocol

from harness.cluster import CONTENT_TYPES, IDLE_SECONDS

Object = dict[str, Any]

JSON = CONTENT_TYPES["object"]
# A watch is read up to the event whose object has this annotation with an agreed value.
FENCE = "example.com/fence"
INITIAL_EVENTS_END = "k8s.io/initial-events-end"


def encoded(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True)


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    body: str | None = None
    content_type: str = JSON
    accept: str = JSON
    # Whom it impersonates, if anybody.
    user: str = ""
    # In place of the administrator's.
    token: str = ""


@dataclass(frozen=True)
class Answer:
    code: int
    # Parsed if it is JSON. An open watch has none.
    body: Any = None
    warnings: list[str] = field(default_factory=list)
    # What the server has sent to admission webhooks for this request.
    reviews: list[Object] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.code < 300


class Events(Protocol):
    def until(self, fence: str) -> list[Object]: ...
    def close(self) -> None: ...


class Server(Protocol):
    def send(self, request: Request) -> Answer: ...
    def watch(self, request: Request) -> tuple[Answer, Events | None]: ...


class Stream:
    def __init__(self, connection: http.client.HTTPSConnection, response: http.client.HTTPResponse) -> None:
        self._connection, self._response = connection, response

    def until(self, fence: str) -> list[Object]:
        """The events up to that fence, or as many as come before the stream ends or falls silent."""
        events = []
        try:
            while line := self._response.readline():
                event = json.loads(line)
                annotations = event["object"].get("metadata", {}).get("annotations", {})
                # When other bookmarks come is a matter of time.
                if event["type"] != "BOOKMARK" or INITIAL_EVENTS_END in annotations:
                    events.append(event)
                if annotations.get(FENCE) == fence or fence in annotations:
                    break
        except (OSError, http.client.HTTPException):
            pass
        return events

    def close(self) -> None:
        self._response.close()
        self._connection.close()


class Client:
    """For a server on loopback. Use it from one thread."""

    def __init__(self, port: int, token: str, *, patience: float) -> None:
        self._port, self._token, self._patience = port, token, patience
        # Both servers sign their own certificates.
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._tls.check_hostname = False
        self._tls.verify_mode = ssl.CERT_NONE
        self._connection = self._connect()
        self._last_used = time.monotonic()

    def send(self, request: Request) -> Answer:
        if time.monotonic() - self._last_used > IDLE_SECONDS:
            self._connection.close()
        try:
            answer = _read(self._start(self._connection, request))
        except BaseException:
            self._connection.close()
            raise
        self._last_used = time.monotonic()
        # A server may close the connection on a body that it has not read.
        if request.body is not None and answer.code in (404, 405, 406, 413, 415) and len(request.body) > 2**16:
            self._connection.close()
        return answer

    def watch(self, request: Request) -> tuple[Answer, Events | None]:
        connection = self._connect()
        response = self._start(connection, request)
        if response.status == 200:
            return Answer(200, None, _warnings(response)), Stream(connection, response)
        answer = _read(response)
        connection.close()
        return answer, None

    def _connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", self._port, timeout=self._patience, context=self._tls)

    def _start(self, connection: http.client.HTTPSConnection, request: Request) -> http.client.HTTPResponse:
        token = request.token or self._token
        headers = {"Authorization": f"Bearer {token}", "Accept": request.accept, "User-Agent": "judge/1 (test)"}
        headers |= {"Impersonate-User": request.user} if request.user else {}
        if request.body is not None and request.content_type:
            headers["Content-Type"] = request.content_type
        connection.request(request.method, request.url, request.body and request.body.encode(), headers)
        return connection.getresponse()


def _warnings(response: http.client.HTTPResponse) -> list[str]:
    return response.headers.get_all("Warning", [])


def _read(response: http.client.HTTPResponse) -> Answer:
    text = response.read().decode(errors="replace")
    is_json = text and "json" in response.getheader("Content-Type", "")
    return Answer(response.status, json.loads(text) if is_json else text, _warnings(response))
