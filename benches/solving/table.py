"""The table of a pass. Each count says out of how many, since a pass may be unfinished."""

from collections.abc import Mapping, Sequence

from solving.records import Record
from solving.task import Kind
from targets import markdown

Results = Sequence[tuple[Kind, Record]]


def table(by_loop: Mapping[str, Results]) -> str:
    columns = [column(results) for results in by_loop.values()]
    rows = [[title, *(cells[title] for cells in columns)] for title in columns[0]]
    return markdown(["", *by_loop], rows)


def column(results: Results) -> dict[str, str]:
    records = [record for _, record in results]
    cells = {"Solved": share_solved(records)}
    beyond = [record for kind, record in results if kind is not Kind.SMALL_FILE]
    cells["Of those beyond one small Python file"] = share_solved(beyond)
    for wanted in Kind:
        of_kind = [record for kind, record in results if kind is wanted]
        cells[wanted.value.capitalize()] = share_solved(of_kind)

    # The tokens of failed tasks count too: they are part of what a solved one costs.
    tokens = sum(record.input_tokens + record.output_tokens for record in records)
    solved = sum(record.solved for record in records)
    replies = sum(record.replies for record in records)
    seconds = sum(record.model_seconds for record in records)
    cells["Tokens in all"] = f"{tokens:,}"
    cells["Tokens for each solved task"] = f"{tokens / solved:,.0f}" if solved else ""
    cells["Replies"] = str(replies)
    cells["Seconds for each reply"] = f"{seconds / replies:.0f}" if replies else ""
    return cells


def share_solved(records: Sequence[Record]) -> str:
    return f"{sum(record.solved for record in records)} of {len(records)}" if records else ""
