"""Pack the reader's models for a worker, with a fingerprint that changes when their code does."""

import inspect
import sys
import types
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cloudpickle
from joblib.hashing import NumpyHasher

from outofsample.errors import InputError
from outofsample.evaluation.outside_data import is_installed


@dataclass(frozen=True)
class Parcel:
    content: bytes
    fingerprint: str

    @classmethod
    def of(cls, entrants: object) -> "Parcel":
        """Send the reader's own modules by value: a worker may lack them, or hold an old copy."""
        hasher = _CodeHasher()
        try:
            fingerprint = hasher.hash(entrants)
        except Exception:  # what cannot be recognised again is never taken from the cache
            fingerprint = uuid.uuid4().hex
        with ExitStack() as registered:
            for name in hasher.own_modules - cloudpickle.list_registry_pickle_by_value():
                if module := sys.modules.get(name):
                    cloudpickle.register_pickle_by_value(module)
                    registered.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                return cls(cloudpickle.dumps(entrants), fingerprint)
            except Exception as error:
                raise InputError(
                    f"A model or rule cannot be sent to the workers: {error}. Open files and "
                    "connections inside its methods, and do not keep them."
                ) from None

    def opened(self) -> Any:
        return cloudpickle.loads(self.content)


class _Described:
    """Stands for code in a hash."""


class _CodeHasher(NumpyHasher):  # type: ignore[misc]
    """Hash installed code by name and version, and the reader's own by what it says.

    joblib alone hashes a class by its name, and so would miss an edit to one of its methods.
    """

    def __init__(self) -> None:
        super().__init__()
        self.own_modules: set[str] = set()

    def reducer_override(self, thing: Any) -> Any:
        # Parts go in as state, which is read last, so code may refer to itself.
        parts = None if thing is _Described else self._parts(thing)
        return NotImplemented if parts is None else (_Described, (), parts)

    def _parts(self, thing: Any) -> list[Any] | None:
        if isinstance(thing, types.CodeType):
            # joblib puts a set in order, but not a frozen one.
            constants = [set(c) if isinstance(c, frozenset) else c for c in thing.co_consts]
            return [thing.co_code, constants, thing.co_names, thing.co_varnames]
        if isinstance(thing, staticmethod | classmethod):
            return [thing.__func__]
        if isinstance(thing, property | cached_property):
            return [thing.fget, thing.fset] if isinstance(thing, property) else [thing.func]
        if hasattr(type(thing), "cache_info"):  # a function under functools.cache
            return [thing.__wrapped__]
        if not isinstance(thing, type | types.FunctionType | types.ModuleType):
            return None
        module = thing.__name__ if inspect.ismodule(thing) else str(thing.__module__)
        name = getattr(thing, "__qualname__", "")
        if not is_installed(module):
            self.own_modules.add(module)
        elif "<" not in name:  # a closure or lambda is not known by its name
            package = sys.modules.get(module.partition(".")[0])
            return [module, name, str(getattr(package, "__version__", ""))]
        return _function_parts(thing) if inspect.isfunction(thing) else [name, *_members(thing)]


def _function_parts(function: types.FunctionType) -> list[Any]:
    known = function.__globals__
    used = {name: known[name] for name in _names_in(function.__code__) if name in known}
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, enclosed, used]


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, types.CodeType))
    return set(code.co_names).union(*inner)


def _members(owner: Any) -> list[Any]:
    members = {
        name: value
        for name, value in vars(owner).items()
        if inspect.isfunction(value) or not name.startswith(("__", "_abc_"))
    }
    return [list(getattr(owner, "__bases__", ())), members]
