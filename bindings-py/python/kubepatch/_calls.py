"""The calls of the package. Their types and full documentation are in `_calls.pyi`.

Each hands its documents and options to the engine in the order of the call layer's table. The
four quickest are the engine's own.
"""

from time import gmtime, strftime, time

from ._check_results import CheckReport
from ._native import _call, _plain_copy
from ._native import diff as diff
from ._native import diff3 as diff3
from ._native import patch as patch
from ._native import server_side_apply as server_side_apply
from ._results import ApplyPlan, FieldError, Owner, Report, _SecretApplyPlan

_TEXTS = (str, bytes)


def overlay(obj, patch, *, schema=None, kind=None, unkeyed_lists="refuse"):
    """`obj` with `patch` applied as the person who edits a manifest means it, or None if it deletes `obj`."""
    return _call("overlay", schema, obj, patch, kind, unkeyed_lists)


def combine(patches, *, schema=None, kind=None):
    """Several strategic patches as one."""
    return _call("combine", schema, patches, None, kind)


def patch_type(obj, *, schema=None):
    """What a server accepts for the kind of `obj`: "strategic" or "merge"."""
    return _call("patchType", schema, obj)


def content_type(type):
    """The HTTP Content-Type for "strategic", "merge", "json" or "apply"."""
    return _call("contentType", None, type)


def load_yaml(text):
    """The documents of a YAML or JSON text, read as kubectl reads them."""
    return _call("loadYaml", None, text)


def dump_yaml(documents):
    """YAML that kubectl reads back as these documents."""
    return _call("dumpYaml", None, documents)


def client_side_apply(live, manifest, *, faithful=False, schema=None, lock=None):
    """What `kubectl apply` would send: `.patch_type`, `.patch` and `.manifest`."""
    plan = _call("clientSideApply", schema, live, manifest, faithful, lock)
    record = _SecretApplyPlan if plan.get("masked") else ApplyPlan
    return record(plan["patchType"], plan["patch"], plan["manifest"])


def server_create(obj, *, field_manager, now=None, schema=None, validate=True, snapshot=None):
    """The object that a server would store after a POST of `obj`."""
    return _call("serverCreate", schema, obj, field_manager, now, validate, snapshot=snapshot)


def server_update(live, obj, *, field_manager, subresource=None, now=None, schema=None, validate=True, snapshot=None):
    """The object that a server would store after a PUT of `obj`."""
    return _call("serverUpdate", schema, live, obj, field_manager, subresource, now, validate, snapshot=snapshot)


def server_patch(
    live, patch, *, type, field_manager, subresource=None, now=None, schema=None, validate=True, snapshot=None
):
    """The object that a server would store after a PATCH."""
    return _call("serverPatch", schema, live, patch, type, field_manager, subresource, now, validate, snapshot=snapshot)


def validate(obj, *, schema=None, kind=None, snapshot=None):
    """Why `kubectl create` would be refused. The list is empty if it would not."""
    return FieldError._each(_call("validate", schema, obj, kind, snapshot=snapshot))


def owners(live, *, schema=None):
    """Each owned field of `live`, once for each of its managers."""
    return Owner._each(_call("owners", schema, live))


def extract(live, *, field_manager, schema=None):
    """The fields that `field_manager` applied, as a manifest that it can apply again."""
    return _call("extract", schema, live, field_manager)


def migrate(live, *, from_managers, to_manager, schema=None):
    """The JSON patch that turns client-side ownership into server-side ownership."""
    return _call("migrate", schema, live, from_managers, to_manager)


def preview(
    live,
    body,
    *,
    via="server-side",
    field_manager=None,
    force=False,
    subresource=None,
    now=None,
    show_secrets=False,
    schema=None,
    snapshot=None,
):
    """What a write would change and damage, and why a server would refuse it."""
    asked_at = time()

    def run(name, live, body, now):
        return _call(
            name, schema, live, body, via, None, field_manager, force, subresource, now, show_secrets, snapshot=snapshot
        )

    def rest():
        return run("preview", live, body, now or strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(asked_at)))

    # A controller reads only `needs_write`, so the rest waits, with documents that nobody can change.
    if type(body) in _TEXTS and (live is None or type(live) in _TEXTS):
        return Report._deferred(run("needsWrite", live, body, now), rest)
    if type(body) is dict and (live is None or type(live) is dict):
        needs_write, live, body = run("needsWriteAndCopies", live, body, now)
        return Report._deferred(needs_write, rest)
    return Report._of(run("preview", live, body, now))


def check(
    manifests,
    *,
    base=None,
    live=None,
    via="client-side",
    field_manager=None,
    force=False,
    subresource=None,
    namespace=None,
    prune=False,
    helm=None,
    complete=False,
    fail_on=(),
    ignore=(),
    show_secrets=False,
    schema=None,
    snapshot=None,
):
    """Whether `kubectl apply` of a whole deploy would succeed, and what it would change."""
    sides = map(_side, (manifests, base, live))
    options = (via, field_manager, force, subresource, namespace, prune, complete, fail_on, ignore, show_secrets)
    options += (helm,)
    return CheckReport._of(_call("check", schema, *sides, *options, snapshot=snapshot))


def _side(given):
    """One side of a deploy as a list, in which text stays a string and is not taken for JSON."""
    from ._plain import is_collection

    def part(value):
        if isinstance(value, (bytes, bytearray, memoryview)):
            return load_yaml(value)
        # A model learns its kind from its class only as a document of its own.
        return value if value is None or isinstance(value, (str, dict)) else _plain_copy(value)

    return None if given is None else [part(value) for value in (given if is_collection(given) else [given])]
