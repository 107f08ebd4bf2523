"""The models of the official client: plain classes up to version 36, and pydantic ones from 37."""

import re
from datetime import datetime
from importlib import import_module
from typing import Any

from ._errors import PatchError
from ._native import _error_at

# A class is named for its version and definition, and for its group where that would be ambiguous: CoreV1Event.
_CLASS_NAME = re.compile(r"(?P<group>[A-Za-z]*?)(?P<version>V\d+(?:(?:alpha|beta)\d+)?)(?P<name>[A-Z]\w*)")
_COLLECTION = re.compile(r"list\[(?P<item>.+)\]|dict[\[(]str, (?P<value>.+)[\])]", re.IGNORECASE)
_UNCONVERTED = frozenset({"bool", "bytes", "float", "int", "object", "str"})
_USE_A_DICT = "pass the object as a dict (ApiClient().sanitize_for_serialization) to get a dict back"
# The fields of type MicroTime, which a server reads only with six decimals.
MICRO_TIME_FIELDS = frozenset({"acquireTime", "eventTime", "lastObservedTime", "renewTime"})
# A manifest may give a quantity as a number, such as `cpu: 1`, but the client declares each one as `str`.
_QUANTITY_FIELDS = {
    "CSIStorageCapacity": {"capacity", "maximumVolumeSize"},
    "CapacityRequestPolicy": {"default", "validValues"},
    "CapacityRequestPolicyRange": {"max", "min", "step"},
    "CapacityRequirements": {"requests"},
    "ContainerStatus": {"allocatedResources"},
    "Counter": {"value"},
    "DeviceCapacity": {"value"},
    "DeviceRequestAllocationResult": {"consumedCapacity"},
    "EmptyDirVolumeSource": {"sizeLimit"},
    "HPAScalingRules": {"tolerance"},
    "LimitRangeItem": {"default", "defaultRequest", "max", "maxLimitRequestRatio", "min"},
    "MetricTarget": {"averageValue", "value"},
    "MetricValueStatus": {"averageValue", "value"},
    "NodeAllocatableMappedResources": {"quantity"},
    "NodeAllocatableMapping": {"capacityMultiplier", "deviceMultiplier"},
    "NodeAllocatableOverhead": {"perContainer", "perPod"},
    "NodeAllocatableOverheadResources": {"perContainer", "perPod"},
    "NodeAllocatableResourceClaimStatus": {"resources"},
    "NodeAllocatableResourceMapping": {"allocationMultiplier"},
    "NodeStatus": {"allocatable", "capacity"},
    "Overhead": {"podFixed"},
    "PersistentVolumeClaimStatus": {"allocatedResources", "capacity"},
    "PersistentVolumeSpec": {"capacity"},
    "PodSpec": {"overhead"},
    "PodStatus": {"allocatedResources"},
    "ResourceFieldSelector": {"divisor"},
    "ResourceQuotaSpec": {"hard"},
    "ResourceQuotaStatus": {"hard", "used"},
    "ResourceRequirements": {"limits", "requests"},
    "ShareableCapacityStatus": {"available", "consumed", "total"},
    "VolumeResourceRequirements": {"limits", "requests"},
}

Place = tuple[str | int, ...]


def is_model(kind: type) -> bool:
    return hasattr(kind, "attribute_map") and hasattr(kind, "openapi_types")


def _generated_class(kind: type) -> type:
    """The client's own class, of which `kind` may be a user's subclass."""
    return next((base for base in reversed(kind.__mro__) if is_model(base)), kind)


def definition_of(kind: type) -> tuple[str, str, str] | None:
    """The group (often empty), version and name that the class of a model stands for. None for any other class."""
    if not is_model(kind):
        return None
    parts = _CLASS_NAME.fullmatch(_generated_class(kind).__name__)
    return (parts["group"].lower(), parts["version"].lower(), parts["name"]) if parts else ("", "", "")


def stored_fields(kind: Any) -> list[tuple[str, str]] | None:
    """For each field of a model, its key in an instance's `__dict__` and in JSON.

    The native reader then needs no Python code. None when some must run, such as the property of a user's subclass.
    """
    members = {name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()}
    has_own_lookup = members["__getattribute__"] is not object.__getattribute__ or (
        "__getattr__" in members and not members["__getattr__"].__module__.startswith("pydantic.")
    )
    if has_own_lookup or "__dict__" not in members or not MICRO_TIME_FIELDS.isdisjoint(kind.attribute_map.values()):
        return None
    fields = [(_forwarded_name(members.get(name)) or name, key) for name, key in kind.attribute_map.items()]
    stored = {name for name, _ in fields}
    return fields if len(stored) == len(fields) and stored.isdisjoint(members) else None


def _forwarded_name(member: object) -> str | None:
    """The attribute that a property returns, if that is all that it does."""
    code = getattr(member.fget, "__code__", None) if type(member) is property else None
    return code.co_names[0] if code and code.co_code == (lambda self: self.name).__code__.co_code else None


def rebuild(like: object, data: object) -> object:
    """`data` as a model of the same type as `like`. What the type cannot hold is an error, never dropped."""
    return _Builder(like).model(type(like), data, ())


class _Builder:
    def __init__(self, like: object) -> None:
        # Sharing the settings keeps a user's `client_side_validation`, and spares a deep copy for each model.
        configuration = getattr(like, "local_vars_configuration", None)
        self.settings = {} if configuration is None else {"local_vars_configuration": configuration}

    def model(self, kind: Any, data: object, place: Place) -> object:
        names = {key: name for name, key in kind.attribute_map.items()}
        package = _generated_class(kind).__module__.rpartition(".")[0]
        parts = _CLASS_NAME.fullmatch(_generated_class(kind).__name__)
        # The older models hold a number as it is.
        quantities = _QUANTITY_FIELDS.get(parts["name"], ()) if parts and hasattr(kind, "model_validate") else ()
        fields = {}
        for key, value in _expect(dict, data, place).items():
            if key not in names:
                message = f"a {kind.__name__} has no such field; check the spelling, or {_USE_A_DICT}"
                raise _error_at((*place, key), message, unknown_field=True)
            given = _numbers_as_text(value) if key in quantities else value
            fields[key] = self.value(kind.openapi_types[names[key]], package, given, (*place, key))
        try:
            if hasattr(kind, "model_validate"):
                return kind.model_validate(fields)
            return kind(**{names[key]: value for key, value in fields.items()}, **self.settings)
        except ValueError as error:
            raise _misfit(kind, error, place) from None

    def value(self, declared: str, package: str, data: object, place: Place) -> object:
        if data is None or declared in _UNCONVERTED:
            return data
        if declared == "datetime":
            return _parse_time(_expect(str, data, place), place)
        collection = _COLLECTION.fullmatch(declared)
        if collection is None:
            return self.model(getattr(import_module(package), declared), data, place)
        if collection["item"]:
            items = enumerate(_expect(list, data, place))
            return [self.value(collection["item"], package, item, (*place, index)) for index, item in items]
        members = _expect(dict, data, place).items()
        return {key: self.value(collection["value"], package, value, (*place, key)) for key, value in members}


def _numbers_as_text(data: object) -> object:
    if isinstance(data, dict):
        return {key: _numbers_as_text(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_numbers_as_text(item) for item in data]
    return str(data) if type(data) in (int, float) else data


def _expect(kind: type, data: object, place: Place) -> Any:
    if not isinstance(data, kind):
        raise _error_at(place, f"the model needs a {kind.__name__} here, and the result has a {type(data).__name__}")
    return data


def _parse_time(text: str, place: Place) -> datetime:
    # Python 3.10 reads neither `Z` nor a fraction of any length but three or six.
    padded = re.sub(r"\.(\d+)", lambda fraction: f".{fraction[1]:0<6.6}", text)
    try:
        return datetime.fromisoformat(padded.replace("Z", "+00:00"))
    except ValueError:
        raise _error_at(place, "the model needs an RFC 3339 time here, such as 2025-01-31T12:00:00Z") from None


def _misfit(kind: Any, error: Any, place: Place) -> PatchError:
    """Finds the field in a model's complaint, and leaves out the complaint, which may quote a secret."""
    if hasattr(error, "errors"):
        field = error.errors()[0]["loc"][:1]
    else:
        field = tuple(kind.attribute_map.get(name, name) for name in re.findall(r"`(\w+)`", str(error))[:1])
    message = f"a {kind.__name__} requires this field or refuses its value; correct it, or {_USE_A_DICT}"
    return _error_at((*place, *field), message)
