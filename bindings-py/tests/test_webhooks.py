"""A webhook in the test's own process, which uses the API while it is called."""

import base64
import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from kubernetes import client


def test_a_routed_webhook_that_reads_the_cluster(kubepatch_cluster, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            others = client.CoreV1Api().list_namespaced_config_map("default").items
            status = {"code": 403, "message": "one is enough"}
            review["response"] = {"uid": review.pop("request")["uid"], "allowed": not others, "status": status}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(review).encode())

    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate"
    names = ["-subj", "/CN=hooks", "-addext", "subjectAltName=DNS:hooks.shop.svc"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    kubepatch_cluster.seed(f"""
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {{name: shop}}
      webhooks:
      - name: settings.example.com
        clientConfig:
          service: {{namespace: shop, name: hooks}}
          caBundle: {base64.b64encode((tmp_path / "certificate").read_bytes()).decode()}
        rules: [{{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}}]
        sideEffects: None
        admissionReviewVersions: [v1]
        timeoutSeconds: 30
    """)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        kubepatch_cluster.route_service("shop", "hooks", f"https://127.0.0.1:{server.server_port}")
        core = client.CoreV1Api()
        core.create_namespaced_config_map("default", {"metadata": {"name": "a"}})
        with pytest.raises(client.ApiException, match="denied the request: one is enough"):
            core.create_namespaced_config_map("default", {"metadata": {"name": "b"}})
        server.shutdown()
