"""Read a model from a .npz file, or from a CSV with a row per transition."""

import csv
import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from itertools import islice, product
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from unicodedata import normalize
from zipfile import BadZipFile, is_zipfile

import numpy as np

from rlstruct.core.errors import InputError
from rlstruct.mdp.convert import from_transitions
from rlstruct.mdp.model import FiniteMDP

COLUMNS = ("state", "action", "next_state", "probability", "reward")
ID_COLUMNS = ("idstatefrom", "idaction", "idstateto", "probability", "reward")  # here a state with no rows is terminal
TITLE_LINES = 50  # how far down the header may be


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    places: list[int]  # of COLUMNS among the names
    has_ids: bool


def read_mdp(path: str | PathLike[str]) -> FiniteMDP:
    """The model in a file, with the file's labels. A fault raises InputError, with its line or state and action.

    Parameters
    ----------
    path
        A CSV with the header state,action,next_state,probability,reward; or a .npz with P[s, a, s_next] and r[s, a].

    Returns
    -------
    FiniteMDP

    Examples
    --------
    >>> import rlstruct
    >>> import pathlib, tempfile
    >>> lines = ["state,action,next_state,probability,reward", "good,run,worn,1,10", "worn,mend,good,1,-3"]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "machine.csv")
    ...     with path.open("w") as file:
    ...         print(*lines, sep="\\n", file=file)
    ...     mdp = rlstruct.read_mdp(path)
    >>> mdp.state_labels, mdp.action_labels
    (['good', 'worn'], ['run', 'mend'])
    """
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
        shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(error))  # a label may hold a line break
        raise InputError(f"{path}: {shown}") from None


def _read_npz(path: Path) -> FiniteMDP:
    with path.open("rb") as file:
        if not is_zipfile(file):
            raise InputError("it is not an archive that numpy.savez wrote")
    with np.load(path, allow_pickle=False) as archive:
        names, rewards = set(archive), "R" if "R" in archive and "r" not in archive else "r"
        transitions = ["P"] if "P" in names else ["data", "indices", "indptr"]
        if not names >= {rewards, *transitions}:
            raise InputError(
                "it must hold r, and either P or a sparse P's data, indices and indptr; "
                f"it holds {', '.join(sorted(names)) or 'nothing'}"
            )
        r, P, *pattern = (_array(archive, name) for name in (rewards, *transitions))
        if r.ndim != 2:
            raise InputError(f"r must have the shape (states, actions), not {r.shape}")
        states, actions = (
            _labels(_array(archive, name), name) if name in names else range(size)
            for name, size in zip(("states", "actions"), r.shape, strict=True)
        )
    if pattern:
        from scipy.sparse import csr_array

        P = csr_array((P, pattern[0], pattern[1]), shape=(r.size, len(r)))
        P.check_format()
    return FiniteMDP(P, r, (states, actions), copy=False)


def _array(archive: Any, name: str) -> Any:
    try:
        return archive[name]
    except ValueError as error:
        if "pickle" not in str(error):
            raise
        dtype = "str" if name in ("states", "actions") else "int" if name.startswith("ind") else "float"
        raise InputError(
            f"'{name}' holds Python objects (dtype=object), and to load those could run code; "
            f"save it as np.array({name}, dtype={dtype})"
        ) from None


def _labels(array: Any, name: str) -> list[Any]:
    labels: list[Any] = (array if array.dtype.kind in "iu" else array.astype(str)).ravel().tolist()
    for label, count in Counter(labels).items():
        if count > 1:
            raise InputError(f"two {name} are called {label}")
    return labels


def _read_csv(file: TextIO) -> FiniteMDP:
    header = _find_header(file)
    lines, table = _read_columns(file, header)
    sources, taken, targets, *numbers = (table[place] for place in header.places)
    mark = _decimal_mark(*numbers)
    doubtful = "," if header.delimiter == "," else ",."  # commas between cells go with a decimal point
    chances, rewards = (
        _numbers(name, texts, lines, mark, doubtful) for name, texts in zip(COLUMNS[3:], numbers, strict=True)
    )
    for line, chance, text in zip(lines, chances, numbers[0], strict=True):
        if not 0 <= chance <= 1 + 1e-5:
            raise InputError(f"line {line}: the probability {text} is not between 0 and 1")

    def check_spelling(meaning: Callable[[str], object]) -> None:
        _check_spelling("state", sources + targets, lines * 2, meaning)
        _check_spelling("action", taken, lines, meaning)

    check_spelling(_without_zero_fraction)
    known = set(sources)
    if terminal := [label for label in dict.fromkeys(targets) if label not in known]:
        _check_spelling("state", sources + targets, lines * 2, _loosely)
        if not header.has_ids:
            line = lines[targets.index(terminal[0])]
            raise InputError(f"line {line}: state {terminal[0]} has no way out; to end there, let it lead to itself")
    states, actions = _numbered(sources + terminal), _numbered(taken)
    try:
        return from_transitions(
            (list(states), list(actions)),
            [states[label] for label in sources + terminal],
            [actions[label] for label in taken] + [0] * len(terminal),
            [states[label] for label in targets + terminal],
            chances + [1.0] * len(terminal),
            rewards + [0.0] * len(terminal),
        )
    except InputError:  # look for what lies behind a wrong sum
        _check_one_model(header, table, chances)
        check_spelling(_loosely)
        raise


def _find_header(file: TextIO) -> Header:
    """Read up to the header, and past it."""
    nearest: Sequence[str] = COLUMNS
    for line, text in enumerate(islice(file, TITLE_LINES), 1):
        for delimiter, wanted in product(",;\t|", (COLUMNS, ID_COLUMNS)):
            names = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            plain = list(map(_plain, names))
            if missing := [name for name in wanted if _plain(name) not in plain]:
                nearest = min(nearest, missing, key=len)
                continue
            for name in wanted:
                if plain.count(_plain(name)) > 1:
                    raise InputError(f"line {line}: two columns are called {name}")
            return Header(line, delimiter, names, [plain.index(_plain(name)) for name in wanted], wanted is ID_COLUMNS)
    lacking = f"; it lacks {', '.join(nearest)}" if len(nearest) < len(COLUMNS) else ""
    raise InputError(f"the header must be {','.join(COLUMNS)}{lacking}")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _read_columns(file: TextIO, header: Header) -> tuple[list[int], list[list[str]]]:
    """The line of each transition, and the cells under each name of the header."""
    reader, width = csv.reader(file, delimiter=header.delimiter, skipinitialspace=True), len(header.names)
    lines: list[int] = []
    table: list[list[str]] = [[] for _ in header.names]
    for row in reader:
        line, row = header.line + reader.line_num, [normalize("NFC", cell.strip()) for cell in row]
        if any(row[width:]):
            raise InputError(f"line {line}: there are more cells than the header's {width}")
        row += [""] * (width - len(row))
        cells = [row[place] for place in header.places]
        if all(cells):
            lines.append(line)
            for column, cell in zip(table, row, strict=False):
                column.append(cell)
        elif any(cells) and "".join(row) != "```":  # the end of a block that was pasted from Markdown
            raise InputError(f"line {line}: the {COLUMNS[cells.index('')]} is missing")
    if not lines:
        raise InputError("there are no transitions below the header")
    return lines, table


def _check_spelling(what: str, labels: list[str], lines: list[int], meaning: Callable[[str], object]) -> None:
    spellings: dict[object, str] = {}
    for label in dict.fromkeys(labels):
        if (other := spellings.setdefault(meaning(label), label)) != label:
            line = lines[labels.index(label)]
            raise InputError(f"line {line}: the {what} '{label}' is also written '{other}'; write it in one way")


def _without_zero_fraction(label: str) -> str:
    """A table that has been through floats writes 1 as 1.0, which would silently be a second label."""
    return whole[1] if (whole := re.fullmatch(r"(-?\d+)[.,]0+", label)) else label


def _loosely(label: str) -> Decimal | str:
    """Labels that agree in this may be meant to differ, so they are blamed only in a file with a fault."""
    if re.fullmatch(r"[+-]?\d+\.?\d*([eE][+-]?\d{1,3})?", label):
        return Decimal(label)
    return " ".join(normalize("NFKC", label).casefold().split()).rstrip(".")


def _check_one_model(header: Header, table: list[list[str]], chances: list[float]) -> None:
    """Name the column, such as idoutcome, for each of whose values the probabilities sum to 1."""
    pairs = list(zip(table[header.places[0]], table[header.places[1]], strict=True))
    for place, (name, column) in enumerate(zip(header.names, table, strict=True)):
        if place not in header.places:
            sums = defaultdict[object, float](float)
            for pair, cell, chance in zip(pairs, column, chances, strict=True):
                sums[pair, cell] += chance
            if len(sums) > len(set(pairs)) and all(abs(total - 1) < 0.01 for total in sums.values()):
                models = f"{len(set(column)):,} models"
                raise InputError(f"it holds {models}, told apart by the column '{name.strip()}'; keep the rows of one")


def _numbered(labels: list[str]) -> dict[str, int]:
    """Whole numbers go in order of size, and other labels in order of appearance. All stay text."""
    distinct = list(dict.fromkeys(labels))
    if all(re.fullmatch(r"-?\d{1,18}(\.0+)?", label) for label in distinct):
        distinct.sort(key=Decimal)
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
        if marks and not re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", text):
            return str(marks[-1])
    return ""


def _numbers(name: str, texts: list[str], lines: list[int], mark: str, doubtful: str) -> list[float]:
    """Where the decimal `mark` is not known, a number with one of the `doubtful` marks is refused."""
    numbers = []
    for line, text in zip(lines, texts, strict=True):
        if not mark and re.search(rf"\d[{doubtful}]\d", text):
            whole, fraction = re.sub("[.,]", "", text), re.sub(r"[.,](\d+)", r".\g<1>0", text)
            raise InputError(f"line {line}: the {name} '{text}' is ambiguous; write it as {whole} or as {fraction}")
        try:
            number = _number(text, mark or ".")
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
