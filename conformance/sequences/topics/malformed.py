"""Requests with one thing wrong or unusual: the path, the method, an option, a header or the body."""

from ..episode import Episode, Query, Weights
from ..kinds import merged, root
from ..wire import Object, encoded

KINDS = ["ConfigMap", "ConfigMap", "Deployment", "Widget", "Widget", "Secret", "ClusterRole", "Gadget", "Lease"]
LABEL_SELECTORS = [
    *("a=b=c", "a in b", "a in (b", "=b", "!", "a b", "a>b", "a=b,", ",", "a=(b)", "!a=b", "-a=b", "a=-b", "a/b/c=d"),
    *("a notin", "a in (b c)", "a!", "a=" + "b" * 64, "in in (in)", " a = b ", "a<", "a in (b,,c)"),
]
FIELD_SELECTORS = ["a", "spec.nothing=a", "metadata.name in (a)", "metadata.name=a=b", "metadata.name=a\\", "=a"]
FIELD_SELECTORS += ["metadata.name=a\\,b", ",metadata.name=a", "metadata.labels.a=b", "metadata.name =a"]
LIST_OPTIONS: list[Query] = [
    {"limit": "many"},
    {"limit": "-1"},
    {"continue": "nonsense"},
    {"continue": "nonsense", "resourceVersion": "5"},
    {"resourceVersion": "soon"},
    {"resourceVersion": "-1"},
    {"resourceVersion": "99999999999"},
    {"resourceVersion": "99999999999", "resourceVersionMatch": "NotOlderThan"},
    {"resourceVersionMatch": "Exact"},
    {"resourceVersion": "0", "resourceVersionMatch": "Exact"},
    {"resourceVersion": "0", "resourceVersionMatch": "Newest"},
    {"resourceVersion": "0", "resourceVersionMatch": "NotOlderThan", "continue": "a"},
    {"sendInitialEvents": "true"},
    {"timeoutSeconds": "soon"},
    {"watch": "false"},
    {"watch": "0", "unknown": "a"},
    {"pretty": "true"},
]
WATCH_OPTIONS: list[Query] = [
    {"resourceVersion": "soon"},
    {"sendInitialEvents": "true"},
    {"sendInitialEvents": "true", "resourceVersionMatch": "Exact"},
    {"resourceVersionMatch": "NotOlderThan", "resourceVersion": "0"},
    {"labelSelector": "a in b"},
    {"fieldSelector": "spec.nothing=a"},
]
WRITE_OPTIONS: list[Query] = [
    {"dryRun": "Some"},
    {"dryRun": ""},
    {"dryRun": ["All", "All"]},
    {"fieldValidation": "strict"},
    {"fieldValidation": ""},
    {"fieldManager": "m" * 129},
    {"fieldManager": "a\tb"},
    {"fieldManager": ""},
    {"force": "true"},
    {"force": "false"},
    {"force": "perhaps"},
]
DELETE_OPTIONS: list[Object] = [
    {"propagationPolicy": "Sideways"},
    {"propagationPolicy": "Orphan", "orphanDependents": True},
    {"gracePeriodSeconds": "soon"},
    {"dryRun": ["Some"]},
    {"kind": "Pod", "apiVersion": "v1"},
    {"preconditions": {"uid": ""}},
    {"preconditions": {"resourceVersion": "soon"}},
    {"preconditions": []},
    {"unknown": 1},
]
TEXTS = [
    "",
    " ",
    "{",
    "[]",
    "null",
    "1",
    '"a"',
    "{}",
    '{"metadata":}',
    "{} {}",
    "a: [",
    "- a",
    '{"a":1,}',
    "[{}]",
    "[1]",
]
EDITS: list[Object] = [
    {"kind": "Pod"},
    {"kind": "Nothing"},
    {"kind": None},
    {"apiVersion": "v9"},
    {"apiVersion": "a/b/c"},
    {"apiVersion": None},
    {"apiVersion": None, "kind": None},
    {"metadata": None},
    {"metadata": "a"},
    {"metadata": {"name": "other"}},
    {"metadata": {"name": None}},
    {"metadata": {"name": "No Name"}},
    {"metadata": {"name": "a/b"}},
    {"metadata": {"name": 1}},
    {"metadata": {"namespace": "default"}},
    {"metadata": {"labels": {"a": 1}}},
    {"metadata": {"labels": []}},
    {"metadata": {"resourceVersion": "soon"}},
    {"metadata": {"resourceVersion": "0"}},
    {"metadata": {"creationTimestamp": "today"}},
    {"metadata": {"deletionTimestamp": "2020-01-01T00:00:00Z"}},
    {"metadata": {"finalizers": ["orphan", "foregroundDeletion"]}},
    {"metadata": {"finalizers": ["plain"]}},
    {"metadata": {"ownerReferences": [{"name": "a"}]}},
    {"metadata": {"managedFields": [{"manager": "a"}]}},
]
CONTENT_TYPES = [
    "text/plain",
    "",
    "application/yaml",
    "application/json; charset=utf-8",
    "application/xml",
    "merge",
    "object",
]
ACCEPTED = [
    "text/html",
    "*/*",
    "",
    "application/*",
    "text/html, application/json;q=0.5",
    "application/json;as=Nothing;g=a;v=v1",
]
ACCEPTED += [f"application/json;as=PartialObjectMetadata{suffix};g=meta.k8s.io;v=v1" for suffix in ("", "List")]


def run(episode: Episode, _number: int) -> None:
    episode.create_namespace(episode.name)
    subject = Subject(episode)
    weights: Weights = {
        subject.path: 3,
        subject.selector: 3,
        subject.list_option: 3,
        subject.write_option: 3,
        subject.text: 3,
    }
    weights |= {subject.content: 6, subject.delete_option: 2, subject.header: 3, subject.yaml: 1, subject.large: 0.05}
    episode.act(60, weights)
    episode.send("GET", subject.collection, query=subject.own)


class Subject:
    def __init__(self, episode: Episode) -> None:
        self.episode, self.kind = episode, episode.kinds[episode.pick(KINDS)]
        self.own = {"labelSelector": f"episode={episode.name}"}
        self.body = self.kind.new(episode.name, name=episode.name, labels={"episode": episode.name})
        self.collection, self.item = self.kind.url(episode.name), self.kind.url(episode.name, episode.name)
        episode.send("POST", self.collection, self.body)

    def _write(self, body: Object | str, query: Query | None = None, *, content_type: str | None = None) -> None:
        """It is a dry run, so the object stays as it is."""
        kind = self.episode.pick(["create", "create", "object", "object", "merge", "strategic", "json", "apply"])
        query = {"dryRun": "All"} | ({"fieldManager": "ci"} if kind == "apply" else {}) | (query or {})
        if kind == "json" and not isinstance(body, str):
            body = encoded([{"op": "add", "path": f"/{key}", "value": value} for key, value in body.items()])
        if kind == "create":
            text = body if isinstance(body, str) else encoded(body)
            text = text.replace(f'"name":"{self.episode.name}"', f'"name":"{self.episode.name}-new"')
            self.episode.send(
                "POST", self.collection, text, query, kind="object" if content_type is None else content_type
            )
        else:
            method = "PUT" if kind == "object" else "PATCH"
            self.episode.send(method, self.item, body, query, kind=kind if content_type is None else content_type)

    def path(self) -> None:
        episode, kind, base = self.episode, self.kind, root(self.kind.api_version)
        nowhere = [f"{base}/nothings", f"{base}/namespaces/{episode.name}/nothings/a", "/apis/nothing.example.com/v1/a"]
        nowhere += [f"{self.item}/nothing", f"{self.item}/status/more", kind.url(episode.name, "a", version="apps/v9")]
        nowhere += [
            "/nothing",
            "/api/v9",
            f"{base}/{kind.plural}/missing",
            f"{base}/namespaces/a/{kind.plural}/missing",
        ]
        nowhere += [f"{self.collection}/a%25b", f"{self.collection}/No%20Name"]
        requests = [(episode.pick(["GET", "GET", "PUT", "DELETE"]), path) for path in nowhere]
        requests += [
            ("POST", self.item),
            ("PUT", self.collection),
            ("PATCH", self.collection),
            ("GET", f"{self.item}/"),
        ]
        requests += [("POST", base), ("DELETE", "/api/v1/namespaces"), ("DELETE", f"{self.item}/status")]
        requests += [("POST", kind.url("")), ("DELETE", kind.url(""))] if kind.namespaced else []
        method, path = episode.pick(requests)
        body = None if method in ("GET", "DELETE") else self.body
        episode.send(method, path, body, {"dryRun": "All"}, kind="merge" if method == "PATCH" else "object")

    def selector(self) -> None:
        episode = self.episode
        labels = {"labelSelector": f"episode={episode.name},{episode.pick(LABEL_SELECTORS)}"}
        query = labels if episode.chance(0.6) else self.own | {"fieldSelector": episode.pick(FIELD_SELECTORS)}
        episode.send(episode.pick(["GET", "GET", "DELETE"]), self.collection, query=query | {"dryRun": "All"})

    def list_option(self) -> None:
        episode = self.episode
        if episode.chance(0.15):
            episode.send("GET", self.item, query={"resourceVersion": episode.pick(["soon", "99999999999"])})
        elif episode.chance(0.75):
            episode.send("GET", self.collection, query=self.own | episode.pick(LIST_OPTIONS))
        elif watch := episode.watch(self.collection, {"watch": "true"} | episode.pick(WATCH_OPTIONS)):
            watch.events.close()

    def write_option(self) -> None:
        self._write(self.body, self.episode.pick(WRITE_OPTIONS))

    def delete_option(self) -> None:
        episode = self.episode
        options = episode.pick(DELETE_OPTIONS)
        if episode.chance(0.25):
            episode.send("DELETE", f"{self.item}-missing", episode.pick(TEXTS))
        elif episode.chance(0.3) and "preconditions" not in options:
            episode.send("DELETE", self.item, query={"dryRun": "All"} | options)
        else:
            episode.send("DELETE", self.item, {"dryRun": ["All"]} | options)

    def text(self) -> None:
        self._write(self.episode.pick(TEXTS))

    def content(self) -> None:
        self._write(merged(self.body, self.episode.pick(EDITS)))

    def header(self) -> None:
        episode = self.episode
        if episode.chance(0.5):
            self._write(self.body, content_type=episode.pick(CONTENT_TYPES))
        else:
            episode.send(
                "GET", episode.pick([self.item, self.collection]), query=self.own, accept=episode.pick(ACCEPTED)
            )

    def yaml(self) -> None:
        episode = self.episode
        lines = [f"{key}: {encoded(value)}" for key, value in self.body.items()]
        lines += episode.pick([[], [f"kind: {self.kind.name}"], ["extra: 1"], ["---", "a: 1"], ["# a comment"]])
        query = {"dryRun": "All", "fieldManager": "ci"} | episode.maybe(
            0.7, fieldValidation=["Strict", "Warn", "Ignore"]
        )
        method, kind = episode.pick([("PUT", "application/yaml"), ("PATCH", "apply")])
        episode.send(method, self.item, "\n".join(lines), query, kind=kind)

    def large(self) -> None:
        self._write(" " * (3 * 2**20 - 1) + "{}")
