"""A `get` writes all that it reads to the stack's state. Once a patch is deployed, that includes its secrets."""

import json
from typing import Any

import pulumi
from pulumi.runtime import mocks, settings

from ._pulumi_values import is_pending, letters


def _parts_for(field: str, args: dict[str, Any]) -> list[Any]:
    """What `args` gives for a top-level field of the stored object."""
    names = {letters(field), "stringdata"} if field == "data" else {letters(field)}
    return [value for key, value in args.items() if letters(key) in names]


async def _is_secret(value: object) -> bool:
    return await pulumi.Output.from_input(value).is_secret()


async def exposed_fields(live: dict[str, Any], args: Any) -> list[str]:
    """The fields of a `get` resource that are not secret, though `args` has a secret for them."""
    # Mocks keep no state, and ignore the option that is the cure.
    if isinstance(settings.get_monitor(), mocks.MockMonitor):
        return []
    exposed = []
    for field, value in live.items():
        given = args if is_pending(args) else _parts_for(field, args)
        if await _is_secret(given) and not await _is_secret(value):
            exposed.append(field)
    return exposed


def exposure(exposed: list[str], live: dict[str, Any], args: dict[str, Any]) -> str | None:
    """The problem with those fields, once all is known. Pulumi marks no field secret that is absent."""
    fields = [field for field in exposed if field in live and _parts_for(field, args)]
    if not fields:
        return None
    return (
        "the patch has a secret, which the `get` of its object would write to the state as plain text; "
        f"give the `get` the option additional_secret_outputs={json.dumps([*fields, '__inputs'])}"
    )
