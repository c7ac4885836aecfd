"""Turning the source of a class into a cell that defines a subclass with the same body."""

import ast
import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from types import ModuleType
from typing import Any

Edit = tuple[int, int, str]  # from this byte, up to that one, put this

FOR_TOOLS = re.compile(r"  # (type: ignore|noqa|fmt:).*")


class ClassText:
    """The statement that defines the class `name` on line number `line`. LookupError if there is none."""

    def __init__(self, lines: list[str], line: int, name: str) -> None:
        self.text = "".join(lines).encode()
        self.starts = [0, *itertools.accumulate(map(len, self.text.splitlines(keepends=True)))]
        self.tree = ast.parse(self.text.decode())
        self.node = [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, ast.ClassDef) and node.name == name and node.lineno <= line <= (node.end_lineno or 0)
        ][-1]

    def body(self, without: Collection[str]) -> str:
        """The class's body, indented once, with no annotations and no assignments to the names `without`."""
        edits: list[Edit] = []
        last = max([self.start(self.node), *map(self.end, self.node.bases), *map(self.end, self.node.keywords)])
        begin = done = self.text.index(b":", last) + 1
        for statement in self.node.body:
            if others := _other_assignments(statement, without):
                edits.append((self.start(statement), self.end(statement), others))
            elif _assigned(statement) & set(without) or (isinstance(statement, ast.AnnAssign) and not statement.value):
                edits.append((done, self.line_end(statement), ""))  # with the comments above it
            else:
                edits.extend(self.plainer(statement))
            done = self.line_end(statement)
        text = self.text[:done]
        for start, end, instead in sorted(edits, reverse=True):
            text = text[:start] + instead.encode() + text[end:]
        body = FOR_TOOLS.sub("", text[begin:].decode())
        same_line, _, rest = body.partition("\n")
        if same_line.strip() and not same_line.strip().startswith("#"):
            return f"    {body.strip()}"
        return _indented_once(rest, self.node.body[0].col_offset).strip("\n") or "    pass"

    def plainer(self, node: ast.AST) -> Iterator[Edit]:
        """The edits that take out annotations, and keep `super()` pointing past this class."""
        match node:
            case ast.ClassDef():  # a dataclass needs its annotations
                return
            case ast.arg(annotation=ast.expr()):
                yield self.text.index(b":", self.start(node)), self.end(node), ""
                if equals := re.compile(rb" = ").match(self.text, self.end(node)):
                    yield *equals.span(), "="
                return
            case ast.FunctionDef(returns=ast.expr() as returns):
                arrow = self.text.rindex(b"->", 0, self.start(returns))
                yield len(self.text[:arrow].rstrip()), self.text.index(b":", self.end(returns)), ""
            case ast.AnnAssign(value=None):
                yield self.start(node), self.end(node), "pass"
            case ast.AnnAssign():
                yield self.end(node.target), self.text.index(b"=", self.end(node.annotation)), " "
        if isinstance(node, ast.FunctionDef) and node in self.node.body and node.args.args:
            for call in ast.walk(node):
                if isinstance(call, ast.Call) and ast.unparse(call) == "super()":
                    yield self.start(call), self.end(call), f"super({self.node.name}, {node.args.args[0].arg})"
        for child in ast.iter_child_nodes(node):
            yield from self.plainer(child)

    def imported_from(self) -> dict[str, tuple[str, str]]:
        """For each name that a `from` statement brings in, the module and the name that it has there."""
        return {
            alias.asname or alias.name: (node.module, alias.name)
            for node in self.tree.body
            if isinstance(node, ast.ImportFrom) and node.module and not node.level
            for alias in node.names
        }

    def start(self, node: ast.stmt | ast.expr | ast.arg) -> int:
        return self.starts[node.lineno - 1] + node.col_offset

    def end(self, node: ast.stmt | ast.expr | ast.arg | ast.keyword) -> int:
        return self.starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)

    def line_end(self, node: ast.stmt) -> int:
        return len(self.text[: self.starts[node.end_lineno or 0]].rstrip(b"\r\n"))


def imports(values: Mapping[str, Any], homes: Mapping[str, tuple[str, str]]) -> str:
    """Statements that bring in `values`, in the usual order. `homes` has a module and a name to look under for each.

    What cannot be imported is left out: it was defined in the notebook, where the cell will find it.
    """
    whole, parts = set(), defaultdict(list)
    for name, value in values.items():
        module, known_as = homes[name]
        if isinstance(value, ModuleType):
            whole.add((value.__name__, _as(value.__name__, name)))
        elif module != "__main__" and getattr(sys.modules.get(module), known_as, imports) is value:
            parts[_public_home(module, known_as, value)].append(_as(known_as, name))
    lines = [(module, f"import {words}") for module, words in sorted(whole)]
    for module, names in sorted(parts.items()):
        names.sort(key=lambda name: (not name.isupper(), not name[0].isupper(), name.lower()))
        lines.append((module, f"from {module} import {', '.join(names)}"))
    sections = defaultdict(list)
    for module, line in lines:
        package = module.partition(".")[0]
        sections[package not in sys.stdlib_module_names, package == "teachkit"].append(line)
    return "\n\n".join("\n".join(sections[key]) for key in sorted(sections))


def _public_home(module: str, name: str, value: object) -> str:
    """The outermost package around `module` that exports `value`."""
    for package in itertools.accumulate(module.split("."), "{}.{}".format):
        found = sys.modules.get(package)
        if name in getattr(found, "__all__", ()) and getattr(found, name) is value:
            return package
    return module


def _as(name: str, alias: str) -> str:
    return name if name == alias else f"{name} as {alias}"


def _assigned(statement: ast.stmt) -> set[str]:
    targets = [statement.target] if isinstance(statement, ast.AnnAssign) else getattr(statement, "targets", [])
    names = [node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _other_assignments(statement: ast.stmt, without: Collection[str]) -> str:
    """What is left of `a, b = 1, 2`, if only some of its names must go."""
    match statement:
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
            pairs = zip(map(ast.unparse, names), map(ast.unparse, values), strict=True)
            kept = {name: value for name, value in pairs if name not in without}
            if 0 < len(kept) < len(names):
                return f"{', '.join(kept)} = {', '.join(kept.values())}"
    return ""


def _indented_once(body: str, indent: int) -> str:
    """The body of a class that stood inside a function or an `if`, moved to the left."""
    return re.sub(rf"(?m)^ {{{indent}}}", "    ", body) if indent > 4 else body
