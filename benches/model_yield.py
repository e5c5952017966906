#!/usr/bin/env python3
"""Give one model the same tasks in our loop and in three others, and print how many each solves.

A result is stored as soon as it is known, so the same command resumes an interrupted pass.
The exit status is 1 when an attempt could not be made.
"""

import argparse
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rig import USUAL_CACHE, Broken, say
from run import build, program
from solving.attempt import Attempt
from solving.judge import Judge
from solving.loops import OTHERS, OURS, Loop, our_loop
from solving.meter import Meter
from solving.records import Record, Records
from solving.server import Server, server_for
from solving.table import Results, table
from solving.task import Half, Task
from solving.tasks import TASKS
from solving.wire import Limits
from solving.workdir import RUNNER, laid_out

LOOP_NAMES = [*(loop.name for loop in OTHERS), *OURS]


def main() -> int:
    options = parse_options()
    cache = options.cache.resolve()
    RUNNER.install(cache)
    if options.check:
        for task in TASKS:
            judge = Judge(task, cache)
            say(f"{task.name}: red at the start, and {judge.expected} tests pass with its fix")
        return 0

    server = server_for(options.model)
    limits = Limits(options.window, options.reply_cap, options.replies)
    records = Records(server.spec, limits, cache)
    with tempfile.TemporaryDirectory() as scratch:
        loops = [loop for loop in OTHERS if loop.name in options.loops]
        if names := [name for name in OURS if name in options.loops]:
            # A copy, so that a build in the meantime cannot change what is measured.
            binary = Path(shutil.copy(options.binary or build(), scratch))
            loops += [our_loop(name, binary) for name in names]
        due = [
            (loop, task)
            for loop in loops
            for task in options.tasks
            if options.again or not records.load(loop, task)
        ]
        complete = options.table or make_attempts(due, server, records)

    print(table({loop.name: results(loop, options.tasks, records) for loop in loops}))
    print(
        f"\n{server.spec} on the {options.half} half, one sample each, with {limits.replies} "
        f"replies of at most {limits.reply_cap:,} tokens in a window of {limits.window:,}."
    )
    return 0 if complete else 1


def make_attempts(due: Sequence[tuple[Loop, Task]], server: Server, records: Records) -> bool:
    """An attempt that breaks stores nothing, and does not stop the rest."""
    if due:
        # This fails at once if Ollama or the model is missing.
        server.calls_tools()
    complete = True
    for loop, task in due:
        try:
            record = make_attempt(loop, task, server, records)
        except Broken as error:
            say(f"error: {loop.name}, {task.name}: {error}")
            complete = False
            continue
        records.store(loop, task, record)
        say(
            f"{loop.name}, {task.name}: {'solved' if record.solved else 'not solved'}; "
            f"replies {record.replies}, tokens {record.input_tokens:,} in and "
            f"{record.output_tokens:,} out, {record.model_seconds} s"
        )
        if task.half is Half.TUNING:
            say(f"  see {records.folder(loop, task)}")
    return complete


def make_attempt(loop: Loop, task: Task, server: Server, records: Records) -> Record:
    cache = records.cache
    if loop.peer:
        loop.peer.install(cache)
    judge = Judge(task, cache)
    folder = records.folder(loop, task)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)

    meter = Meter(server, records.limits, folder / "transcript.jsonl")
    with laid_out(task.broken(cache), cache) as workdir, meter.listening():
        loop.work(Attempt(task, workdir, meter, cache, folder))
        requests = meter.requests()
        source = workdir.source()
    if meter.trouble:
        raise Broken(f"the model's server failed: {meter.trouble}")
    if requests == 0:
        raise Broken(f"the loop never asked the model; see {folder / 'output.log'}")

    return Record(
        loop_version=loop.version,
        task_digest=task.digest(cache),
        solved=judge.is_solved_by(source),
        replies=len(meter.replies),
        rejected_requests=meter.rejections,
        input_tokens=sum(reply.input_tokens for reply in meter.replies),
        output_tokens=sum(reply.output_tokens for reply in meter.replies),
        model_seconds=round(meter.seconds),
    )


def results(loop: Loop, tasks: Sequence[Task], records: Records) -> Results:
    stored = ((task.kind, records.load(loop, task)) for task in tasks)
    return [(kind, record) for kind, record in stored if record]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--model",
        default="ollama:smollm2-1.7b-q8",
        metavar="SPEC",
        help="ollama:, openai:, openrouter: or litellm: and a name (default %(default)s, which "
        "solving/small_model.sh serves)",
    )
    add("--binary", type=program, metavar="PATH", help="run this, and not a new release build")
    add("--loops", nargs="+", choices=LOOP_NAMES, default=LOOP_NAMES, help="(default all)")
    halves = [half.value for half in Half]
    add("--half", choices=halves, default=Half.TUNING.value, help="(default %(default)s)")
    add("--only", nargs="+", default=[], metavar="TASK", help="only these tasks of that half")
    add("--window", type=positive, default=8192, metavar="TOKENS", help="(default %(default)s)")
    add("--reply-cap", type=positive, default=1024, metavar="TOKENS", help="(default %(default)s)")
    add("--replies", type=positive, default=5, metavar="N", help="for a task (default %(default)s)")
    add(
        "--cache",
        type=Path,
        default=USUAL_CACHE,
        metavar="DIR",
        help="where the other loops and the transcripts are kept (default %(default)s)",
    )
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--again", action="store_true", help="replace the stored results")
    mode("--table", action="store_true", help="only print the stored results")
    mode("--check", action="store_true", help="only check that each task fails, and its fix passes")

    options = parser.parse_args()
    half = {task.name: task for task in TASKS if task.half.value == options.half}
    for name in options.only:
        if name not in half:
            parser.error(f"the {options.half} half has no {name}; its tasks are {', '.join(half)}")
    options.tasks = [half[name] for name in dict.fromkeys(options.only or half)]
    return options


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it has to be 1 or more")
    return int(text)


if __name__ == "__main__":
    # The loops run in sessions of their own, so they end only if this process unwinds.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (Broken, subprocess.CalledProcessError, FileNotFoundError) as failure:
        sys.exit(f"error: {failure}")
    except KeyboardInterrupt:
        sys.exit("interrupted; the same command goes on from here")
