"""The calls of the package.

A document is JSON text (`str` or `bytes`), a mapping, or a model of a Kubernetes client or of pydantic. A result
is text when the first document that is not None is text. Otherwise a patch is plain data, and a whole object is a
dict, or a model of the same type where that document is a model of the official client.
"""

# The last overload takes any other form. If it gave Any, so would each call with a dict[str, Any].
# mypy: disable-error-code="overload-overlap"

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, overload

from ._check_results import CheckReport
from ._native import Schema, Snapshot
from ._results import ApplyPlan, FieldError, Owner, Report

class _OfficialModel(Protocol):
    @property
    def attribute_map(self) -> dict[str, str]: ...

_Text = TypeVar("_Text", str, bytes)
# The forms in which an object comes back as it went in.
_Kept = TypeVar("_Kept", bound=str | bytes | _OfficialModel)
_Dict: TypeAlias = dict[str, Any]
_PatchType: TypeAlias = Literal["strategic", "merge", "json"]
_UnkeyedLists: TypeAlias = Literal["refuse", "append", "replace"]
_Via: TypeAlias = Literal["server-side", "kubectl-server-side", "client-side", "update", "strategic", "merge", "json"]

@overload
def diff(
    original: _Text,
    modified: object,
    *,
    type: _PatchType = "strategic",
    lock: bool | None = None,
    faithful: bool = False,
    schema: Schema | None = None,
    kind: str | None = None,
) -> _Text: ...
@overload
def diff(
    original: object,
    modified: object,
    *,
    type: Literal["strategic", "merge"] = "strategic",
    lock: bool | None = None,
    faithful: bool = False,
    schema: Schema | None = None,
    kind: str | None = None,
) -> _Dict: ...
@overload
def diff(
    original: object,
    modified: object,
    *,
    type: Literal["json"],
    lock: bool | None = None,
    faithful: bool = False,
    schema: Schema | None = None,
    kind: str | None = None,
) -> list[_Dict]: ...
@overload
def diff(
    original: object,
    modified: object,
    *,
    type: _PatchType = "strategic",
    lock: bool | None = None,
    faithful: bool = False,
    schema: Schema | None = None,
    kind: str | None = None,
) -> Any:
    """The patch that turns `original` into `modified`.

    Args:
        lock: Put the `resourceVersion` of `original` in the patch, so that a server refuses a stale write.
            None does so only in a patch that replaces a list to keep its duplicate keys.
        faithful: Give the patch that Kubernetes computes, even where it loses list items.
        kind: The definition of a fragment that has no `apiVersion` and `kind`, such as "PodSpec".
    """

@overload
def diff3(
    original: _Text,
    modified: object,
    current: object,
    *,
    type: Literal["strategic", "merge"] = "strategic",
    overwrite: bool = True,
    lock: bool | None = None,
    faithful: bool = False,
    schema: Schema | None = None,
    kind: str | None = None,
) -> _Text: ...
@overload
def diff3(
    original: object,
    modified: object,
    current: object,
    *,
    type: Literal["strategic", "merge"] = "strategic",
    overwrite: bool = True,
    lock: bool | None = None,
    faithful: bool = False,
    schema: Schema | None = None,
    kind: str | None = None,
) -> _Dict:
    """The patch for `current` that makes the change from `original` to `modified` and keeps what others added.

    Args:
        overwrite: When false, a field that another writer changed too raises `ConflictError`.
        lock: Put the `resourceVersion` of `current` in the patch. None is as for `diff`.
    """

@overload
def patch(
    obj: _Kept, patch: object, *, type: _PatchType = "strategic", schema: Schema | None = None, kind: str | None = None
) -> _Kept: ...
@overload
def patch(
    obj: object, patch: object, *, type: _PatchType = "strategic", schema: Schema | None = None, kind: str | None = None
) -> _Dict:
    """`obj` with `patch` applied, as a server would apply it. Neither input is changed."""

@overload
def overlay(
    obj: _Kept,
    patch: object,
    *,
    schema: Schema | None = None,
    kind: str | None = None,
    unkeyed_lists: _UnkeyedLists = "refuse",
) -> _Kept | None: ...
@overload
def overlay(
    obj: object,
    patch: object,
    *,
    schema: Schema | None = None,
    kind: str | None = None,
    unkeyed_lists: _UnkeyedLists = "refuse",
) -> _Dict | None:
    """`obj` with a strategic `patch` applied as the person who edits a manifest means it.

    Unlike `patch`, it tells list items apart by all their keys, puts new ones last, adds to any list with
    "$append/<name>", drops the fields that a new one excludes, and raises for what is misspelt. The result is None
    for {"$patch": "delete"}.

    Args:
        unkeyed_lists: What to do where a list has neither keys nor names, and the patch leaves out one of its items.
    """

def combine(patches: Iterable[object], *, schema: Schema | None = None, kind: str | None = None) -> Any:
    """Several strategic patches as one, which does what applying them in order does."""

def patch_type(obj: object, *, schema: Schema | None = None) -> Literal["strategic", "merge"]:
    """What a server accepts for the kind of `obj`. It refuses strategic patches for custom resources."""

def content_type(type: _PatchType | Literal["apply"]) -> str:
    """The HTTP Content-Type for a patch of this type."""

def load_yaml(text: str | bytes) -> list[Any]:
    """The documents of a YAML or JSON text, read as kubectl reads them. Bytes may be UTF-8 or UTF-16."""

def dump_yaml(documents: Iterable[object]) -> str:
    """YAML that kubectl and `load_yaml` read back as these documents. Any that is None is left out."""

def client_side_apply(
    live: object, manifest: object, *, faithful: bool = False, schema: Schema | None = None, lock: bool | None = None
) -> ApplyPlan:
    """What `kubectl apply` would send. `live` is None when the object does not exist yet.

    Args:
        faithful: Do just what kubectl does, which corrupts lists that have duplicate keys.
        lock: Put the `resourceVersion` of `live` in the patch, if it has one. None is as for `diff`.
    """

@overload
def server_side_apply(
    live: _Kept,
    manifest: object,
    *,
    field_manager: str,
    force: bool = False,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Kept: ...
@overload
def server_side_apply(
    live: _Kept | None,
    manifest: _Kept,
    *,
    field_manager: str,
    force: bool = False,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Kept: ...
@overload
def server_side_apply(
    live: object,
    manifest: object,
    *,
    field_manager: str,
    force: bool = False,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Dict:
    """The object that a server would store after a server-side apply. `live` may be None.

    Args:
        force: Take the fields that other managers own, instead of raising `ConflictError`.
        subresource: "status", "scale", "ephemeralcontainers", "resize", "finalize" or "approval".
            The result is always the parent object.
        now: The time for managedFields, as RFC 3339 text or a datetime. The default is the clock.
        validate: With False, store a sketch that a server's validation or admission would refuse.
        snapshot: The cluster's other objects, which admission reads.
    """

@overload
def server_create(
    obj: _Kept,
    *,
    field_manager: str,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Kept: ...
@overload
def server_create(
    obj: object,
    *,
    field_manager: str,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Dict:
    """The object that a server would store after a POST of `obj`. A `generateName` gets the suffix "xxxxx"."""

def validate(
    obj: object, *, schema: Schema | None = None, kind: str | None = None, snapshot: Snapshot | None = None
) -> list[FieldError]:
    """Why `kubectl create` would be refused, unknown fields included. The list is empty if it would not.

    Args:
        kind: The definition of a fragment, such as "PodSpec". The errors then have paths from its top.
    """

@overload
def server_update(
    live: _Kept,
    obj: object,
    *,
    field_manager: str,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Kept: ...
@overload
def server_update(
    live: _Kept | None,
    obj: _Kept,
    *,
    field_manager: str,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Kept: ...
@overload
def server_update(
    live: object,
    obj: object,
    *,
    field_manager: str,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Dict:
    """The object that a server would store after a PUT of `obj`."""

@overload
def server_patch(
    live: _Kept,
    patch: object,
    *,
    type: _PatchType,
    field_manager: str,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Kept: ...
@overload
def server_patch(
    live: object,
    patch: object,
    *,
    type: _PatchType,
    field_manager: str,
    subresource: str | None = None,
    now: str | datetime | None = None,
    schema: Schema | None = None,
    validate: bool = True,
    snapshot: Snapshot | None = None,
) -> _Dict:
    """The object that a server would store after a PATCH."""

def owners(live: object, *, schema: Schema | None = None) -> list[Owner]:
    """Each owned field of `live`, once for each of its managers."""

@overload
def extract(live: _Text, *, field_manager: str, schema: Schema | None = None) -> _Text: ...
@overload
def extract(live: object, *, field_manager: str, schema: Schema | None = None) -> _Dict:
    """The fields that `field_manager` applied, as a manifest that it can apply again."""

@overload
def migrate(live: _Text, *, from_managers: Iterable[str], to_manager: str, schema: Schema | None = None) -> _Text: ...
@overload
def migrate(
    live: object, *, from_managers: Iterable[str], to_manager: str, schema: Schema | None = None
) -> list[_Dict]:
    """The JSON patch that gives the client-side ownership of `from_managers` to `to_manager` as an apply."""

@overload
def preview(
    live: _Kept,
    body: object,
    *,
    via: _Via = "server-side",
    field_manager: str | None = None,
    force: bool = False,
    subresource: str | None = None,
    now: str | datetime | None = None,
    show_secrets: bool = False,
    schema: Schema | None = None,
    snapshot: Snapshot | None = None,
) -> Report[_Kept]: ...
@overload
def preview(
    live: _Kept | None,
    body: _Kept,
    *,
    via: _Via = "server-side",
    field_manager: str | None = None,
    force: bool = False,
    subresource: str | None = None,
    now: str | datetime | None = None,
    show_secrets: bool = False,
    schema: Schema | None = None,
    snapshot: Snapshot | None = None,
) -> Report[_Kept]: ...
@overload
def preview(
    live: object,
    body: object,
    *,
    via: _Via = "server-side",
    field_manager: str | None = None,
    force: bool = False,
    subresource: str | None = None,
    now: str | datetime | None = None,
    show_secrets: bool = False,
    schema: Schema | None = None,
    snapshot: Snapshot | None = None,
) -> Report[_Dict]:
    """What writing `body` would change and damage. Conflicts and validation errors are reported, not raised.

    `.needs_write` is known at once. The rest is worked out when it is first read, from the documents as they are now.

    Args:
        via: How `body` is written. "server-side" is one request, and needs `field_manager`.
            "client-side" and "kubectl-server-side" predict `kubectl apply` without and with `--server-side`.
        show_secrets: Leave a Secret's values unmasked in `.changes` and in print.
    """

def check(
    manifests: object,
    *,
    base: object = None,
    live: object = None,
    via: Literal["client-side", "server-side", "kubectl-server-side"] = "client-side",
    field_manager: str | None = None,
    force: bool = False,
    subresource: str | None = None,
    namespace: str | None = None,
    prune: bool = False,
    helm: str | None = None,
    complete: bool = False,
    fail_on: Iterable[str] = (),
    ignore: Iterable[str] = (),
    show_secrets: bool = False,
    schema: Schema | None = None,
    snapshot: Snapshot | None = None,
) -> CheckReport:
    """Whether `kubectl apply` of a whole deploy would succeed, and what it would change. A refusal is not raised.

    Args:
        manifests: An object, a `List`, YAML or JSON text, a file as `{"file": name, "text": text}`, or several of
            these. So are `base` and `live`. With neither of those, each manifest is judged as a create.
        base: The previous revision of the manifests, which is applied to an empty cluster first.
        live: The objects as the cluster has them, with their managedFields.
        via: Both of the server-side ways are `kubectl apply --server-side`.
        namespace: As kubectl's `--namespace`.
        prune: Remove a live object that no manifest names, if kubectl or the field manager applied it.
        helm: Predict `helm upgrade --install` of this release, whose current manifest is the `base`.
        complete: The cluster has no objects but those that the check is given.
        fail_on: What else makes the report not `ok`: "warning", "change" or "unchecked".
        ignore: The codes of the warnings to leave out.
    """
