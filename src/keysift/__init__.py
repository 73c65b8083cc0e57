"""keysift: offline password auditing and recovery. docs/python.md describes `crack`, `audit` and the rest.

Only what this file exports is public. Every other module is internal, and may change in any release.
"""

TYPE_CHECKING = False  # type checkers take it as true, and `typing` need not be imported

__version__ = "0.1.0"

__all__ = [
    "Account",
    "AuditResult",
    "Candidate",
    "ClusterError",
    "Counts",
    "CrackResult",
    "Device",
    "DeviceError",
    "DeviceReport",
    "Done",
    "Event",
    "Extracted",
    "Found",
    "GroupCounts",
    "Identified",
    "InputError",
    "KeysiftError",
    "Notice",
    "Outcome",
    "Progress",
    "RecoverResult",
    "Removal",
    "Scheme",
    "Skipped",
    "Spelling",
    "StorageError",
    "StoredItem",
    "Summary",
    "TrainResult",
    "TrendPoint",
    "__version__",
    "audit",
    "crack",
    "devices",
    "extract",
    "identify",
    "recover",
    "remove_stored",
    "stored",
    "train",
]

if TYPE_CHECKING:
    from .errors import ClusterError, DeviceError, InputError, KeysiftError, StorageError
    from .events import DeviceReport, Done, Notice, Outcome, Skipped
    from .plugins import Scheme, Spelling
    from .public.audit_call import Account, AuditResult, Counts, GroupCounts, Summary, TrendPoint, audit
    from .public.crack_call import crack
    from .public.queries import devices, extract, identify
    from .public.recover_call import RecoverResult, recover
    from .public.results import Candidate, CrackResult, Device, Event, Extracted, Found, Identified, Progress
    from .public.stored_calls import Removal, StoredItem, remove_stored, stored
    from .public.train_call import TrainResult, train
else:
    # The first of these that has a name provides it. The lighter ones come first.
    _MODULES = (
        ".errors",
        ".plugins",
        ".public.results",
        ".public.queries",
        ".public.crack_call",
        ".public.audit_call",
        ".public.stored_calls",
        ".public.train_call",
        ".public.recover_call",
    )

    def __getattr__(name):
        import importlib

        for module in _MODULES if name in __all__ else ():
            if (value := getattr(importlib.import_module(module, __name__), name, None)) is not None:
                globals()[name] = value
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted(__all__)
