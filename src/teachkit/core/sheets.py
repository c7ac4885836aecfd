"""Reading tables as spreadsheets and editors really save them."""

import codecs
import csv
import functools
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from teachkit.core.values import as_number

FORMAT = 1  # of the files that people write for teachkit; a first line "# teachkit format 1" may say so
DELIMITERS = ",;\t|"
EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # a decimal, or thousands
PREAMBLE = 30  # rows that may stand above the header


class SheetError(ValueError):
    """A file that cannot be used. The message names the file, the row and the cause."""


@dataclass(frozen=True)
class Sheet:
    name: str
    delimiter: str
    above: list[list[str]]  # the rows before the header
    header: list[str]
    rows: list[tuple[int, list[str]]]  # (the row's number in a spreadsheet, a cell for each heading)
    text_columns: frozenset[int] = frozenset()  # in which 1.1 is a name, and says nothing about decimals

    def number(self, row: int, cell: str) -> int | float | None:
        """`cell` as a number, or None. Whether 1.200 is over a thousand is told from the file's other numbers."""
        if not EITHER.fullmatch(cell):
            return _number(cell)
        if self._decimal_mark is None:
            readings = f"{_number(cell, cell[-4]):g} or {_number(cell, '')}"
            raise self.error(row, f"{cell} could be {readings}: write it with no thousands mark, or other decimals.")
        return _number(cell, self._decimal_mark)

    @functools.cached_property
    def _decimal_mark(self) -> str | None:
        numeric = (cell for _, cells in self.rows for at, cell in enumerate(cells) if at not in self.text_columns)
        plain = (cell for cell in numeric if not EITHER.fullmatch(cell))
        marks = {found[1] for cell in plain if (found := re.fullmatch(r"[-+]?\d+([.,])\d+", cell))}
        return marks.pop() if len(marks) == 1 else "." if self.delimiter == "," else None

    def error(self, row: int | None, cause: str) -> SheetError:
        return SheetError(f"{self.name}{'' if row is None else f', row {row}'}: {cause}")


def key(words: str) -> str:
    """What is left of a heading or a keyword without letter case, accents, spacing, punctuation or a (unit)."""
    words = unicodedata.normalize("NFKD", re.sub(r"(?<=\S)\s*[(\[].*[)\]]\s*$", "", words)).casefold()
    return "".join(sign for sign in words if sign.isalnum())


def read_text(path: Path, largest: int) -> str:
    """The text in `path`, in UTF-8, UTF-16 or Windows' western encoding. A file over `largest` bytes is refused."""
    if not path.is_file():
        raise SheetError(f"There is no file {str(path)!r}.")
    if path.stat().st_size > largest:
        raise SheetError(f"{path.name} is too large: the limit is {largest // 10**6} MB.")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SheetError(f"{path.name} cannot be read: {error.strerror}.") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SheetError(f"{path.name} is a workbook: save it as CSV first.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    else:
        # Line by line, because rows pasted in from another program may be in another encoding.
        text = "".join(map(_decoded, data.splitlines(keepends=True)))
    text = text.replace("\ufeff", "").rstrip("\0\x1a")
    if "\0" in text:
        raise SheetError(f"{path.name} is not a text file.")
    if (version := re.match(r'"?#\s*teachkit format (\d{1,9})', text)) and int(version[1]) > FORMAT:
        raise SheetError(f"{path.name} has format {version[1]}, and this teachkit reads format {FORMAT}: upgrade it.")
    return text


def read_sheet(path: Path, known: Callable[[str], object], expected: str, largest: int = 10**6) -> Sheet:
    """The table in `path`. Its header is the row near the top with the most headings that are `known`."""
    text = read_text(path, largest)
    best, delimiter, start = 0, ",", 0
    for candidate in DELIMITERS:
        for index, row in enumerate(_rows(path, text[:100_000], candidate, strict=False)[:PREAMBLE]):
            if (score := len({cell for cell in row if cell and not cell.startswith("# ") and known(cell)})) > best:
                best, delimiter, start = score, candidate, index
    if not best:
        raise SheetError(f"{path.name} has no header row: one near the top must name {expected}.")
    rows = _rows(path, text, delimiter, strict=True)
    header = rows[start]
    sheet = Sheet(path.name, delimiter, rows[:start], header, [])
    for number, row in enumerate(rows[start + 1 :], start=start + 2):
        filled = [cell for cell in row if cell]
        if not filled or row == header or (len(filled) == 1 and row[0].startswith(("# ", "```"))):
            continue
        if any(row[len(header) :]):
            raise sheet.error(number, f"it has more cells than the header; put text with a {delimiter!r} in quotes.")
        sheet.rows.append((number, (row + [""] * len(header))[: len(header)]))
    return sheet


def _number(cell: str, decimal_mark: str | None = None) -> int | float | None:
    if decimal_mark is None and (plain := as_number(cell)) is not None:
        return plain
    text = unicodedata.normalize("NFKC", cell).removeprefix("'").removesuffix("%").strip().replace("−", "-")
    grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", text)
    if grouped and grouped[1] != decimal_mark:
        text = text.replace(grouped[1], "")
    return as_number(text.replace(",", ".") + "e-2" * cell.endswith("%"))


def _decoded(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    try:
        for row in reader:
            if strict and any(cell.count("\n") > 1 and cell.count(delimiter) > 1 for cell in row):
                raise csv.Error("a quotation mark is never closed")
            rows.append([_tidy(cell) for cell in row])
    except csv.Error as error:
        if strict:
            raise SheetError(f"{path.name}, row {len(rows) + 1}: {error}.") from None
    return rows


def _tidy(cell: str) -> str:
    if cell.isascii() and cell.isalnum():
        return cell
    cell = " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").split())
    return (
        cell[2:-1] if len(cell) > 2 and cell.startswith('="') and cell.endswith('"') else cell
    )  # Excel's "this is text"
