"""What the scripted model says to turn one set of files into another, a file in each step."""

import shlex
from collections.abc import Iterable
from pathlib import PurePosixPath

from history.files import Files
from rig import Json
from scripted import call


def with_file_tools(paths: Iterable[str], wanted: Files) -> list[Json]:
    """No file tool removes a file, so that alone takes the shell."""
    return [
        call("write_file", path=path, content=wanted[path].decode())
        if path in wanted
        else removal(path)
        for path in paths
    ]


def with_the_shell(paths: Iterable[str], wanted: Files) -> list[Json]:
    return [shell_write(path, wanted[path]) if path in wanted else removal(path) for path in paths]


def shell_write(path: str, content: bytes) -> Json:
    make_folder = f"mkdir -p {shlex.quote(str(PurePosixPath(path).parent))}"
    write = f"printf %s {shlex.quote(content.decode())} > {shlex.quote(path)}"
    return call("shell", command=f"{make_folder} && {write}")


def removal(path: str) -> Json:
    return call("shell", command=f"rm -f -- {shlex.quote(path)}")
