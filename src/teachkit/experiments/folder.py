"""A sweep's folder: what the sweep is, and its results so far. docs/experiments.md gives the format."""

import dataclasses
import json
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from teachkit.core.record import pack
from teachkit.core.values import quoted
from teachkit.experiments.plan import Chunk, Plan

FORMAT = 1


class SweepFolder:
    """Opens or begins the sweep in `path`. `seed` is the stored one, unless the folder is new."""

    def __init__(self, path: Path, model: str, plan: Plan, seed: int, seed_given: bool) -> None:
        self._runs, about = path / "runs.jsonl", path / "sweep.json"
        wanted = json.loads(_json({"format": FORMAT, "model": model, "seed": seed, **dataclasses.asdict(plan)}))
        if not about.exists():
            if self._runs.exists():
                raise ValueError(f"{path} has results but no {about.name} to say what they are: use another folder.")
            path.mkdir(parents=True, exist_ok=True)
            about.with_suffix(".part").write_text(json.dumps(wanted, indent=1) + "\n", encoding="utf-8")
            about.with_suffix(".part").replace(about)
        try:
            stored = json.loads(about.read_text(encoding="utf-8-sig"))
            version, self.seed, stored["grid"] = stored["format"], int(stored["seed"]), dict(stored["grid"])
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(f"{about} is not the description of a sweep ({error}): use another folder.") from None
        if version != FORMAT:
            raise ValueError(f"{about} has format {version}, and this teachkit reads format {FORMAT}: upgrade it.")
        if not seed_given:
            wanted["seed"] = self.seed
        for name, then, now in _comparisons(stored, wanted):
            if then != now:
                raise ValueError(
                    f"{path} holds another sweep, whose {name} is {quoted(then)} and not {quoted(now)}: "
                    "use another folder."
                )

    def load(self) -> list[Chunk]:
        """The stored chunks, in order. A line that a crash has torn only means playing its runs again."""
        chunks: list[Chunk] = []
        with self._runs.open("a+b") as file:
            file.seek(0)
            line = b"\n"
            for line in file:
                try:
                    entry = json.loads(line, object_hook=_restored)
                    parts = [{name: pack(values) for name, values in part.items()} for part in entry["parts"]]
                    chunks.append(Chunk(int(entry["start"]), int(entry["stop"]), parts, {}))
                except (ValueError, LookupError, TypeError, AttributeError):
                    continue
            if not line.endswith(b"\n"):
                file.write(b"\n")
        kept: list[Chunk] = []
        for chunk in sorted(chunks, key=lambda each: each.start):
            if not kept or chunk.start >= kept[-1].stop:  # two sweeps at once may have stored a run twice
                kept.append(chunk)
        return kept

    def save(self, chunk: Chunk) -> None:
        """A chunk with a failed run is left out, so that it is tried again once the model is mended."""
        if not chunk.failures:
            with self._runs.open("a", encoding="utf-8") as file:
                file.write(_json({"start": chunk.start, "stop": chunk.stop, "parts": chunk.parts}) + "\n")


def _comparisons(stored: dict[str, Any], wanted: dict[str, Any]) -> list[tuple[str, Any, Any]]:
    """A parameter that the model has gained since is no difference, as long as it is not swept."""
    pairs = [(name, stored.get(name), value) for name, value in wanted.items() if name != "grid"]
    pairs += [(name, values, wanted["grid"].get(name)) for name, values in stored["grid"].items()]
    swept = [[name for name, values in each["grid"].items() if len(values) > 1] for each in (stored, wanted)]
    return [*pairs, ("order of parameters", swept[0], swept[1])]


def _json(value: object) -> str:
    def plain(other: Any) -> Any:
        if isinstance(other, np.ndarray | np.generic):
            return other.tolist()
        return {"$datetime": other.isoformat()} if isinstance(other, datetime) else str(other)

    return json.dumps(value, default=plain, separators=(",", ":"))


def _restored(entry: dict[str, Any]) -> Any:
    return datetime.fromisoformat(entry["$datetime"]) if "$datetime" in entry else entry
