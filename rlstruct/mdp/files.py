"""Read a model from a .npz file, or from a CSV with a row per transition."""

import csv
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TextIO
from unicodedata import normalize
from zipfile import BadZipFile, is_zipfile

import numpy as np

from rlstruct.core.errors import InputError
from rlstruct.mdp.convert import from_transitions
from rlstruct.mdp.model import FiniteMDP

COLUMNS = ("state", "action", "next_state", "probability", "reward")
HEADERS = (COLUMNS, ("idstatefrom", "idaction", "idstateto", "probability", "reward"))
TITLE_LINES = 50  # how far down the header may be


def read_mdp(path: str | PathLike[str]) -> FiniteMDP:
    """The model in a file, with the file's labels. A fault raises InputError, with its line or state and action."""
    path = Path(path)
    try:
        if path.suffix.lower() == ".npz":
            return _read_npz(path)
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".npy"):
            raise InputError("save it as CSV or .npz first")
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _read_csv(file)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f'{path}: it is not UTF-8 text; save it as "CSV UTF-8"') from None
    except (ValueError, csv.Error, BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: {error}") from None


def _read_npz(path: Path) -> FiniteMDP:
    with path.open("rb") as file:
        if not is_zipfile(file):
            raise InputError("it is not an archive that numpy.savez wrote")
    with np.load(path, allow_pickle=False) as arrays:
        names, rewards = set(arrays), "R" if "R" in arrays and "r" not in arrays else "r"
        if rewards not in names or not ("P" in names or names >= {"data", "indices", "indptr"}):
            raise InputError(
                "it must hold r, and either P or a sparse P's data, indices and indptr; "
                f"it holds {', '.join(sorted(names)) or 'nothing'}"
            )
        r = arrays[rewards]
        if r.ndim != 2:
            raise InputError(f"r must have the shape (states, actions), not {r.shape}")
        if "P" in names:
            P = arrays["P"]
        else:
            from scipy.sparse import csr_array

            P = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=(r.size, len(r)))
            P.check_format()
        states, actions = (
            arrays[name].astype(arrays[name].dtype if arrays[name].dtype.kind in "iu" else str).ravel().tolist()
            if name in names
            else range(size)
            for name, size in zip(("states", "actions"), r.shape, strict=True)
        )
        return FiniteMDP(P, r, (states, actions))


def _read_csv(file: TextIO) -> FiniteMDP:
    lines: list[int] = []
    cells: list[list[str]] = [[] for _ in COLUMNS]
    for line, row in _transitions(file):
        lines.append(line)
        for column, cell in zip(cells, row, strict=True):
            column.append(cell)
    if not lines:
        raise InputError("there are no transitions below the header")
    sources, taken, targets, *numbers = cells
    states, actions = _numbered(sources), _numbered(taken)
    for line, target in zip(lines, targets, strict=True):
        if target not in states:
            raise InputError(f"line {line}: state {target} has no way out; to end there, let it lead to itself")
    mark = _decimal_mark(*numbers)
    chances, rewards = (_numbers(name, texts, lines, mark) for name, texts in zip(COLUMNS[3:], numbers, strict=True))
    for line, chance, text in zip(lines, chances, numbers[0], strict=True):
        if not 0 <= chance <= 1 + 1e-5:
            raise InputError(f"line {line}: the probability {text} is not between 0 and 1")
    return from_transitions(
        (list(states), list(actions)),
        [states[label] for label in sources],
        [actions[label] for label in taken],
        [states[label] for label in targets],
        chances,
        rewards,
    )


def _transitions(file: TextIO) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number, and its cells in the order of COLUMNS."""
    above, delimiter, header, places = _find_header(file)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        line, row = above + reader.line_num, [normalize("NFC", cell.strip()) for cell in row]
        if any(row[len(header) :]):
            raise InputError(f"line {line}: there are more cells than the header's {len(header)}")
        row += [""] * (len(header) - len(row))
        cells = [row[place] for place in places]
        if all(cells):
            yield line, cells
        elif any(cells):
            raise InputError(f"line {line}: the {COLUMNS[cells.index('')]} is missing")


def _find_header(file: TextIO) -> tuple[int, str, list[str], list[int]]:
    """Read up to the header: its line number, the delimiter that splits it, its names, and where COLUMNS are."""
    nearest: Sequence[str] = COLUMNS
    for line, text in enumerate(islice(file, TITLE_LINES), 1):
        for delimiter in ",;\t|":
            header = [_plain(cell) for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
            for names in HEADERS:
                if missing := [name for name in names if _plain(name) not in header]:
                    nearest = min(nearest, missing, key=len)
                    continue
                for name in names:
                    if header.count(_plain(name)) > 1:
                        raise InputError(f"line {line}: two columns are called {name}")
                return line, delimiter, header, [header.index(_plain(name)) for name in names]
    lacking = f"; it lacks {', '.join(nearest)}" if len(nearest) < len(COLUMNS) else ""
    raise InputError(f"the header must be {','.join(COLUMNS)}{lacking}")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _numbered(labels: list[str]) -> dict[str, int]:
    """Whole numbers go in order of size, and other labels in order of appearance. All stay text."""
    distinct = list(dict.fromkeys(labels))
    if all(re.fullmatch(r"-?\d{1,18}", label) for label in distinct):
        distinct.sort(key=int)
    return {label: number for number, label in enumerate(distinct)}


def _decimal_mark(chances: list[str], rewards: list[str]) -> str:
    """The file's decimal mark, from the first number that leaves no doubt; "" if none does, as with 1,234."""
    for text in chances:
        if marks := re.findall("[.,]", text):
            return str(marks[-1])
    for text in rewards:
        marks = re.findall("[.,]", text)
        if len(marks) > 1 and len(set(marks)) == 1:
            return "." if marks[0] == "," else ","
        if marks and not re.fullmatch(r"\W?[1-9]\d{0,2}[.,]\d{3}", text):
            return str(marks[-1])
    return ""


def _numbers(name: str, texts: list[str], lines: list[int], mark: str) -> list[float]:
    numbers = []
    for line, text in zip(lines, texts, strict=True):
        try:
            number = _number(text, mark or ".") if mark or "," not in text else math.nan
        except (ValueError, ZeroDivisionError):
            number = math.nan
        if not math.isfinite(number):
            decimal = f"; write it like 1234{mark or '.'}5" if re.search(r"\d[.,]\d", text) else ""
            raise InputError(f"line {line}: the {name} '{text}' cannot be read as a finite number{decimal}")
        numbers.append(number)
    return numbers


def _number(text: str, mark: str) -> float:
    """As a spreadsheet shows it: 0.25, 25%, 1/4, 1,250.5 or (3) for -3; or with the two marks swapped."""
    if mark == "." and "_" not in text:
        try:
            return float(text)
        except ValueError:
            pass
    if text.endswith("%"):
        return _number(text[:-1].rstrip(), mark) / 100
    if text.startswith("(") and text.endswith(")"):
        return -_number(text[1:-1], mark)
    if text.count("/") == 1:
        above, below = text.split("/")
        return int(above) / int(below)
    if not _written_with(mark).fullmatch(text := text.replace("−", "-")):
        raise ValueError(text)
    return float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))


@cache
def _written_with(mark: str) -> re.Pattern[str]:
    group = "[.\\s'’]" if mark == "," else "[,\\s'’]"
    return re.compile(rf"[+-]?([1-9]\d{{0,2}}({group}\d{{3}})+|\d*)([{mark}]\d*)?([eE][+-]?\d+)?")
