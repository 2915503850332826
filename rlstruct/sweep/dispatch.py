"""Cut the trials into jobs of a fraction of a second, and have them played here, or by workers."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from functools import cached_property

from rlstruct.core.errors import InputError
from rlstruct.sweep.jobs import Batch, Player, Progress
from rlstruct.sweep.pools import Cluster, Pool, Processes
from rlstruct.sweep.shipping import CannotTravel, Sender, work_on

JOB_SECONDS = 0.25
HEAD_START = 1.5  # seconds of work in this process before workers, which take as long to start, are called
MOST_DEATHS = 2  # of a cell's batches, each played alone, before the rest of the cell is given up

Job = list[Batch]


class _Queue:
    """Trials still to play. Jobs are sized by the pace of the last one."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self.batches, self._size = deque(batches), 1

    def take(self) -> Job:
        return _take(self.batches, self._size)

    def finish(self, job: Job, progress: Progress) -> Progress:
        rest = deque(job)
        _take(rest, progress.trials)
        self.batches.extendleft(reversed(rest))
        self._size = max(1, int(progress.trials * min(JOB_SECONDS / max(progress.seconds, 1e-9), 30)))
        return progress


def _take(batches: deque[Batch], trials: int) -> Job:
    job = []
    while batches and trials > 0:
        batch = batches.popleft()
        job.append(Batch(batch.cell, batch.seeds[:trials]))
        if len(batch.seeds) > trials:
            batches.appendleft(Batch(batch.cell, batch.seeds[trials:]))
        trials -= len(batch.seeds)
    return job


class Workers(ExitStack):
    """`jobs` local processes (None: one per core, if the work is long enough), or those of a dask scheduler."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        super().__init__()
        if jobs is not None and not 1 <= jobs <= 1024:
            raise InputError(f"--jobs must be from 1 to 1024, not {jobs}")
        self.jobs, self.scheduler = jobs, scheduler
        self.notes: list[str] = []
        self._head_start = HEAD_START if jobs is None and not scheduler else 0.0

    @cached_property
    def _player(self) -> Player:
        return Player()

    @cached_property
    def _pool(self) -> Pool:
        pool: Pool = Cluster(self.scheduler, self.jobs) if self.scheduler else Processes(self.jobs)
        return self.enter_context(pool)

    def run(self, batches: list[Batch]) -> Iterator[Progress]:
        queue = _Queue(batches)
        choices = list({id(choice): choice for batch in batches for choice in batch.cell.choices}.values())
        if self.jobs != 1 or self.scheduler:
            try:
                sender = Sender(choices, remote=bool(self.scheduler))
            except CannotTravel as reason:
                self.notes.append(f"The trials are played in this process, as their code cannot be sent: {reason}.")
            else:
                if any(choice.code.files for choice in choices):  # a user's code may crash its process
                    self._head_start = 0.0
                yield from self._in_parallel(queue, sender, {choice.code.installation for choice in choices} - {""})
        while job := queue.take():
            yield queue.finish(job, self._player.work(job))

    def _in_parallel(self, queue: _Queue, sender: Sender, installations: set[str]) -> Iterator[Progress]:
        running: dict[Future[Progress | str], Job] = {}
        while self._head_start > 0 and (job := queue.take()):
            future, start = self._in_a_thread(job), time.perf_counter()
            if wait([future], self._head_start).done:
                yield queue.finish(job, _progress(future, job))
                self._head_start -= time.perf_counter() - start
            else:  # it turns out long, so the workers start beside it
                running[future], self._head_start = job, 0.0
        suspects: deque[Batch] = deque()
        deaths: Counter[str] = Counter()
        if queue.batches:
            self._pool.prepare(installations)
        while queue.batches or running or suspects:
            # After a worker's death, each batch that was under way gets a second try, with nothing beside it.
            alone = bool(suspects) and not running
            while (alone and not running) or (not suspects and queue.batches and len(running) < self._pool.room()):
                job = [suspects.popleft()] if alone else queue.take()
                running[self._submit(job, sender, deaths)] = job
            while not (done := wait(running, 1, FIRST_COMPLETED).done):
                if "_pool" in vars(self) and self._pool.is_lost():
                    left = [batch for job in (*running.values(), suspects, queue.batches) for batch in job]
                    yield Progress.failed(left, "the cluster has lost all its workers; a trial may have killed them")
                    queue.batches.clear()
                    return
            for future in done:
                job = running.pop(future)
                if future.exception() is None or not self._pool.recover_from(future.exception()):
                    yield queue.finish(job, _progress(future, job))
                elif alone:
                    deaths[job[0].cell.key] += 1
                    yield Progress.failed(job, _DIED)
                else:
                    suspects += job

    def _submit(self, job: Job, sender: Sender, deaths: Counter[str]) -> Future[Progress | str]:
        if deaths[job[0].cell.key] >= MOST_DEATHS:
            given_up: Future[Progress | str] = Future()
            given_up.set_result(Progress.failed(job[:1], _DIED))
            return given_up
        return self._pool.submit(work_on, sender.kit, sender.pack(job))

    def _in_a_thread(self, job: Job) -> Future[Progress | str]:
        """A daemon, so that Ctrl-C does not wait for it."""
        future: Future[Progress | str] = Future()

        def play() -> None:
            try:
                future.set_result(self._player.work(job))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=play, daemon=True).start()
        return future


_DIED = "its worker died twice: a crash in compiled code, or too little memory"


def _progress(future: Future[Progress | str], job: Job) -> Progress:
    found = future.result()
    return Progress.failed(job, found) if isinstance(found, str) else found
