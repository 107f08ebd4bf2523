"""Which resources a selector chooses, and the failure of one that chooses none in a whole program."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from pulumi.runtime import settings

from ._errors import PatchError
from ._native import _call
from ._pulumi_values import plain, when_all_known, when_known

_TEXT_FIELDS = ("kind", "name", "namespace", "api_version", "labels")
# The components whose children the provider makes, out of the reach of `transformations`.
_REMOTE_COMPONENT = re.compile(r"kubernetes:(helm\.sh/v4|yaml/v2|kustomize/v2):")
_RELEASE = "kubernetes:helm.sh/v3:Release"


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The selector with its labels as text. A misspelt or empty field would widen the selection."""
    selector = {"api_version" if key == "apiVersion" else key: value for key, value in given.items()}
    if isinstance(selector.get("labels"), Mapping):
        selector["labels"] = ",".join(f"{key}={value}" for key, value in selector["labels"].items())
    for key, value in selector.items():
        is_text = key in _TEXT_FIELDS and isinstance(value, str) and value.strip()
        if not is_text and not (key == "optional" and isinstance(value, bool)):
            fields = ", ".join(_TEXT_FIELDS)
            raise PatchError(f"the selector's {key!r} is unknown or empty; it takes text for {fields}, and optional")
    if "kind" not in selector and "labels" not in selector:
        raise PatchError("a selector needs a kind or labels")
    _call("selects", None, json.dumps(selector.get("labels", "")), {})
    return selector


class Selection:
    def __init__(self, selector: Mapping[str, Any]) -> None:
        self._selector = _checked(selector)
        self._has_chosen = False
        # Resources whose name or labels are Outputs. In a preview, those may never be known.
        self._undecided = 0
        self._kinds: set[str] = set()
        self._names: set[str] = set()
        self._advice: set[str] = set()
        self._check_at_program_end()

    def __str__(self) -> str:
        return json.dumps(self._selector)

    def meets(self, component: str, option: str) -> None:
        """Notes a component whose objects the callback will not see."""
        # The overlay may have been made before the inline program that uses it.
        self._check_at_program_end()
        if component == _RELEASE:
            self._advice.add("no option reaches the objects of a helm/v3 Release, so use a helm/v4 Chart")
        elif option == "transformations" and _REMOTE_COMPONENT.match(component):
            self._advice.add(f"`transformations` do not reach the objects of a {component}, so use `transforms`")

    def chooses(self, props: Mapping[str, Any], pulumi_name: str | None) -> Any:
        """Whether the resource is chosen, or an Output of that if it depends on one."""
        self._check_at_program_end()
        kind = props.get("kind")
        if not isinstance(kind, str):
            return False
        self._kinds.add(kind)
        api_version = props.get("apiVersion", props.get("api_version"))
        if not self._allows("kind", kind) or not self._allows("api_version", api_version):
            return False
        self._undecided += 1
        if not any(field in self._selector for field in ("name", "namespace", "labels")):
            return self._decide({})

        def by_metadata(metadata: Any) -> Any:
            given = {"name": pulumi_name, **(plain(metadata, keeps_none=False) or {})}
            # A name that is an Output may be secret.
            if isinstance(given["name"], str) and metadata is props.get("metadata"):
                self._names.add(given["name"])
            # It waits only for what the selector reads.
            read = {field: given.get(field) for field in ("name", "namespace", "labels") if field in self._selector}
            if isinstance(read.get("labels"), dict):
                read["labels"] = {key: text for key, text in given["labels"].items() if key in self._selector["labels"]}
            return when_all_known(read, self._decide)

        return when_known(props.get("metadata"), by_metadata)

    def _decide(self, metadata: dict[str, Any]) -> bool:
        labels = json.dumps(self._selector.get("labels", ""))
        is_named = all(self._allows(field, metadata.get(field)) for field in ("name", "namespace"))
        chosen = is_named and bool(_call("selects", None, labels, metadata.get("labels", {})))
        self._undecided -= 1
        self._has_chosen |= chosen
        return chosen

    def _allows(self, field: str, found: object) -> bool:
        return bool(self._selector.get(field, found) == found)

    def failure(self) -> str | None:
        """Why the program must fail, if it ends now."""
        if self._has_chosen or self._undecided:
            return None
        problem = f"nothing in the program matches {self}; it has {json.dumps(sorted(self._names or self._kinds))}"
        cure = 'if it need not match, give the selector "optional": True'
        return "; ".join([problem, *sorted(self._advice), cure])

    def _check_at_program_end(self) -> None:
        monitor: Any = settings.get_monitor()
        if monitor is None or self._selector.get("optional"):
            return
        # The SDK has no hook for this. Its last act is to tell the engine that the program is done.
        signal = getattr(monitor, "SignalAndWaitForShutdown", lambda request: None)
        if not isinstance(signal, _CheckedSignal):
            monitor.SignalAndWaitForShutdown = _CheckedSignal(signal)
        monitor.SignalAndWaitForShutdown.selections[self] = None


class _CheckedSignal:
    """Tells the engine that the program is done, unless a selector has chosen nothing."""

    def __init__(self, signal: Callable[[object], object]) -> None:
        self._signal = signal
        # A set that keeps its order.
        self.selections: dict[Selection, None] = {}

    def __call__(self, request: object) -> object:
        failures = [failure for selection in self.selections if (failure := selection.failure())]
        self.selections.clear()
        if failures:
            raise PatchError("\n".join(failures))
        return self._signal(request)
