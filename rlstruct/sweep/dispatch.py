"""Cut the trials into jobs of a fraction of a second, and run them here, on joblib's workers or on dask's."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from itertools import count
from multiprocessing.pool import ThreadPool
from typing import Any

from rlstruct.core.errors import InputError
from rlstruct.core.plugins import LOADED
from rlstruct.sweep.jobs import Failure, Outcome, Task, one_thread, work
from rlstruct.sweep.shipping import pack, work_packed

JOB_SECONDS = 0.25
HEAD_START = 1.5  # seconds of work in this process before workers, which take as long to start, are called

Job = list[Task]


class _Queue:
    """Trials still to play. Jobs are sized by the pace of the last one; joblib takes them from its threads."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.tasks = deque(tasks)
        self.running: dict[int, Job] = {}
        self._size = 1
        self._tickets = count()
        self._lock = threading.Lock()

    def take(self) -> tuple[int, Job] | None:
        with self._lock:
            job = _take(self.tasks, self._size)
            if not job:
                return None
            self.running[ticket := next(self._tickets)] = job
            return ticket, job

    def finish(self, ticket: int, outcome: Outcome) -> Outcome:
        with self._lock:
            rest = deque(self.running.pop(ticket))
            _take(rest, outcome.trials)
            self.tasks.extendleft(reversed(rest))
            self._size = max(1, int(outcome.trials * min(JOB_SECONDS / max(outcome.seconds, 1e-9), 30)))
        return outcome


def _take(tasks: deque[Task], trials: int) -> Job:
    job = []
    while tasks and trials > 0:
        task = tasks.popleft()
        job.append(Task(task.cell, task.seeds[:trials]))
        if len(task.seeds) > trials:
            tasks.appendleft(Task(task.cell, task.seeds[trials:]))
        trials -= len(task.seeds)
    return job


class Workers(ExitStack):
    """`jobs` local processes (None: one per core, if the work is long enough), or those of a dask scheduler."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        super().__init__()
        if jobs is not None and not 1 <= jobs <= 1024:
            raise InputError(f"--jobs must be from 1 to 1024, not {jobs}")
        self.jobs, self.scheduler = jobs, scheduler
        self._head_start = HEAD_START if jobs is None and not scheduler else 0.0
        self._backend: dict[str, Any] = {}
        self._deaths: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def run(self, tasks: list[Task]) -> Iterator[Outcome]:
        queue = _Queue(tasks)
        if self.jobs == 1 and not self.scheduler:
            while taken := queue.take():
                with one_thread():
                    outcome = work(taken[1])
                yield queue.finish(taken[0], outcome)
            return
        # A user's code may crash its process, so it stays out of this one.
        choices = (choice for task in tasks for choice in (task.cell.env, task.cell.algo) if choice)
        if not self.started and not LOADED and all(choice.component.built_in for choice in choices):
            with one_thread():
                yield from self._begin_here(queue)
        while queue.tasks:
            yield from self._on_workers(queue, set())

    @property
    def started(self) -> bool:
        return bool(self._backend)

    def _begin_here(self, queue: _Queue) -> Iterator[Outcome]:
        """Work in a thread, so that a job which turns out long does not keep the workers from starting."""
        thread = self.enter_context(ThreadPool(1))
        while self._head_start > 0 and (taken := queue.take()):
            ticket, start = taken[0], time.perf_counter()
            result = thread.apply_async(work, (taken[1],))
            result.wait(self._head_start)
            self._head_start -= time.perf_counter() - start
            for outcome in () if result.ready() else self._on_workers(queue, {ticket}):
                yield outcome
                if ticket in queue.running and result.ready():
                    yield queue.finish(ticket, result.get())
            if ticket in queue.running:
                yield queue.finish(ticket, result.get())

    def _on_workers(self, queue: _Queue, elsewhere: set[int]) -> Iterator[Outcome]:
        if not queue.tasks:
            return
        try:
            for ticket, outcome in self._map(iter(queue.take, None)):
                yield queue.finish(ticket, outcome)
        except self._deaths:
            for ticket in [ticket for ticket in queue.running if ticket not in elsewhere]:
                for task in queue.running.pop(ticket):
                    yield from self._alone(task)

    def _alone(self, task: Task) -> Iterator[Outcome]:
        """After a worker's death, each task that was under way gets a second try, with nothing beside it."""
        while task.seeds:
            try:
                ((_, outcome),) = self._map([(0, [task])])
            except self._deaths:
                message = "its worker died twice: a crash in compiled code, or too little memory"
                outcome = Outcome([], [Failure(task.cell.key, list(task.seeds), message)], len(task.seeds))
            yield outcome
            task = Task(task.cell, task.seeds[outcome.trials :])

    def _map(self, jobs: Iterable[tuple[int, Job]]) -> Iterator[tuple[int, Outcome]]:
        from joblib import Parallel, cpu_count, delayed, parallel_config

        if not self._backend:
            local = {
                "backend": "loky",
                "n_jobs": self.jobs or max(cpu_count(), 2),
                "inner_max_num_threads": 1,
            }
            self._backend = self._connect() if self.scheduler else local
        calls = (delayed(work_packed)(ticket, pack(job, bool(self.scheduler))) for ticket, job in jobs)
        with parallel_config(**self._backend):
            yield from Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)(calls)

    def _connect(self) -> dict[str, Any]:
        try:
            from distributed import Client, KilledWorker
            from joblib._dask import DaskDistributedBackend
        except ImportError:
            raise InputError("--scheduler needs dask, from rlstruct's 'cluster' extra") from None
        try:
            self.enter_context(Client(self.scheduler, timeout=10))
        except (OSError, ValueError) as error:
            raise InputError(f"no dask scheduler answers at {self.scheduler}: {error}") from None
        self._deaths = (KilledWorker,)

        class Cluster(DaskDistributedBackend):  # type: ignore[misc]
            def effective_n_jobs(self, n_jobs: int) -> int:
                """joblib's own ignores `n_jobs`, and keeps the work here if the cluster has one core so far."""
                return int(max(super().effective_n_jobs(n_jobs), n_jobs, 2))

        return {"backend": Cluster(wait_for_workers_timeout=3600), "n_jobs": self.jobs or -1}
