"""A run's folder: its name, its manifest, and the files in it, each written whole or not at all."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlstruct.analysis.spec import Claim, matches
from rlstruct.analysis.verdicts import HEADINGS, Verdict
from rlstruct.core.errors import InputError, RunError
from rlstruct.core.validation import Record, checked
from rlstruct.figures.spec import Figure, Look
from rlstruct.sweep.experiment import Experiment
from rlstruct.sweep.store import FORMAT

if TYPE_CHECKING:
    import pandas as pd


class Manifest(Record):
    format: int = FORMAT
    experiment: str
    command: str
    overrides: list[str]
    config: Experiment
    swept: list[str]  # the sweep's keys that overrides changed
    keys: list[str]  # the columns that tell the sweep's points apart
    presets: dict[str, dict[str, Any]]
    looks: dict[str, Look]
    left_out: dict[str, str]  # components that are not installed, and a note on each
    notes: list[str]
    failures: list[str]
    versions: dict[str, str | None]
    commit: str | None = None
    stamp: str = ""  # of a finished run: a hash of all that the folder's content depends on
    checksums: dict[str, str] = {}
    files: list[str] = []  # the figures

    def judge(self, table: "pd.DataFrame") -> list[Verdict]:
        from rlstruct.analysis.claims import judge

        def excused(claim: Claim) -> bool:
            named = [where.get(kind) for where in (claim.where, claim.versus or {}) for kind in ("env", "algo")]
            absent = any(matches(name, wanted) for name in self.left_out for wanted in named)
            return absent or (bool(self.swept) and not self.failures)

        return [
            verdict
            for name, claim in self.config.claims.items()
            for verdict in judge(name, claim, table, excused(claim))
        ]


def folder_name(experiment: str, overrides: tuple[str, ...]) -> str:
    """Other overrides, another folder. The hash tells apart what the readable part does not."""
    if not overrides:
        return experiment
    readable = re.sub(r"[^A-Za-z0-9.]+", "_", " ".join(overrides))[:48].strip("_.")
    return f"{experiment}-{readable}-{hashlib.sha256(json.dumps(overrides).encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def manifest(self) -> Manifest:
        file = self.path / "manifest.json"
        try:
            saved = json.loads(file.read_bytes())
            later = saved["format"] > FORMAT
        except FileNotFoundError:
            raise InputError(f"{self.path} is not a run's folder: it has no manifest.json") from None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(f"{file} is damaged ({error}); run the experiment again") from None
        if later:
            raise InputError(f"{file} has format {saved['format']}, from a later rlstruct; upgrade to read it")
        return checked(Manifest, saved, f"{file}: ")

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        from rlstruct.figures.tables import unguard_text

        file = self.path / "results.csv"
        try:
            table = pd.read_csv(file, keep_default_na=False, na_values=[""], low_memory=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {file} ({error}); run the experiment again") from None
        if "seed" not in table:
            raise InputError(
                f"{file} has no 'seed' column, so it is not as rlstruct wrote it; run the experiment again"
            )
        return unguard_text(table)

    def verdicts(self) -> list[Verdict]:
        return [Verdict(**saved) for saved in json.loads((self.path / "claims.json").read_bytes())]

    def judged_again(self) -> list[Verdict]:
        manifest = self.manifest()
        return manifest.judge(self.table()) if manifest.config.claims else []

    def checksums(self) -> dict[str, str]:
        found = {}
        for name in ("results.csv", "claims.json"):
            with (self.path / name).open("rb") as file:
                found[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return found

    def is_current(self, stamp: str) -> bool:
        """Whether a run with this stamp finished here, and its files are as it left them."""
        try:
            manifest = self.manifest()
            sound = manifest.checksums == self.checksums() and all((self.path / n).is_file() for n in manifest.files)
        except (InputError, OSError):
            return False
        return sound and manifest.stamp == stamp and not manifest.failures

    def write(self, name: str, content: bytes | str) -> Path:
        with self._replacing(name) as file:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path / name

    def write_manifest(self, manifest: Manifest) -> None:
        self.write("manifest.json", manifest.model_dump_json(indent=1))

    def write_table(self, name: str, table: "pd.DataFrame") -> Path:
        from rlstruct.figures.tables import guard_text

        with self._replacing(name) as file:
            guard_text(table).to_csv(file, index=False)
        return self.path / name

    def write_verdicts(self, verdicts: list[Verdict]) -> None:
        import pandas as pd

        from rlstruct.figures.tables import latex_table

        self.write("claims.json", json.dumps([asdict(verdict) for verdict in verdicts], indent=1))
        if verdicts:
            rows = [{**asdict(v), "low": v.interval[0], "high": v.interval[1]} for v in verdicts]
            self.write_table("claims.csv", pd.DataFrame(rows).drop(columns="interval"))
            self.write("claims.tex", latex_table(HEADINGS, [verdict.cells() for verdict in verdicts]))

    def draw(
        self,
        figures: Mapping[str, Figure],
        table: "pd.DataFrame",
        manifest: Manifest,
        verdicts: list[Verdict],
    ) -> list[Path]:
        from rlstruct.figures.layout import render
        from rlstruct.figures.style import Context

        notes = [
            *manifest.left_out.values(),
            *(["Some trials failed, and are left out."] if manifest.failures else []),
        ]
        written = []
        for name, figure in figures.items():
            try:
                files = render(table, Context(figure, manifest.keys, manifest.looks, verdicts), notes)
            except InputError as error:
                raise InputError(f"figure {name}: {error}") from None
            written += [self.write(f"{name}.{suffix}", content) for suffix, content in files.items()]
        return written

    @contextmanager
    def _replacing(self, name: str) -> Iterator[Path]:
        draft = self.path / f".{uuid.uuid4().hex}.part"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(self.path / name)
        except OSError as error:
            raise RunError(f"cannot write {self.path / name}: {error.strerror}") from None
        finally:
            if draft.exists():
                draft.unlink()


def run_folders(out: Path) -> list[RunFolder]:
    return [RunFolder(file.parent) for pattern in ("", "*/") for file in sorted(out.glob(f"{pattern}manifest.json"))]
