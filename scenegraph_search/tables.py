"""CSV as spreadsheets save it and as people type it."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from .errors import FileError
from .files import StrPath, read_text

MAX_BYTES = 256 * 2**20
MAX_TITLE_ROWS = 50
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # what a spreadsheet would run, behind any quotes that guard it


def read_rows(
    path: StrPath, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line and its cells by column name.

    The header is the first row that names all `required` columns, in any letter case and with any usual
    separator. Titles above it, repeats of it, empty rows and other columns are passed over.
    """
    text = read_text(path, MAX_BYTES)
    reader = csv.reader([])
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
            headers = ([_column(cell) for cell in row] for row in islice(reader, MAX_TITLE_ROWS))
            if header := next((names for names in headers if set(required) <= set(names)), None):
                break
        else:
            raise FileError.at(path, 1, f"No header row names the columns {', '.join(required)}.")
        wanted = [*required, *optional]
        if twice := [name for name in wanted if header.count(name) > 1]:
            raise FileError.at(path, reader.line_num, f"Two columns are named {twice[0]!r}.")
        columns = [(name, header.index(name) if name in header else len(header)) for name in wanted]
        for row in reader:
            cells = [cell.strip() for cell in row]
            if not any(cells) or (_column(cells[0]) == header[0] and list(map(_column, cells)) == header):
                continue
            if any(cells[len(header) :]):
                message = f"More cells than columns. Put a cell that holds {delimiter!r} in double quotes."
                raise FileError.at(path, reader.line_num, message)
            if any("\n" in cells[i] for _, i in columns if i < len(cells)):
                raise FileError.at(path, reader.line_num, "A cell runs over several lines. Is a quote left open?")
            yield reader.line_num, {name: _unguard(cells[i]) if i < len(cells) else "" for name, i in columns}
    except csv.Error as error:
        raise FileError.at(path, reader.line_num, f"Not readable as CSV: {error}.") from None


def number(text: str) -> float:
    """A finite number, with a decimal point or comma, or a percentage. Raises ValueError.

    >>> number("0,25"), number("25 %")
    (0.25, 0.25)
    """
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-").removesuffix("%"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text!r} is not a number.")
    return value / 100 if text.endswith("%") else value


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """CSV in which text that looks like a formula stays text. `read_rows` takes the guard off again."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_guard(row.get(column, "")) for column in columns] for row in rows)
    return out.getvalue()


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
