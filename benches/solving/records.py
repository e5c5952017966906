"""The stored results: one small file for each model, set of limits, loop and task.

Those of the other loops on the reported half are kept in the repository, since they take hours and
do not change with our code. The rest, and every transcript, are kept in the cache.
"""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from solving.loops import OURS, Loop
from solving.task import Half, Task
from solving.wire import Limits

COMMITTED = Path(__file__).resolve().parent / "results"


@dataclass(frozen=True)
class Record:
    loop_version: str
    task_digest: str
    solved: bool
    replies: int
    rejected_requests: int
    input_tokens: int
    output_tokens: int
    # Spent waiting for the model. It depends on the machine and on what else ran there.
    model_seconds: int


@dataclass(frozen=True)
class Records:
    spec: str
    limits: Limits
    cache: Path

    def load(self, loop: Loop, task: Task) -> Record | None:
        """The result, unless the loop or the task has changed since."""
        path = self.path(loop, task)
        if not path.exists():
            return None
        record = Record(**json.loads(path.read_text()))
        if record.loop_version != loop.version or record.task_digest != task.digest(self.cache):
            return None
        return record

    def store(self, loop: Loop, task: Task, record: Record) -> None:
        path = self.path(loop, task)
        path.parent.mkdir(parents=True, exist_ok=True)
        # It is renamed into place, so that an interrupted pass leaves no half of one.
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(record), indent=2) + "\n")
        draft.rename(path)

    def path(self, loop: Loop, task: Task) -> Path:
        if task.half is Half.REPORTED and loop.name not in OURS:
            return COMMITTED / self.conditions() / loop.name / f"{task.name}.json"
        return self.folder(loop, task) / "result.json"

    def folder(self, loop: Loop, task: Task) -> Path:
        """Where the transcript goes. Each build of ours has its own, so builds can be compared."""
        half = self.cache / "yield" / self.conditions() / task.half.value
        return half / f"{loop.name}-{loop.version}" / task.name

    def conditions(self) -> str:
        model = re.sub(r"[^\w.-]", "-", self.spec)
        limits = self.limits
        return f"{model}_window-{limits.window}_cap-{limits.reply_cap}_replies-{limits.replies}"
