"""One function of a small file is wrong, and the goal names both."""

from history.edits import replace
from solving.task import Half, Kind, Task

TASKS = (
    Task(
        name="median",
        kind=Kind.SMALL_FILE,
        half=Half.TUNING,
        goal="Fix median in stats.py so that the tests pass.",
        project={
            "stats.py": '''
                def median(values):
                    """The middle value, or the mean of the two middle values."""
                    ordered = sorted(values)
                    middle = len(ordered) // 2
                    if len(ordered) % 2 == 1:
                        return ordered[middle]
                    return (ordered[middle - 1] + ordered[middle]) / 2
            ''',
            "test_stats.py": """
                from stats import median

                def test_odd_count():
                    assert median([9, 1, 5]) == 5

                def test_even_count():
                    assert median([4, 1, 3, 2]) == 2.5

                def test_one_value():
                    assert median([7]) == 7
            """,
        },
        faults=[replace("stats.py", "sorted(values)", "list(values)")],
    ),
    Task(
        name="chunks",
        kind=Kind.SMALL_FILE,
        half=Half.TUNING,
        goal="Fix chunks in batches.py so that the tests pass.",
        project={
            "batches.py": '''
                def chunks(items, size):
                    """Split a list into lists of this size. The last may be shorter."""
                    result = []
                    for start in range(0, len(items), size):
                        result.append(items[start:start + size])
                    return result
            ''',
            "test_batches.py": """
                from batches import chunks

                def test_even_split():
                    assert chunks([1, 2, 3, 4], 2) == [[1, 2], [3, 4]]

                def test_short_last_chunk():
                    assert chunks([1, 2, 3, 4, 5], 3) == [[1, 2, 3], [4, 5]]

                def test_empty():
                    assert chunks([], 3) == []
            """,
        },
        faults=[replace("batches.py", "start + size]", "start + size - 1]")],
    ),
    Task(
        name="leap-year",
        kind=Kind.SMALL_FILE,
        half=Half.REPORTED,
        goal="Fix is_leap_year in years.py so that the tests pass.",
        project={
            "years.py": '''
                def is_leap_year(year):
                    """Whether this year of the Gregorian calendar has 366 days."""
                    if year % 400 == 0:
                        return True
                    if year % 100 == 0:
                        return False
                    return year % 4 == 0
            ''',
            "test_years.py": """
                from years import is_leap_year

                def test_ordinary_years():
                    assert is_leap_year(2024)
                    assert not is_leap_year(2023)

                def test_century():
                    assert not is_leap_year(1900)

                def test_fourth_century():
                    assert is_leap_year(2000)
            """,
        },
        faults=[replace("years.py", "return False", "return True")],
    ),
    Task(
        name="word-counts",
        kind=Kind.SMALL_FILE,
        half=Half.REPORTED,
        goal="Fix word_counts in words.py so that the tests pass.",
        project={
            "words.py": '''
                def word_counts(text):
                    """How often each word occurs, ignoring case."""
                    counts = {}
                    for word in text.lower().split():
                        counts[word] = counts.get(word, 0) + 1
                    return counts
            ''',
            "test_words.py": """
                from words import word_counts

                def test_repeated_word():
                    assert word_counts("to be or to go") == {"to": 2, "be": 1, "or": 1, "go": 1}

                def test_case_is_ignored():
                    assert word_counts("Go go") == {"go": 2}

                def test_empty():
                    assert word_counts("") == {}
            """,
        },
        faults=[replace("words.py", "get(word, 0)", "get(word, 1)")],
    ),
)
