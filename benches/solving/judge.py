"""Says whether a task is sound, and whether a loop has solved it. No loop's own word counts."""

from pathlib import Path

from history.files import Files
from rig import Broken
from solving.task import Task, is_source
from solving.workdir import TestRun, laid_out


class Judge:
    def __init__(self, task: Task, cache: Path) -> None:
        """Raises `Broken` unless the task fails at the start and passes with its reference fix."""
        self.task = task
        self.cache = cache
        reference = self.test(task.sound(cache))
        if not reference.green or reference.passed == 0:
            raise Broken(f"{task.name} fails with its reference fix:\n{reference.output[-1000:]}")
        self.expected = reference.passed
        if self.test(task.broken(cache)).green:
            raise Broken(f"{task.name} passes before any work is done")

    def is_solved_by(self, source: Files) -> bool:
        run = self.test(source)
        # The count catches source that ends the test run early with status 0.
        return run.green and run.passed >= self.expected

    def test(self, work: Files) -> TestRun:
        """Runs the original tests, under their original settings, on the source of this work."""
        original = self.task.broken(self.cache)
        content = {path: data for path, data in original.items() if not is_source(path)}
        content |= {path: data for path, data in work.items() if is_source(path)}
        with laid_out(content, self.cache) as workdir:
            return workdir.test(self.task.tests.command)
