"""Run experiments from end to end: config, plan, trials, table, claims, figures."""

import shlex
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rlstruct.core.errors import InputError, RunError
from rlstruct.core.plugins import load_plugin
from rlstruct.output.folder import Manifest, RunFolder, folder_name
from rlstruct.output.publishing import publish, stamp_of
from rlstruct.sweep.dispatch import Workers
from rlstruct.sweep.execute import Execution, Results
from rlstruct.sweep.experiment import apply_overrides
from rlstruct.sweep.library import Library
from rlstruct.sweep.plan import Plan, make_plan
from rlstruct.sweep.store import FILE, Store

if TYPE_CHECKING:
    import pandas as pd

Paths = Sequence[str | Path]


@dataclass(frozen=True)
class Finished:
    folder: RunFolder
    manifest: Manifest
    results: Results | None  # None if the folder was up to date

    @property
    def bad_input(self) -> bool:
        """Whether trials failed, and all of them on their input."""
        failures = self.results.failures if self.results else []
        return bool(failures) and all(failure.bad_input for _, failure in failures)


def run(
    experiment: str,
    overrides: Sequence[str] = (),
    *,
    out: str | Path = "outputs",
    jobs: int | None = None,
    config_dirs: Paths = (),
    plugins: Paths = (),
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Do what `rlstruct run` does, and return the table. Its `attrs` hold the run's "folder" and "claims".

    Bad input raises InputError. If a trial fails, the others are stored and RunError is raised.
    """
    if isinstance(overrides, str) or isinstance(plugins, str) or isinstance(config_dirs, str):
        raise InputError('overrides, plugins and config_dirs are lists, as in ["env=oil", "algo=adaql"]')
    session = Session(out, config_dirs, plugins)
    (finished,) = session.run([session.plan(str(experiment), overrides)], jobs, scheduler)
    if finished.manifest.failures:
        raise (InputError if finished.bad_input else RunError)("\n".join(finished.manifest.failures))
    table = finished.folder.table()
    table.attrs = {"folder": str(finished.folder.path), "claims": list(map(asdict, finished.folder.verdicts()))}
    return table


class Session:
    """An output folder, with the user's configs and plug-ins."""

    def __init__(self, out: str | Path = "outputs", config_dirs: Paths = (), plugins: Paths = ()) -> None:
        self.out = Path(out)
        self.library = Library(config_dirs)
        for plugin in plugins:
            load_plugin(plugin)
        self._options = [f"--config-dir={folder}" for folder in config_dirs] + [f"--plugin={p}" for p in plugins]
        self._sources: dict[str, str] = {}

    def plan(self, experiment: str, overrides: Sequence[str]) -> Plan:
        name = Path(experiment).stem if experiment.lower().endswith((".yaml", ".yml")) else experiment
        self._sources[name] = experiment
        return make_plan(apply_overrides(name, self.library.experiment(experiment), overrides), self.library)

    def count(self, plan: Plan) -> Results:
        """How many trials the plan has, and how many of them are stored. Nothing is computed or written."""
        with closing(Store(self.out if (self.out / FILE).is_file() else None)) as store:
            return Execution(plan, store, None).run()

    def run(self, plans: Sequence[Plan], jobs: int | None = None, scheduler: str | None = None) -> Iterator[Finished]:
        """Finish each plan, in order. Once workers have the trials, one run is drawn while the next is played."""
        publishing: deque[Future[Finished]] = deque()
        with Workers(jobs, scheduler) as workers, closing(Store(self.out)) as store, ThreadPoolExecutor(1) as aside:
            try:
                self.out.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"cannot use {self.out} for the output: {error.strerror}") from None
            for plan in plans:
                folder = RunFolder(self.out / folder_name(plan.request.name, plan.request.overrides))
                current = store.path.is_file() and folder.is_current(stamp_of(plan))
                results = None if current else Execution(plan, store, workers).run()
                publishing.append(aside.submit(self._finish, plan, results, folder))
                while publishing and (publishing[0].done() or not workers.started or plan is plans[-1]):
                    yield publishing.popleft().result()

    def _finish(self, plan: Plan, results: Results | None, folder: RunFolder) -> Finished:
        words = ["rlstruct", "run", self._sources[plan.request.name], *plan.request.overrides, *self._options]
        manifest = publish(plan, results, folder, shlex.join(words)) if results else folder.manifest()
        return Finished(folder, manifest, results)
