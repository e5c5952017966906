"""One function is wrong in a long file of a published package, and the goal names both.

Each half has a file that fits a window of 8,192 tokens, and one that leaves no room or overflows.
"""

from history.edits import replace
from history.releases import Language, Release
from solving.task import Half, Kind, Task, pytest

TASKS = (
    Task(
        name="inflection-ordinal",
        kind=Kind.LONG_FILE,
        half=Half.TUNING,
        goal="Fix ordinal in inflection/__init__.py so that the tests pass.",
        project=Release(Language.PYTHON, "inflection", "0.5.1"),
        faults=[replace("inflection/__init__.py", '2: "nd",', '2: "rd",')],
    ),
    Task(
        name="schedule-clear",
        kind=Kind.LONG_FILE,
        half=Half.TUNING,
        goal="Fix Scheduler.clear in schedule/__init__.py so that the tests pass.",
        project=Release(Language.PYTHON, "schedule", "1.2.2"),
        faults=[replace("schedule/__init__.py", "if tag not in job.tags", "if tag in job.tags")],
        tests=pytest("-k 'tag or clear or cancel'"),
    ),
    Task(
        name="toolz-valfilter",
        kind=Kind.LONG_FILE,
        half=Half.REPORTED,
        goal="Fix valfilter in toolz/dicttoolz.py so that the tests pass.",
        project=Release(Language.PYTHON, "toolz", "1.0.0"),
        faults=[replace("toolz/dicttoolz.py", "if predicate(v):", "if predicate(k):")],
        tests=pytest("toolz/tests/test_dicttoolz.py"),
    ),
    Task(
        name="cachetools-fifo",
        kind=Kind.LONG_FILE,
        half=Half.REPORTED,
        goal="Fix FIFOCache.popitem in src/cachetools/__init__.py so that the tests pass.",
        project=Release(Language.PYTHON, "cachetools", "5.5.0"),
        faults=[
            replace(
                "src/cachetools/__init__.py",
                'first inserted."""\n        try:\n            key = next(iter(',
                'first inserted."""\n        try:\n            key = next(reversed(',
            )
        ],
        tests=pytest("tests/test_fifo.py", "tests/test_lru.py"),
    ),
)
