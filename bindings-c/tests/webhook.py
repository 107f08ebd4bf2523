"""A webhook and a client for the cluster of webhook.c, since C has no TLS of its own."""

import base64
import http.client
import json
import re
import ssl
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

Object = dict[str, Any]
SERVICE = {"namespace": "shop", "name": "hooks"}


@dataclass(frozen=True)
class Webhook:
    configuration: Object
    route: Object


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        status = {"message": "not this one"}
        review["response"] = {"uid": request["uid"], "allowed": request["name"] == "allowed", "status": status}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())

    def log_message(self, *_: object) -> None:
        pass


def _configuration(certificate: bytes) -> Object:
    webhook = {
        "name": "settings.example.com",
        "clientConfig": {"service": SERVICE, "caBundle": base64.b64encode(certificate).decode()},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "timeoutSeconds": 30,
    }
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    return kind | {"metadata": {"name": "shop"}, "webhooks": [webhook]}


@contextmanager
def serving_webhook() -> Iterator[Webhook]:
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate"
    names = ["-subj", "/CN=hooks", "-addext", "subjectAltName=DNS:hooks.shop.svc"]
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Handler) as server:
        subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
        certificate = Path(folder, "certificate")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, Path(folder, "key"))
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        route = SERVICE | {"url": f"https://127.0.0.1:{server.server_port}"}
        try:
            yield Webhook(_configuration(certificate.read_bytes()), route)
        finally:
            server.shutdown()


def create_config_map(address: Object, name: str) -> Any:
    """`address` is what `kubepatch_cluster_new` answered."""
    settings = dict(re.findall(r'(token|authority-data)"?: *"?([^"\s]+)', Path(address["kubeconfig"]).read_text()))
    tls = ssl.create_default_context(cadata=base64.b64decode(settings["authority-data"]).decode())
    headers = {"Authorization": f"Bearer {settings['token']}", "Content-Type": "application/json"}
    host = address["url"].removeprefix("https://")
    with closing(http.client.HTTPSConnection(host, timeout=60, context=tls)) as connection:
        body = json.dumps({"metadata": {"name": name}})
        connection.request("POST", "/api/v1/namespaces/default/configmaps", body, headers)
        return json.load(connection.getresponse())
