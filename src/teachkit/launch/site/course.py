"""A folder of notebooks and their files, and what they import."""

import ast
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from teachkit.launch.site.destination import RECORD

MOST_FILES, MOST_BYTES = 5000, 10**9
TIMED = re.compile(r"\A\s*%%(time|timeit|capture)\b.*")  # magics whose cells are Python
JOURNAL = re.compile(r"journal.*\.(jsonl|new)")  # with the copies that a room or a sync client puts beside it
# By its text, so that a backup, a file with a slip in it and a trial in a notebook are found too.
HOMEWORK = re.compile(rb"Homework\(|import Homework|teachkit import homework")
INSTALLS = re.compile(r"^\s*%pip\s+install\s|\b(?:piplite|micropip)\.install\(", re.M)


@dataclass
class Course:
    """Names are paths inside `folder`, with forward slashes."""

    folder: Path
    notebooks: dict[str, Any] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # all but the notebooks
    imports: dict[str, set[str]] = field(default_factory=dict)  # of each notebook and .py file
    problems: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def installs(self, name: str) -> bool:
        """Whether this notebook installs packages by itself."""
        cells = self.notebooks[name].cells if name in self.notebooks else ()
        return any(cell.cell_type == "code" and INSTALLS.search(cell.source) for cell in cells)


def read_course(folder: Path, *, with_journals: bool = False) -> Course:
    course = Course(folder)
    for path in _published(course, with_journals):
        name = path.relative_to(folder).as_posix()
        if _is_a_homeworks_own(path):
            course.left_out.append(f"{name} is left out, since a homework's own file holds its answers.")
        elif path.suffix == ".ipynb":
            _add_notebook(course, name)
        else:
            course.files.append(name)
            if path.suffix == ".py":
                course.imports[name] = _imports_of(course, name, path.read_bytes())
    if not course.notebooks:
        raise ValueError(" ".join([f"{folder} has no notebook to publish.", *course.left_out, *course.problems]))
    for name, modules in course.imports.items():
        tops = {module.split(".")[0] for module in modules} - sys.stdlib_module_names
        course.imports[name] = tops - _own_modules(course)
    return course


def _is_a_homeworks_own(path: Path) -> bool:
    code = path.read_bytes() if ".py" in path.name or ".ipynb" in path.name else b""
    return b"teachkit" in code and bool(HOMEWORK.search(code))


def _own_modules(course: Course) -> set[str]:
    return {part.removesuffix(".py") for name in course.files if name.endswith(".py") for part in name.split("/")}


def _published(course: Course, with_journals: bool) -> list[Path]:
    found, size = [], 0
    for place, folders, names in os.walk(course.folder):
        here = Path(place)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        inside = here.relative_to(course.folder).as_posix()
        if inside != "." and {RECORD, "pyvenv.cfg"} & set(names):  # a site, or an environment
            folders.clear()
            continue
        if "gradebook.csv" in names:
            course.left_out.append(f"{inside}/ is left out, since it holds a gradebook.")
            folders.clear()
            continue
        for name in (name for name in folders if (here / name).is_symlink()):
            course.left_out.append(f"{Path(inside, name).as_posix()} is left out, since it is a link to a folder.")
        for path in (here / name for name in sorted(names) if not name.startswith(".")):
            name = path.relative_to(course.folder).as_posix()
            if JOURNAL.fullmatch(path.name) and not with_journals:
                course.left_out.append(f"{name} is left out, since a class's journal holds its names.")
            elif not path.is_file():
                course.problems.append(f"{name} is left out: it is no file, or a link that leads nowhere.")
            else:
                found.append(path)
                size += path.stat().st_size
        if len(found) > MOST_FILES or size > MOST_BYTES:
            raise ValueError(f"{course.folder} has over {MOST_FILES:,} files or 1 GB: name a folder of lessons alone.")
    return found


def _add_notebook(course: Course, name: str) -> None:
    try:
        text = (course.folder / name).read_text(encoding="utf-8-sig")
        json.loads(text)  # whose error says where
        with warnings.catch_warnings(action="ignore"):  # of cells without ids, which Jupyter mends
            notebook = nbformat.reads(text, 4)
            nbformat.validate(notebook, relax_add_props=True)
    except Exception as error:  # nbformat raises whatever a damaged file leads to
        why = (str(error).splitlines() or [type(error).__name__])[0][:150]
        course.problems.append(f"{name} is left out: it cannot be read as a notebook ({why}).")
        return
    course.notebooks[name], course.imports[name] = notebook, set()
    language = str(notebook.metadata.get("kernelspec", {}).get("language", "python"))
    if language.lower() != "python":
        course.problems.append(f"{name} is in {language}, and the site runs only Python.")
        return
    for number, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type == "code" and "raises-exception" not in cell.metadata.get("tags", ()):
            source = TIMED.sub("", cell.source)
            code = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
            course.imports[name] |= _imports_of(course, f"{name}, cell {number},", code)


def _imports_of(course: Course, where: str, code: str | bytes) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return set(_imports(ast.parse(code)))
    except (SyntaxError, ValueError) as error:
        why = f"{error.msg} in line {error.lineno}" if isinstance(error, SyntaxError) else error
        course.problems.append(f"{where} is not valid Python: {why}.")
        return set()


def _imports(node: ast.AST) -> Iterator[str]:
    """All but those that the code can do without."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module or ""
    elif not (isinstance(node, ast.Try) and any(map(_catches_import, node.handlers))):
        for child in ast.iter_child_nodes(node):
            yield from _imports(child)


def _catches_import(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or bool(re.search("ImportError|ModuleNotFound|Exception", ast.unparse(handler.type)))
