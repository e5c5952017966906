"""The tasks. Each kind has two in each half, and no project is in both halves."""

from solving.tasks import (
    long_file,
    missing_function,
    no_file_named,
    other_language,
    small_file,
    two_files,
)

BY_KIND = (
    small_file.TASKS,
    missing_function.TASKS,
    two_files.TASKS,
    other_language.TASKS,
    no_file_named.TASKS,
    long_file.TASKS,
)

# The kinds take turns, so that a pass which is cut short has not only done the easy ones.
TASKS = [task for one_of_each in zip(*BY_KIND, strict=True) for task in one_of_each]
