"""Overlays and conflict checks for Pulumi's Kubernetes provider. It needs the package `pulumi`."""

import json
import os
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any, Literal, overload

import pulumi

from ._errors import PatchError
from ._native import Schema, _call
from ._pulumi_exposure import exposed_fields, exposure
from ._pulumi_selection import Selection
from ._pulumi_values import Tokens, is_pending, letters, plain, rewrite, when_all_known, when_known
from ._results import Conflict

__all__ = ["assert_patch", "overlay", "patch_conflicts"]

_CANNOT_DELETE = (
    "Pulumi cannot drop a resource from its options. A helm/v3 Chart and a yaml ConfigGroup or ConfigFile take this "
    "overlay in their `transformations` argument; helm/v4 and yaml/v2 have none, so there leave the object out "
    "through the chart's values or `post_renderer`, or from the YAML"
)


def overlay(
    selector: Mapping[str, Any],
    patch: object,
    *,
    schema: Schema | None = None,
    unkeyed_lists: Literal["refuse", "append", "replace"] = "refuse",
) -> Callable[[Any], Any]:
    """A callback for `transforms` or `transformations` that overlays the resources that `selector` chooses.

    Args:
        selector: Any of `kind`, `name`, `namespace`, `api_version` and `labels`. If it has chosen nothing when the
            program ends, the program fails, unless `optional` is True.
        patch: Dicts and `Args` classes, with fields in either spelling. Outputs and secrets are carried through.
    """
    changes = plain(patch, keeps_none=True)
    if not isinstance(changes, dict) or is_pending(changes):
        raise PatchError("an overlay is a strategic patch, as a dict or an Args class; its fields may be Outputs")
    return _Overlay(Selection(selector), changes, schema, unkeyed_lists).callback()


class _Overlay:
    def __init__(self, selection: Selection, changes: dict[str, Any], schema: Schema | None, unkeyed_lists: str):
        self._selection = selection
        self._changes = changes
        self._schema = schema
        self._unkeyed_lists = unkeyed_lists
        self._deletes = changes.get("$patch") == "delete"

    def callback(self) -> Callable[[Any], Any]:
        # Pulumi counts the parameters of a chart's callback, so it must be a plain function.
        def transform(args: Any) -> Any:
            if isinstance(args, dict):
                return self._edit_in_place(args)
            if not args.type_.startswith("kubernetes:"):
                return None
            is_transform = isinstance(args, pulumi.ResourceTransformArgs)
            self._selection.meets(args.type_, "transforms" if is_transform else "transformations")
            props = self._overlaid(args.props, args.name)
            result = pulumi.ResourceTransformResult if is_transform else pulumi.ResourceTransformationResult
            return None if props is None else result(props, args.opts)

        return transform

    def _edit_in_place(self, manifest: dict[str, Any]) -> None:
        if self._deletes and self._selection.chooses(manifest, None) is True:
            # An empty List is Pulumi's own way to leave an object out.
            edited: dict[str, Any] | None = {"apiVersion": "v1", "kind": "List"}
        else:
            edited = self._overlaid(manifest, None)
        if edited is not None:
            manifest.clear()
            manifest.update({key: value for key, value in edited.items() if value is not None})

    def _overlaid(self, props: Mapping[str, Any], pulumi_name: str | None) -> dict[str, Any] | None:
        # A coroutine can be awaited only once.
        props = {key: plain(value, keeps_none=False) for key, value in props.items()}
        chosen = self._selection.chooses(props, pulumi_name)
        if chosen is False:
            return None
        metadata = props.get("metadata")
        name = metadata.get("name") if isinstance(metadata, dict) and not is_pending(metadata) else None
        # A name that is an Output may be secret.
        subject = f"{props['kind']} {json.dumps(name if isinstance(name, str) else pulumi_name)}"

        @cache
        def merged() -> dict[str, Any]:
            return {letters(key): value for key, value in self._merged_at((), props, self._changes, subject).items()}

        # Pulumi makes an output property of each key, in Python's spelling, so all of them stay as they are.
        fields = [key.rpartition("/")[2] for key in self._changes if "/" in key or not key.startswith("$")]
        keys = {letters(key): key for key in [*fields, *props]}
        touched = keys if len(fields) < len(self._changes) else {letters(field) for field in fields}

        def value_of(field: str) -> Any:
            return when_known(chosen, lambda applies: merged().get(field) if applies else props.get(keys[field]))

        fixed = ("apiversion", "kind")
        return {**props, **{keys[field]: value_of(field) for field in touched if field not in fixed}}

    def _merged_at(self, path: tuple[Any, ...], props: Any, changes: Any, subject: str) -> Any:
        """The overlaid value at `path`, with an Output for each field that must wait for one."""
        tokens = Tokens()
        hidden_props = tokens.hide(plain(props, keeps_none=False))
        hidden_changes = tokens.hide(plain(changes, keeps_none=True))
        try:
            if self._deletes:
                raise PatchError(_CANNOT_DELETE, "invalid-patch")
            obj = _respelled(hidden_props, None, self._schema)
            patch = _respelled(hidden_changes, obj, self._schema)
            prefix = json.dumps(tokens.prefix)
            result = _call("overlayInputs", self._schema, obj, patch, prefix, None, self._unkeyed_lists)
        except PatchError as error:
            error.args = (f"{error} (in the overlay of {subject}, chosen by {self._selection})",)
            raise

        def deferred(part: Any, below: tuple[Any, ...]) -> Any:
            if not isinstance(part, dict) or tokens.prefix not in part:
                return part
            token = part[tokens.prefix]

            def with_value(value: Any) -> Any:
                known = rewrite([hidden_props, hidden_changes], lambda each, _: value if each == token else each)
                known_props, known_changes = tokens.restore(known)
                return self._merged_at((*path, *below), known_props, known_changes, subject)

            return tokens.hide(when_known(tokens.restore(token), with_value))

        found = reduce(lambda value, key: value[key] if isinstance(key, int) else value.get(key), path, result)
        return tokens.restore(rewrite(found, deferred))


def _respelled(document: dict[str, Any], obj: object, schema: Schema | None) -> Any:
    """`document` with Kubernetes' own field names, for its own kind or that of `obj`."""
    typed = {"apiVersion" if key == "api_version" else key: value for key, value in document.items()}
    return _call("respell", schema, typed, obj, None)


@overload
def patch_conflicts(
    live: pulumi.Resource,
    args: object,
    *,
    field_manager: str | None = None,
    force: bool | None = None,
    schema: Schema | None = None,
) -> pulumi.Output[list[Conflict]]: ...
@overload
def patch_conflicts(
    live: object,
    args: object,
    *,
    field_manager: str | None = None,
    force: bool | None = None,
    schema: Schema | None = None,
) -> Any: ...
def patch_conflicts(
    live: object,
    args: object,
    *,
    field_manager: str | None = None,
    force: bool | None = None,
    schema: Schema | None = None,
) -> Any:
    """The list of conflicts that `pulumi up` would hit with a `*Patch` resource of these arguments.

    With a resource or an Output among the inputs, the result is an Output.

    Args:
        live: The resource that a `get` such as `DaemonSet.get` returns, the object with its `managedFields`, or None.
        field_manager: The manager that Pulumi gave the resource. By default it is found by the fields that it owns.
        force: The provider's `enable_patch_force`. The default is `PULUMI_K8S_ENABLE_PATCH_FORCE`.
    """
    rows = _predict("pulumiConflicts", live, args, field_manager, force, schema)
    return when_known(rows, lambda known: Conflict._each(known or []))


def assert_patch(
    live: object,
    args: object,
    *,
    field_manager: str | None = None,
    force: bool | None = None,
    schema: Schema | None = None,
) -> None:
    """Fails the program, and so `pulumi preview`, if the resource would hit a conflict or be refused.

    It also fails if the `get` of `live` would write a secret of `args` to the state as plain text.
    """
    _predict("pulumiCheck", live, args, field_manager, force, schema)


def _predict(
    operation: str, live: object, args: object, field_manager: str | None, force: bool | None, schema: Schema | None
) -> Any:
    if force is None:
        force = os.environ.get("PULUMI_K8S_ENABLE_PATCH_FORCE") == "true"
    # A coroutine can be awaited only once.
    args = plain(args, keeps_none=False)
    exposed: object = []
    if isinstance(live, pulumi.Resource):
        # It has an Output for each top-level field of its object, and two of its own.
        fields = {key: value for key, value in vars(live).items() if key not in ("urn", "id") and key[0] != "_"}
        live = {key: value for key, value in fields.items() if is_pending(value)}
        exposed = exposed_fields(live, args)

    def run(known: dict[str, Any]) -> Any:
        if "live" not in known:
            return None
        stored = _respelled(known["live"], None, schema) if isinstance(known["live"], dict) else known["live"]
        # `extract` says the kind of a document in any form.
        body = _respelled(known["args"], _call("extract", schema, stored, "nobody"), schema)
        answer = _call(operation, schema, stored, body, field_manager or "", force)
        if problem := exposure(known["exposed"], known["live"], known["args"]):
            if operation == "pulumiCheck":
                raise PatchError(problem)
            pulumi.log.warn(problem)
        return answer

    return when_all_known({"live": live, "args": args, "exposed": exposed}, run)
