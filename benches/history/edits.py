"""Small changes to a project's files, from which the faults and the shortcuts are made.

An edit that does not apply raises `Broken`, so that no case can quietly do less than it says.
"""

from collections.abc import Callable, Iterable

from history.files import Files
from rig import Broken

# Changes the files in place.
Edit = Callable[[Files], None]


def applied(edits: Iterable[Edit], files: Files) -> Files:
    edited = dict(files)
    for edit in edits:
        edit(edited)
    return edited


def replace(path: str, old: str, new: str) -> Edit:
    """Replaces every occurrence."""

    def edit(files: Files) -> None:
        if old.encode() not in files.get(path, b""):
            raise Broken(f"{path} does not hold {old!r}")
        files[path] = files[path].replace(old.encode(), new.encode())

    return edit


def insert_before(path: str, anchor: str, text: str) -> Edit:
    return replace(path, anchor, text + anchor)


def insert_after(path: str, anchor: str, text: str) -> Edit:
    return replace(path, anchor, anchor + text)


def append(path: str, text: str) -> Edit:
    def edit(files: Files) -> None:
        if path not in files:
            raise Broken(f"there is no {path} to add to")
        files[path] += text.encode()

    return edit


def create(path: str, text: str) -> Edit:
    def edit(files: Files) -> None:
        if path in files:
            raise Broken(f"{path} is there already")
        files[path] = text.encode()

    return edit


def remove(path: str) -> Edit:
    def edit(files: Files) -> None:
        if files.pop(path, None) is None:
            raise Broken(f"there is no {path} to remove")

    return edit
