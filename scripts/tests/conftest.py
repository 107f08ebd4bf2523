"""A mock of GitHub on loopback, which serves the files of dist/ as a release, and a repository to check."""

import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from release.project import ROOT, version

RELEASE = f"/owner/kubepatch/releases/download/v{version()}/"
ISSUES = "/api/repos/team/shop/issues/"
WORKFLOW_AUTHOR = {"login": "github-actions[bot]", "type": "Bot"}
AUTHORS = {"workflow": WORKFLOW_AUTHOR, "fork": WORKFLOW_AUTHOR, "personal": {"login": "owner", "type": "User"}}


class GitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replaced_files = {}
        self.downloads = []
        self.comments = []
        self.is_api_down = False

    def answer(self, method, target, token, body):
        path = urlsplit(target).path
        if path.startswith(RELEASE):
            return 302, f"/assets/{path.removeprefix(RELEASE)}"
        if path.startswith("/assets/"):
            name = path.removeprefix("/assets/")
            self.downloads.append(name)
            return 200, self.replaced_files.get(name) or (ROOT / "dist" / name).read_bytes()
        if not path.startswith("/api/"):
            return 404, {}
        if self.is_api_down:
            return 500, {}
        if token not in AUTHORS:
            return 401, {}
        if path == "/api/user":
            return (200, AUTHORS[token]) if token == "personal" else (403, {})
        return self.answer_about_comments(method, target, token, body)

    def answer_about_comments(self, method, target, token, body):
        if method == "GET" and target.startswith(f"{ISSUES}7/comments?"):
            query = {name: int(value) for name, [value] in parse_qs(urlsplit(target).query).items()}
            return 200, self.comments[(query["page"] - 1) * query["per_page"] :][: query["per_page"]]
        if token == "fork":
            return 403, {"message": "Resource not accessible by integration"}
        text = json.loads(body)["body"]
        if len(text) > 65_536:
            return 422, {}
        if (method, target) == ("POST", f"{ISSUES}7/comments"):
            return 201, self.add_comment(AUTHORS[token], text)
        if method == "PATCH" and (found := re.fullmatch(rf"{ISSUES}comments/(\d+)", target)):
            self.comments[int(found[1]) - 1]["body"] = text
            return 200, {}
        return 404, {}

    def add_comment(self, user, text):
        self.comments.append({"id": len(self.comments) + 1, "user": user, "body": text})
        return self.comments[-1]


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, answer = self.server.answer(self.command, self.path, token, body)
        self.send_response(status)
        if status == 302:
            self.send_header("Location", answer)
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass


@pytest.fixture
def github():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Repository:
    """A git repository, whose programs find neither Rust nor kubepatch."""

    def __init__(self, folder, home):
        self.folder = folder
        folders = os.environ["PATH"].split(os.pathsep)
        clean = [it for it in folders if not any(Path(it, tool).exists() for tool in ("cargo", "kubepatch"))]
        self.environment = {"PATH": os.pathsep.join(clean), "HOME": str(home)}
        folder.mkdir()
        self.git("init", "--initial-branch=main")
        self.git("config", "user.name", "test")
        self.git("config", "user.email", "test@example.com")

    def run(self, *words, **variables):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 120}
        return subprocess.run(words, cwd=self.folder, env=self.environment | variables, **options)

    def git(self, *words):
        ended = self.run("git", *words)
        assert ended.returncode == 0, ended.stdout

    def add(self, name, source):
        """Stages a file of kubepatch's own repository under `name`."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / source, self.folder / name)
        self.git("add", "--", name)

    def commit(self, name, source):
        self.add(name, source)
        self.git("commit", "--message", name)


@pytest.fixture
def new_repository(tmp_path):
    return lambda name: Repository(tmp_path / name, home=tmp_path)


@pytest.fixture
def shop(new_repository):
    """A repository whose last commit changes an image."""
    repository = new_repository("shop")
    repository.commit("deploy/shop.yaml", "examples/manifests/old.yaml")
    repository.commit("deploy/shop.yaml", "examples/manifests/new.yaml")
    return repository


@pytest.fixture
def documented():
    """The one YAML example of docs/check.md that holds a word."""

    def example(word):
        blocks = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/check.md").read_text(), re.DOTALL | re.MULTILINE)
        [block] = [block for block in blocks if word in block]
        return block

    return example
