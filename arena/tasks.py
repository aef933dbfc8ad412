"""For each task that a run can hold: how it is set up, carried out, rehearsed, verified and summed up."""

from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from arena.attribution.attribution import Attribution
from arena.auditing import job as auditing
from arena.auditing.misreports import MisreportSearch
from arena.config.files import Sources
from arena.config.layers import Config
from arena.formalizing.formalization import Formalization
from arena.record.store import Record
from arena.reports.progress import Progress
from arena.running import inquiry, rehearsal, verification
from arena.running.job import Job
from arena.running.plan import Plan
from arena.running.run import Run
from arena.running.setup import Setup
from arena.training.training import Training


class Task(NamedTuple):
    setup: Callable[[Config, Sources], Setup]
    job: Callable[[Any, Progress], Job[Any]]
    rehearse: Callable[[Any], dict[str, Any]]
    verify: Callable[[Any, Record], Coroutine[Any, Any, dict[str, Any]]]


INQUIRIES = {"attribute": Attribution, "train": Training, "misreport": MisreportSearch, "formalize": Formalization}
_TASKS = {
    "audit": Task(Plan, auditing.Audit, auditing.rehearse, auditing.verify),
    **{name: Task(own, inquiry.InquiryJob, inquiry.rehearse, inquiry.verify) for name, own in INQUIRIES.items()},
}


def task_of(config: Config) -> Task:
    return _TASKS.get(str(config["task"]), Task(Plan, Run, rehearsal.rehearse, verification.verify))
