"""Pulumi's inputs as plain data, with tokens for the values that it has not resolved."""

import inspect
import uuid
from collections.abc import Callable, Mapping
from typing import Any

import pulumi
from pulumi import _types
from pulumi.output import Unknown
from pulumi.runtime import rpc


def is_pending(value: object) -> bool:
    """Whether `value` may not be looked at directly. `transforms` get secrets and unknowns as such."""
    return isinstance(value, (pulumi.Output, Unknown)) or inspect.isawaitable(value) or rpc.is_rpc_secret(value)


def when_known(value: Any, callback: Callable[[Any], Any]) -> Any:
    """What `callback` makes of the resolved value: as secret, unknown and dependent as `value` is."""
    if not is_pending(value):
        return callback(value)
    if isinstance(value, Unknown):
        return value
    if rpc.is_rpc_secret(value):
        return rpc.wrap_rpc_secret(when_known(rpc.unwrap_rpc_secret(value), callback))
    # `from_input` would also wait for the Outputs inside an Output, and one unknown there would hide all the rest.
    output = value if isinstance(value, pulumi.Output) else pulumi.Output.from_input(value)
    return output.apply(lambda inner: when_known(inner, callback))


def rewrite(value: Any, replace: Callable[[Any, tuple[Any, ...]], Any], path: tuple[Any, ...] = ()) -> Any:
    """A deep copy, in which `replace` may swap any part, given with its path, for another."""
    replacement = replace(value, path)
    if replacement is not value or is_pending(value):
        return replacement
    if isinstance(value, Mapping):
        return {key: rewrite(member, replace, (*path, key)) for key, member in value.items()}
    if isinstance(value, (list, tuple)):
        return [rewrite(item, replace, (*path, index)) for index, item in enumerate(value)]
    return value


def plain(value: Any, *, keeps_none: bool) -> Any:
    """`value` with dicts for `Args` classes. In a patch, a dict's None deletes, and so is kept."""
    if is_pending(value):
        # A coroutine can be awaited only once.
        return pulumi.Output.from_input(value) if inspect.isawaitable(value) else value
    if _types.is_input_type(type(value)):
        value = {key: member for key, member in _types.input_type_to_dict(value).items() if member is not None}
    if isinstance(value, Mapping):
        present = ((key, member) for key, member in value.items() if keeps_none or member is not None)
        return {key: plain(member, keeps_none=keeps_none) for key, member in present}
    if isinstance(value, (list, tuple)):
        return [plain(item, keeps_none=keeps_none) for item in value]
    # Pulumi's protocol has no integers.
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value


def letters(key: str) -> str:
    """What `string_data` and `stringData` have in common."""
    return key.replace("_", "").lower()


def when_all_known(values: Any, callback: Callable[[Any], Any]) -> Any:
    """As `when_known`, for all that is pending inside `values`, which `callback` gets as plain data."""
    values = plain(values, keeps_none=False)
    tokens = Tokens()
    tokens.hide(values)
    if not tokens.has_pending():
        return callback(values)
    return pulumi.Output.from_input(values).apply(lambda known: callback(plain(known, keeps_none=False)))


class Tokens:
    """Swaps Pulumi's values for strings that no document holds, and back."""

    def __init__(self) -> None:
        self.prefix = str(uuid.uuid4())
        self._values: dict[str, object] = {}

    def hide(self, value: Any) -> Any:
        return rewrite(value, lambda part, _: self._token_for(part))

    def restore(self, value: Any) -> Any:
        return rewrite(value, lambda part, _: self._values.get(part, part) if isinstance(part, str) else part)

    def has_pending(self) -> bool:
        return any(map(is_pending, self._values.values()))

    def _token_for(self, part: object) -> object:
        if not is_pending(part) and not isinstance(part, (pulumi.Resource, pulumi.Asset, pulumi.Archive)):
            return part
        # The engine waits only for a token with a question mark.
        token = f"{self.prefix}{'?' if is_pending(part) else '-'}{id(part)}"
        self._values[token] = part
        return token
