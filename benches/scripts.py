"""How soon the model's JavaScript answers, on the real QuickJS."""

import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from figures import Figure, Figures, take_turns
from rig import Broken, Rig
from scripted import call, play, python_source
from targets import Row, under

RECIPE = Path(__file__).resolve().parents[1] / "assets/quickjs/build.sh"
FILES = 20
LINES_IN_A_FILE = 100

SMALL = f"A first script, which counts the lines of {FILES} files"
WHOLE_RUN = "A whole run of that one step"
BUSY = "A script that computes fib(27) by recursion"

COUNT_LINES = """
let lines = 0;
for (const path of listFiles(".")) lines += readFile(path).split("\\n").length - 1;
print(lines);
"""
FIBONACCI = "const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2)); print(fib(27));"


def install(cache: Path) -> None:
    if not quickjs_in(cache).exists():
        subprocess.run(["sh", RECIPE, quickjs_in(cache)], check=True)


def quickjs_in(cache: Path) -> Path:
    return cache / "quickjs.wasm"


def side_by_side(rig: Rig, binaries: Sequence[Path]) -> list[Figures]:
    return take_turns([partial(sample, rig, binary) for binary in binaries], rig.repeat)


def against_targets(rig: Rig, binary: Path) -> Iterator[Row]:
    [ours] = side_by_side(rig, [binary])
    yield under(SMALL, ours[SMALL], Figure(100))
    yield Row(WHOLE_RUN, ours[WHOLE_RUN])
    yield Row(BUSY, ours[BUSY])


def sample(rig: Rig, binary: Path) -> Figures:
    small, whole_run = run_once(rig, binary, COUNT_LINES, prints=FILES * LINES_IN_A_FILE)
    busy, _ = run_once(rig, binary, FIBONACCI, prints=196_418)
    return {SMALL: small, WHOLE_RUN: whole_run, BUSY: busy}


def run_once(rig: Rig, binary: Path, code: str, prints: int) -> tuple[Figure, Figure]:
    """The time of the call as the journal has it, and that of the whole process."""
    workdir, store = rig.folder(), rig.folder()
    for number in range(FILES):
        (workdir / f"file{number}.py").write_text(python_source(LINES_IN_A_FILE, number))
    (store / "quickjs.wasm").symlink_to(quickjs_in(rig.cache))

    replies = [call("run_javascript", code=code)]
    run = play(rig, binary, replies, "--scripts", workdir=workdir, store=store)

    [finished] = (event["data"] for event in run.events() if event["kind"] == "call_finished")
    if finished["output"] != str(prints):
        raise Broken(f"the script printed {finished['output']!r}, and not {prints}")
    return Figure(finished["ms"]), run.took
