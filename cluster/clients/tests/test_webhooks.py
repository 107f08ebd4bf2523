"""What webhooks are sent, and what comes of their answers, beside a real server."""

import base64
import json
import re
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import kubectl_for

# Each server chooses these for itself. The last is one of the listed gaps.
CHOSEN = {"uid", "resourceVersion", "creationTimestamp", "managedFields"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        self.server.seen.append([self.path, review["apiVersion"], request])
        response = {"uid": request["uid"], "allowed": request["name"] != "denied", "warnings": [self.path[1:4]]}
        if not response["allowed"]:
            response["status"] = {"code": 409, "message": "not this one"}
        elif self.path.startswith("/mutate") and request["object"] and not request.get("subResource"):
            patch = json.dumps([{"op": "add", "path": "/metadata/annotations", "value": {"seen": "yes"}}])
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(patch.encode()).decode()}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review | {"response": response}).encode())


@pytest.fixture
def server(tmp_path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate"
    names = ["-subj", "/CN=hooks", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.bundle = base64.b64encode((tmp_path / "certificate").read_bytes()).decode()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def configuration(server, kind, path, review_version):
    rule = {"apiGroups": ["", "apps"], "apiVersions": ["v1"], "operations": ["*"]}
    webhook = {
        "name": "test.example.com",
        "clientConfig": {"url": f"https://127.0.0.1:{server.server_port}{path}", "caBundle": server.bundle},
        "rules": [rule | {"resources": ["configmaps", "deployments/*"]}],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "hooked"}},
        "sideEffects": "None",
        "admissionReviewVersions": [review_version],
        "timeoutSeconds": 30,
    }
    metadata = {"name": "hooked"}
    return {"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": metadata, "webhooks": [webhook]}


def comparable(value):
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if key not in CHOSEN}
    if isinstance(value, list):
        return list(map(comparable, value))
    # A real server rounds what is left of the timeout.
    return re.sub(r"timeout=\d+s", "timeout", value) if isinstance(value, str) else value


def story(kubeconfig, server):
    kubectl = kubectl_for(kubeconfig, "hooked")
    server.seen = []
    kubectl("create", "-f", "-", stdin=configuration(server, "MutatingWebhookConfiguration", "/mutate/", "v1"))
    kubectl("create", "-f", "-", stdin=configuration(server, "ValidatingWebhookConfiguration", "//check", "v1beta1"))
    deadline = time.monotonic() + 60
    while kubectl.run("create", "configmap", "probe", "--dry-run=server").stderr.count("Warning") < 2:
        assert time.monotonic() < deadline
    server.seen = []
    results = [
        kubectl.run(*command.split())
        for command in [
            "create configmap a --from-literal=k=v",
            "create configmap denied",
            "create configmap b --dry-run=server",
            "label configmap a team=shop",
            "delete configmap a --wait=false",
            "create deployment web --image=web",
            "scale deployment web --replicas=3",
            'patch deployment web --subresource=status --type=merge -p {"status":{"replicas":1}}',
        ]
    ]
    return [(it.returncode, it.stdout, it.stderr) for it in results], comparable(server.seen)


def test_both_servers_send_the_same_reviews_and_answer_alike(kubeconfig, real_kubeconfig, server):
    if kubeconfig == real_kubeconfig:
        pytest.skip("there is one server")
    ours = story(kubeconfig, server)
    theirs = story(real_kubeconfig, server)
    assert len(theirs[1]) == 15
    assert json.dumps(ours, indent=1, sort_keys=True) == json.dumps(theirs, indent=1, sort_keys=True)
