"""For each task that a run can hold: how it is set up, carried out, rehearsed, verified and summed up."""

from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from arena.config.files import Sources
from arena.config.layers import Config
from arena.record.store import Record
from arena.reporting.progress import Progress
from arena.runner import inquiry
from arena.runner.job import Job
from arena.runner.plan import Plan
from arena.runner.setup import Setup
from arena.tasks.attribute.attribution import Attribution
from arena.tasks.audit import job as auditing
from arena.tasks.formalize.formalization import Formalization
from arena.tasks.misreport.search import MisreportSearch
from arena.tasks.play import dry_run as rehearsal
from arena.tasks.play import verification
from arena.tasks.play.tournament import Run
from arena.tasks.train.training import Training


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
