"""Turn a plan's results into its folder: the table, the verdicts, the figures and the manifest."""

import platform
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from rlstruct.core.sources import PACKAGE, sources_of
from rlstruct.output.folder import Manifest, RunFolder
from rlstruct.sweep.cells import code_of, digest, version_of
from rlstruct.sweep.execute import Results
from rlstruct.sweep.plan import Plan


def publish(plan: Plan, results: Results, folder: RunFolder, command: str) -> Manifest:
    from rlstruct.sweep.table import labels_table, results_table

    request, table = plan.request, results_table(results)
    manifest = Manifest(
        experiment=request.name,
        command=command,
        overrides=list(request.overrides),
        config=request.experiment,
        swept=[key for key in request.swept if key != "seeds"],
        keys=[key for key in plan.keys if key in table],
        presets={f"{kind}/{name}": {"use": p.component.name, **p.params} for (kind, name), p in plan.presets.items()},
        looks={name: preset.look for (_, name), preset in plan.presets.items()},
        left_out=plan.left_out,
        notes=_infeasible(results),
        failures=_failures(results),
        versions=_versions(),
        commit=_commit(),
    )
    folder.write_table("results.csv", table)
    if results.pilots:
        folder.write_table("selection.csv", labels_table(results.pilots))
    verdicts = manifest.judge(table)
    folder.write_verdicts(verdicts)
    folder.write_manifest(manifest)
    drawn = [] if table.empty else folder.draw(request.experiment.figures, table, manifest, verdicts)
    # The stamp goes in last, so that a run stopped while drawing is not taken for a finished one.
    seal = {"stamp": stamp_of(plan), "checksums": folder.checksums(), "files": [file.name for file in drawn]}
    folder.write_manifest(manifest.model_copy(update=seal))
    return manifest


def describe(labels: dict[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in labels.items() if value is not None)


def _infeasible(results: Results) -> list[str]:
    notes = [f"infeasible: {describe(labels)}: {block.note}" for labels, block in results.blocks if block.note]
    return notes if len(notes) <= 4 else [*notes[:3], f"infeasible: {len(notes) - 3} more points; see results.csv"]


def _failures(results: Results) -> list[str]:
    """One report for each distinct error, with the points and seeds that met it."""
    met: dict[str, dict[str, list[int]]] = {}
    for labels, failure in results.failures:
        met.setdefault(failure.message, {}).setdefault(describe(labels), []).extend(failure.seeds)
    reports = []
    for message, points in met.items():
        lines = [f"failed: {point} {_some(sorted(seeds))}" for point, seeds in list(points.items())[:20]]
        more = [f"and {len(points) - 20} more points"] if len(points) > 20 else []
        reports.append("\n".join([*lines, *more, message]))
    return reports


def _some(seeds: list[int]) -> str:
    return f"(seed {', '.join(map(str, seeds[:5]))}{f' and {len(seeds) - 5} more' if len(seeds) > 5 else ''})"


def stamp_of(plan: Plan) -> str:
    """A hash of all that the folder's content depends on."""
    options = [
        (o.labels, o.cell.key, o.pilot and o.pilot.key, point.seeds) for point in plan.points for o in point.options
    ]
    looks = [preset.look.model_dump() for preset in plan.presets.values()]
    return digest(plan.request.experiment.model_dump_json(), options, looks, plan.left_out, _publishing_code())


@cache
def _publishing_code() -> list[str]:
    return [code_of(sources_of(file)) for file in (Path(__file__), *sorted((PACKAGE / "figures").glob("*.py")))]


def _versions() -> dict[str, str | None]:
    libraries = ("rlstruct", "numpy", "scipy", "numba", "pandas", "matplotlib", "hydra-core", "joblib")
    return {"python": platform.python_version()} | {library: version_of(library) for library in libraries}


@cache
def _commit() -> str | None:
    """The commit of rlstruct's own checkout, if it runs from one."""
    if not (PACKAGE.parent / ".git").exists():
        return None
    command = ["git", "-C", str(PACKAGE), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
    except OSError:
        return None
