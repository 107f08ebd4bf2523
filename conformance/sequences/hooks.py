"""The webhooks that both servers call. A path says how one behaves, so a replay needs only the recording."""

import base64
import json
import ssl
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from .wire import FENCE, JSON, Answer, Events, Object, Request, Server, encoded

# What a recording has in place of the address and the certificate, which are new in each run.
URL = "https://hooks.invalid"
BUNDLE = "Y2VydGlmaWNhdGU="


def _patched(*operations: Object) -> Object:
    return {"patchType": "JSONPatch", "patch": base64.b64encode(encoded(operations).encode()).decode()}


def _added(path: str, value: Any) -> Object:
    return _patched({"op": "add", "path": path, "value": value})


def _denied(**status: Any) -> Object:
    return {"allowed": False, "status": status}


# Each of these is laid over a response that allows the write.
VERDICTS: dict[str, dict[str, Any]] = {
    "warn": {"warnings": ["careful", 'a "quoted" word', "careful", ""]},
    "deny": _denied(code=403, reason="Forbidden", message="not this one") | {"warnings": ["refused"]},
    "deny-bare": {"allowed": False},
    "deny-reason": _denied(reason="Because"),
    "deny-200": _denied(code=200, message="no"),
    "deny-causes": _denied(
        code=422, reason="Invalid", details={"name": "a", "causes": [{"field": "spec", "message": "Required value"}]}
    ),
    "other-uid": {"uid": "other"},
    "untyped-patch": {"patch": _patched()["patch"]},
    "empty-patch": _patched(),
}
PATCHES: dict[str, dict[str, Any]] = {
    "patch-unknown": _added("/extra", 1),
    "patch-absent": _added("/absent/key", 1),
    "patch-label": _added("/metadata/labels/no key", "a"),
    "patch-type": _added("/metadata/labels", [1]),
    # It fails for a new object, which has no uid yet. A real server would store that under two names.
    "patch-name": _patched({"op": "copy", "from": "/metadata/uid", "path": "/metadata/name"}),
    "patch-namespace": _added("/metadata/namespace", "default"),
    "patch-no-namespace": _added("/metadata/namespace", ""),
    "patch-finalizer": _added("/metadata/finalizers", ["example.com/hold"]),
    "patch-owners": _added("/metadata/managedFields", [{}]),
    "patch-no-owners": _added("/metadata/managedFields", []),
    "patch-status": _added("/status", {}),
}
# Whole answers, each with its code.
FAULTS = {"garbage": (200, "<html>"), "no-response": (200, "{}"), "crash": (500, "oh")}


def _usual(habit: str, name: str, subject: Object | None) -> Object:
    """These patch only metadata, so they suit every kind."""
    if not subject:
        return {}
    annotations = subject["metadata"].get("annotations", {})
    labels = subject["metadata"].get("labels", {})
    match habit:
        case "annotate":
            return _added("/metadata/annotations", annotations | {name: "seen"})
        case "count":
            return _added("/metadata/annotations", annotations | {name: annotations.get(name, "") + "x"})
        # With this label, some watches would not see a fence.
        case "label" if FENCE not in annotations:
            return _added("/metadata/labels", labels | {"example.com/team": "b"})
        case _:
            return {}


def _conversion(request: Object) -> Object:
    """The versions spell a size in opposite cases."""
    for it in request["objects"]:
        it["apiVersion"] = request["desiredAPIVersion"]
        if isinstance(it.get("spec", {}).get("size"), str):
            it["spec"]["size"] = it["spec"]["size"].swapcase()
    return {"result": {"status": "Success"}, "convertedObjects": request["objects"]}


def _without_choices(request: Object) -> Object:
    for subject in filter(None, (request["object"], request["oldObject"])):
        subject["metadata"] |= {"resourceVersion": "resourceVersion" in subject["metadata"]}
    preconditions = request["options"].get("preconditions", {})
    if "resourceVersion" in preconditions:
        preconditions["resourceVersion"] = True
    return request | {"uid": "", "userInfo": request["userInfo"]["groups"]}


class Handler(BaseHTTPRequestHandler):
    """It serves /convert, and /STAGE/NAME/HABIT/LABEL=VALUE/ODDITY, whose oddity is for objects with that label."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Hooks"

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        path = self.path.partition("?")[0]
        if path == "/convert":
            return self._send(200, encoded(review | {"response": {"uid": request["uid"], **_conversion(request)}}))
        _, stage, name, habit, trigger, oddity = path.split("/")
        ((label, values),) = parse_qs(trigger).items()
        labels = (request["object"] or request["oldObject"] or {}).get("metadata", {}).get("labels", {})
        is_odd = labels.get(label) in values
        rest = (VERDICTS | PATCHES).get(oddity, {}) if is_odd else _usual(habit, name, request["object"])
        response = {"uid": request["uid"], "allowed": True, **rest}
        call = {"stage": stage, "webhook": name, "apiVersion": review["apiVersion"]}
        self.server.reviews.append(call | _without_choices(request))
        if is_odd and oddity in FAULTS:
            return self._send(*FAULTS[oddity])
        return self._send(200, encoded(review | {"response": response}))

    def _send(self, code: int, body: str) -> None:
        self.send_response(code)
        self.send_header("Content-Type", JSON)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


class Hooks(ThreadingHTTPServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate"
        names = ["-subj", "/CN=hooks", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "certificate", folder / "key")
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.bundle = base64.b64encode((folder / "certificate").read_bytes()).decode()
        self.reviews: list[Object] = []

    def take_reviews(self) -> list[Object]:
        """Validating webhooks are called side by side, so only each one's own calls have an order."""
        reviews, self.reviews = self.reviews, []
        return sorted(reviews, key=lambda it: it["webhook"] if it["stage"] == "validating" else "")


@contextmanager
def serving_hooks() -> Iterator[Hooks]:
    with tempfile.TemporaryDirectory() as folder, Hooks(Path(folder)) as hooks:
        threading.Thread(target=hooks.serve_forever, daemon=True).start()
        try:
            yield hooks
        finally:
            hooks.shutdown()


class WithHooks:
    """A server whose requests may name `URL` and `BUNDLE`, and whose answers have the reviews that it sent."""

    def __init__(self, server: Server, hooks: Hooks) -> None:
        self._server, self._hooks = server, hooks

    def send(self, request: Request) -> Answer:
        hooks = self._hooks
        body = request.body and request.body.replace(URL, hooks.url).replace(BUNDLE, hooks.bundle)
        answer = self._server.send(replace(request, body=body))
        text = json.dumps(answer.body).replace(hooks.url, URL).replace(hooks.bundle, BUNDLE)
        return replace(answer, body=json.loads(text), reviews=hooks.take_reviews())

    def watch(self, request: Request) -> tuple[Answer, Events | None]:
        return self._server.watch(request)
