"""Run notebooks (all, or those named) and save them as they are committed: with outputs, without widget state."""

import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from teachkit.experiments.pages import drop_widgets

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    client.execute(cwd=str(path.parent))
    notebook.metadata = METADATA
    drop_widgets(notebook)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ["TEACHKIT_NO_PROGRESS"] = "1"
    everything = [path for path in sorted(NOTEBOOKS.rglob("*.ipynb")) if ".ipynb_checkpoints" not in path.parts]
    for path in [Path(name) for name in sys.argv[1:]] or everything:
        began = time.monotonic()
        refresh(path)
        print(f"{path.name}: {time.monotonic() - began:.1f} s, {path.stat().st_size // 1000} kB")
