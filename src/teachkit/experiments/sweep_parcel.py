"""Sending a model to other processes as it is now in this one, and not as they would import it."""

import contextlib
import functools
import io
import linecache
import marshal
import pickle
import secrets
import sys
import weakref
from types import CodeType
from typing import Any

import cloudpickle

from teachkit.core.silent_mistakes import ELSEWHERE
from teachkit.experiments.own_code import OwnCode, is_own_module
from teachkit.experiments.sweep_runs import Report, RunPlayer

# Opened in the process that packed it, a parcel would give the user's class copies of its methods and their globals.
_PACKED_HERE: weakref.WeakValueDictionary[str, RunPlayer] = weakref.WeakValueDictionary()


class Parcel:
    """A TypeError if the player's model cannot be sent."""

    def __init__(self, player: RunPlayer, code: OwnCode) -> None:
        name = player.kind.__name__
        if code.replaced:
            raise TypeError(f"{name} cannot be sent to workers, since {code.replaced[0]} was replaced: use a subclass.")
        contents = (player.kind, player.plan, player.timeout), code.constants
        try:
            try:
                self._contents = _pickled(contents, by_value=code.modules)
            except Exception:  # a module with a lock or an open file in it, say: workers must import that
                self._contents = _pickled(contents, by_value=set())
        except Exception as error:
            raise TypeError(f"{name} cannot be sent to workers, because of something it refers to: {error}") from None
        self._label = secrets.token_hex()
        _PACKED_HERE[self._label] = player

    def open(self) -> RunPlayer:
        if player := _PACKED_HERE.get(self._label):
            return RunPlayer(player.kind, player.plan, player.timeout)
        arguments, constants = pickle.loads(self._contents)
        for (owner, name), value in constants.items():
            setattr(owner, name, value)
        return RunPlayer(*arguments)

    def play(self, start: int, seeds: list[int]) -> Report | bytes:
        """An executor's task. Its own way of pickling may not know the classes of what the model reports."""
        player = self.open()
        player.play(start, seeds)
        report = player.report()
        # Dask's own threads draw from `random`. That warning is about the model only if it names one of its lines.
        report.warned = [each for each in report.warned if each[0] != ELSEWHERE.format(player.kind.__name__)]
        return report if self._label in _PACKED_HERE else bytes(cloudpickle.dumps(report))


def _pickled(contents: object, by_value: set[str]) -> bytes:
    names = (by_value & sys.modules.keys()) - {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    with contextlib.ExitStack() as undo, io.BytesIO() as file:
        for module in (sys.modules[name] for name in names):
            cloudpickle.register_pickle_by_value(module)
            undo.callback(cloudpickle.unregister_pickle_by_value, module)
        _Pickler(file).dump(contents)
        return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle drops its file's name, and a failure must name its line
            return _code, (marshal.dumps(value), linecache.getlines(value.co_filename))
        # A user's cached function would go by its name alone, which no worker can look up in a notebook.
        if type(value) is type(functools.cache(len)) and is_own_module(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _code(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = (0, None, lines, code.co_filename)
    return code


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)
