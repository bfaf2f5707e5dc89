"""Text files and tables saved as text."""

import csv
import io
import re

from dispatcher.adaptation.materials import entries
from dispatcher.errors import Invalid

_QUOTED = re.compile(r'"[^"]*"')
_EXCEL_HINT = re.compile(r'"?sep=."?\n')
_ANY_SEPARATOR = re.compile(r"[,;\t|]")


def paragraphs(text: str) -> list[str]:
    lines = [line for line in entries.unwrapped(text.splitlines()) if line.strip()]
    heading = [_ANY_SEPARATOR.split(line) for line in lines[: entries.HEADING_ROWS + 1]]
    return lines[entries.heading_rows(heading) :]


def table(text: str) -> list[str]:
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    lines = _QUOTED.sub("", text).split("\n")
    # Commas come last, as they also occur inside the cells of the other kinds.
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return entries.cells(rows)
    except csv.Error:
        raise Invalid(f"line {rows.line_num}: a cell is too long; is a quotation mark left open?") from None
