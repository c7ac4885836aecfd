"""The usual causes of a blank panel."""

import importlib.metadata
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from jupyter_core.paths import jupyter_config_path, jupyter_path

Finding = tuple[str, str]  # what was seen, and its cure if it needs one

PYTHON = f'"{sys.executable}"'
# JupyterLab's extensions that panels and figures need, with the packages that bring them.
EXTENSIONS = {
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets",
    "anywidget": "anywidget",
    "jupyterlab-plotly": "plotly",
}


def examine() -> Iterator[Finding]:
    yield f"teachkit is in the environment {sys.prefix}", ""
    yield from _server()
    yield from _kernel()
    yield from _extensions()


def _is_ours(program: str) -> bool:
    """A virtual environment's programs may be links, so it is their folders that are compared."""
    return Path(sys.prefix).resolve() in [Path(program).parent.resolve(), Path(program).parent.resolve().parent]


def _server() -> Iterator[Finding]:
    try:
        yield f"JupyterLab {importlib.metadata.version('jupyterlab')} is installed here", ""
    except importlib.metadata.PackageNotFoundError:
        yield "JupyterLab is not installed here", f"Run: {PYTHON} -m pip install jupyterlab"
    if (found := shutil.which("jupyter-lab")) and not _is_ours(found):
        yield (
            f"The command 'jupyter lab' starts another environment's server, which may lack the extensions: {found}",
            f"Start it with 'teachkit lab', or run: {PYTHON} -m jupyterlab",
        )


def _kernel() -> Iterator[Finding]:
    cure = f"Run: {PYTHON} -m ipykernel install --user --name python3"
    try:
        program = KernelSpecManager().get_kernel_spec("python3").argv[0]
    except NoSuchKernel:
        yield "There is no kernel 'python3'", cure
        return
    if program in ("python", "python3") or _is_ours(program):  # Jupyter reads a bare name as its own Python
        yield "The kernel 'python3' runs in this environment", ""
    else:
        yield f"The kernel 'python3' runs in another environment, which may lack teachkit: {program}", cure


def _extensions() -> Iterator[Finding]:
    disabled: dict[str, bool] = {}
    for folder in reversed(jupyter_config_path()):
        if (path := Path(folder) / "labconfig" / "page_config.json").is_file():
            try:
                listed = json.loads(path.read_text(encoding="utf-8-sig")).get("disabledExtensions", {})
                disabled |= listed if isinstance(listed, dict) else dict.fromkeys(listed, True)
            except (ValueError, AttributeError, TypeError):
                yield f"JupyterLab's settings in {path} cannot be read", "Mend that file, or delete it."
    for name, package in EXTENSIONS.items():
        if not any((Path(folder) / name / "package.json").is_file() for folder in jupyter_path("labextensions")):
            yield (
                f"The extension {name} is missing",
                f"Run: {PYTHON} -m pip install --force-reinstall --no-deps {package}",
            )
        elif disabled.get(name):
            yield f"The extension {name} is switched off", f"Run: {PYTHON} -m jupyter labextension enable {name}"
        else:
            yield f"The extension {name} is installed", ""
