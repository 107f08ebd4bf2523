"""Turns the objects of other libraries into plain data, one level at a time.

The native reader calls this for each value that is not a built-in JSON type and walks the answer itself, so
paths, cycles and limits are handled in one place. No library is imported: each is known by its attributes.
"""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, timezone
from enum import Enum
from typing import Any

from ._errors import PatchError
from ._models import MICRO_TIME_FIELDS, is_model


def plain(value: Any) -> object:
    """A dict, list or scalar that means the same as `value`. What it contains is not converted yet."""
    if isinstance(value, datetime):
        return _rfc3339(value)
    kind = type(value)
    if is_model(kind):
        return _present((key, getattr(value, name)) for name, key in kind.attribute_map.items())
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, (list, tuple)):
        return list(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Enum):
        return _plain_or_scalar(value.value)
    if hasattr(kind, "model_dump"):
        return _plain_or_scalar(_dump_pydantic(value))
    if hasattr(kind, "__fields__") and hasattr(kind, "dict"):  # pydantic 1
        return value.dict(by_alias=True, exclude_none=True)
    if hasattr(kind, "to_dict") and hasattr(kind, "__struct_fields__"):  # lightkube
        values = (getattr(value, name) for name in kind.__struct_fields__)
        return _present(zip(kind.__struct_encode_fields__, values, strict=True))
    if hasattr(kind, "to_dict") and isinstance(members := value.to_dict(), Mapping):  # kr8s, the dynamic client
        return dict(members.items())
    if isinstance(value, (bytes, bytearray, memoryview)):
        raise PatchError("JSON has no bytes; decode them, or for binary data give the base64 text as a str")
    raise PatchError(f"JSON has no {kind.__name__}; use a mapping, list, str, number, bool, datetime or None")


def is_collection(value: object) -> bool:
    """Whether `value` holds several documents. Text, mappings and some models are iterable too, but are one."""
    is_document = isinstance(value, (str, bytes, bytearray, memoryview, Mapping)) or any(
        hasattr(type(value), name) for name in ("to_dict", "model_dump", "__fields__")
    )
    return isinstance(value, Iterable) and not is_document


def _plain_or_scalar(value: object) -> object:
    return value if value is None or isinstance(value, (str, int, float)) else plain(value)


def _present(fields: Iterable[tuple[str, object]]) -> dict[str, object]:
    """A model's fields without the unset ones: its None means absent, where a dict's None deletes."""
    return {
        key: _rfc3339(value, "microseconds") if key in MICRO_TIME_FIELDS and isinstance(value, datetime) else value
        for key, value in fields
        if value is not None
    }


def _rfc3339(moment: datetime, timespec: str = "auto") -> str:
    """A time with no zone is taken as UTC, so that the answer does not depend on the machine."""
    if moment.utcoffset():
        try:
            moment = moment.astimezone(timezone.utc)
        except OverflowError:
            raise PatchError("in UTC the time is outside the years 1 to 9999") from None
    return moment.replace(tzinfo=None).isoformat(timespec=timespec) + "Z"


def _dump_pydantic(model: Any) -> object:
    try:
        dumps = [model.model_dump(mode=mode, by_alias=True, exclude_none=True) for mode in ("json", "python")]
        return _undo_losses(*dumps)
    except (ValueError, RecursionError) as error:
        # pydantic's own message may quote a value.
        cure = "look for a cycle or a field that has no JSON form"
        raise PatchError(f"pydantic cannot dump the {type(model).__name__} ({type(error).__name__}); {cure}") from None


def _undo_losses(dumped: Any, exact: Any) -> object:
    """pydantic's JSON honours the model's serializers, but it turns NaN into null and a secret into asterisks."""
    if isinstance(dumped, dict) and isinstance(exact, dict) and len(dumped) == len(exact):
        return dict(zip(dumped, map(_undo_losses, dumped.values(), exact.values()), strict=True))
    if isinstance(dumped, list) and isinstance(exact, (list, tuple)) and len(dumped) == len(exact):
        return list(map(_undo_losses, dumped, exact))
    if hasattr(exact, "get_secret_value") and dumped == str(exact):
        return exact.get_secret_value()
    if dumped is None and isinstance(exact, float):
        return exact
    if isinstance(exact, datetime) and dumped in (exact.isoformat(), exact.isoformat().replace("+00:00", "Z")):
        return exact
    return dumped
