"""Compute, apply and preview Kubernetes patches with no cluster."""

# Start-up time is a feature: no module that loads here imports typing, dataclasses or datetime.
from ._calls import (
    check,
    client_side_apply,
    combine,
    content_type,
    diff,
    diff3,
    dump_yaml,
    extract,
    load_yaml,
    migrate,
    overlay,
    owners,
    patch,
    patch_type,
    preview,
    server_create,
    server_patch,
    server_side_apply,
    server_update,
    validate,
)
from ._check_results import CheckReport, Finding, Outcome
from ._errors import ConflictError, PatchError
from ._native import Schema, Snapshot, __version__
from ._results import ApplyPlan, Change, Conflict, FieldError, Owner, Report, WriteWarning

__all__ = [
    "ApplyPlan",
    "Change",
    "CheckReport",
    "Conflict",
    "ConflictError",
    "FieldError",
    "Finding",
    "Outcome",
    "Owner",
    "PatchError",
    "Report",
    "Schema",
    "Snapshot",
    "WriteWarning",
    "__version__",
    "check",
    "client_side_apply",
    "combine",
    "content_type",
    "diff",
    "diff3",
    "dump_yaml",
    "extract",
    "load_yaml",
    "migrate",
    "overlay",
    "owners",
    "patch",
    "patch_type",
    "preview",
    "server_create",
    "server_patch",
    "server_side_apply",
    "server_update",
    "validate",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import testing as testing
else:

    def __getattr__(name):
        # Programs that only diff never load it.
        if name == "testing":
            return __import__("kubepatch.testing").testing
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


del TYPE_CHECKING
