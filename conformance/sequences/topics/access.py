"""Roles and bindings are written, and then users with them read, write, grant and ask."""

from ..episode import NAMESPACES, Episode
from ..wire import Object

RBAC = "/apis/rbac.authorization.k8s.io/v1"
AUTHORIZATION = "/apis/authorization.k8s.io/v1"
VERBS = ["get", "list", "create", "patch", "delete", "bind", "escalate", "*"]
RESOURCES = {
    "": ["configmaps", "namespaces", "serviceaccounts", "pods", "pods/status", "*/status", "pods/*", "*"],
    "rbac.authorization.k8s.io": ["roles", "rolebindings", "clusterroles", "*"],
    "*": ["configmaps", "*"],
}
PATHS = ["/metrics", "/logs/*", "/logs/a", "*"]


def run(episode: Episode, number: int) -> None:
    if number == 0:
        _read_default_roles(episode)
    episode.create_namespace(episode.name)
    access = Access(episode)
    for name in access.roles:
        episode.send("POST", access.path("roles"), access.role(name))
        episode.send("POST", f"{RBAC}/clusterroles", access.role(name, is_global=True))
    for index in range(episode.rng.randint(3, 6)):
        is_global = episode.chance(0.25)
        path = f"{RBAC}/clusterrolebindings" if is_global else access.path("rolebindings")
        episode.send("POST", path, access.binding(f"{episode.name}-{index}", is_global=is_global))
    access.wait_for_authorizer()
    episode.act(episode.rng.randint(30, 45), {access.use: 5, access.grant: 4, access.review: 4, access.introspect: 1})


def _read_default_roles(episode: Episode) -> None:
    def admin_reads_pods() -> bool:
        rules = episode.probe("GET", f"{RBAC}/clusterroles/admin").body["rules"]
        return "pods/log" in str(rules)

    episode.wait("the roles are aggregated", admin_reads_pods)
    for resource in ("clusterroles", "clusterrolebindings", "roles", "rolebindings"):
        episode.send("GET", f"{RBAC}/{resource}", query={"labelSelector": "kubernetes.io/bootstrapping"})


class Access:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.namespace = episode.name
        self.roles = [f"{episode.name}-{letter}" for letter in "abc"]
        self.users = [f"{episode.name}-dev", f"system:serviceaccount:{episode.name}:app"]

    def path(self, resource: str) -> str:
        return f"{RBAC}/namespaces/{self.namespace}/{resource}"

    def role(self, name: str, *, is_global: bool = False, size: int = 3) -> Object:
        rules = [self._rule(is_global, size) for _ in range(self.episode.rng.randint(1, size))]
        return {"metadata": {"name": name}, "rules": rules}

    def _rule(self, is_global: bool, size: int) -> Object:
        episode = self.episode
        verbs = episode.rng.sample(VERBS, episode.rng.randint(1, size))
        if is_global and episode.chance(0.15):
            return {"verbs": verbs, "nonResourceURLs": [episode.pick(PATHS)]}
        group = episode.pick(["", "", "rbac.authorization.k8s.io", "rbac.authorization.k8s.io", "*"])
        resources = episode.rng.sample(RESOURCES[group], min(size, 2))
        names = episode.maybe(0.2, resourceNames=[["a"], [self.namespace, self.roles[0]]])
        return {"verbs": verbs, "apiGroups": [group], "resources": resources, **names}

    def binding(self, name: str, *, is_global: bool = False) -> Object:
        episode = self.episode
        kind = "ClusterRole" if is_global else episode.pick(["Role", "ClusterRole"])
        role = episode.pick([*self.roles * 3, "absent", *(["view", "admin"] if kind == "ClusterRole" else [])])
        subjects: list[Object] = [
            {"kind": "User", "name": self.users[0]},
            {"kind": "Group", "name": f"system:serviceaccounts:{self.namespace}"},
            {"kind": "ServiceAccount", "name": "app", **({"namespace": self.namespace} if is_global else {})},
        ]
        reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": role}
        return {"metadata": {"name": name}, "roleRef": reference, "subjects": episode.rng.sample(subjects, 2)}

    def wait_for_authorizer(self) -> None:
        """A real one reads four caches. Each has caught up when it has an object that was written last."""
        episode, name = self.episode, f"{self.namespace}-last"
        for kind, roles, bindings in (
            ("Role", self.path("roles"), self.path("rolebindings")),
            ("ClusterRole", f"{RBAC}/clusterroles", f"{RBAC}/clusterrolebindings"),
        ):
            rule = {"verbs": [kind], "apiGroups": [""], "resources": ["marks"]}
            episode.probe("POST", roles, {"metadata": {"name": name}, "rules": [rule]})
            subjects = [{"kind": "User", "name": name}]
            binding = {"metadata": {"name": name}, "roleRef": {"kind": kind, "name": name}, "subjects": subjects}
            episode.probe("POST", bindings, binding)

        def allows(verb: str) -> bool:
            attributes = {"verb": verb, "resource": "marks", "namespace": self.namespace}
            review = {"spec": {"user": name, "resourceAttributes": attributes}}
            return bool(
                episode.probe("POST", f"{AUTHORIZATION}/subjectaccessreviews", review).body["status"]["allowed"]
            )

        episode.wait("the authorizer has the roles", lambda: allows("Role") and allows("ClusterRole"))

    def use(self) -> None:
        episode, own = self.episode, f"{NAMESPACES}/{self.namespace}"
        method, path, query = episode.pick(
            [
                ("GET", own, None),
                ("GET", f"{own}/configmaps", None),
                ("GET", f"{own}/configmaps", {"fieldSelector": "metadata.name=a"}),
                *((method, f"{own}/configmaps/{name}", None) for method in ("GET", "DELETE") for name in "ab"),
                ("GET", f"{own}/pods/a/status", None),
                ("GET", f"{NAMESPACES}/kube-public/configmaps/a", None),
                ("GET", "/api/v1/configmaps", {"labelSelector": "nothing"}),
                ("GET", "/healthz", None),
            ]
        )
        episode.send(method, path, query=query, user=episode.pick(self.users))

    def grant(self) -> None:
        """Dry runs, which leave the authorizer's caches as they are."""
        episode, user, dry_run = self.episode, self.episode.pick(self.users), {"dryRun": "All"}
        match episode.pick(["role", "role", "binding", "binding", "edit"]):
            case "role":
                episode.send("POST", self.path("roles"), self.role("new", size=1), dry_run, user=user)
            case "binding":
                episode.send("POST", self.path("rolebindings"), self.binding("new"), dry_run, user=user)
            case "edit":
                patch = episode.pick([{"metadata": {"finalizers": ["a.example/b"]}}, {"rules": self.role("")["rules"]}])
                episode.send("PATCH", f"{self.path('roles')}/{self.roles[0]}", patch, dry_run, kind="merge", user=user)

    def review(self) -> None:
        episode, user = self.episode, self.episode.pick(self.users)
        group, verb = episode.pick(list(RESOURCES)), episode.pick(VERBS)
        attributes = {"verb": verb, "group": group, "resource": episode.pick(RESOURCES[group]).partition("/")[0]}
        attributes |= episode.maybe(0.3, subresource=["status"], name=["a"]) | episode.maybe(
            0.85, namespace=[self.namespace]
        )
        on_path = {"nonResourceAttributes": {"verb": verb, "path": episode.pick(PATHS)}}
        on_resource = {"resourceAttributes": attributes}
        spec: Object = episode.pick([*[on_resource] * 16, on_path, on_path, {}, on_path | on_resource])
        resource = episode.pick(["self", "", f"namespaces/{self.namespace}/local"]) + "subjectaccessreviews"
        is_own = resource.startswith("self")
        named = {} if is_own else episode.maybe(0.8, user=[user], groups=[[f"system:serviceaccounts:{self.namespace}"]])
        episode.send("POST", f"{AUTHORIZATION}/{resource}", {"spec": spec | named}, user=user if is_own else "")

    def introspect(self) -> None:
        episode, user = self.episode, self.episode.pick(self.users)
        spec = episode.maybe(0.9, namespace=[self.namespace])
        episode.send("POST", f"{AUTHORIZATION}/selfsubjectrulesreviews", {"spec": spec}, user=user)
        episode.send("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}, user=user)
