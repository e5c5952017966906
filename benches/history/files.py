"""A project's files as a value, which can be compared, edited and laid out in a folder."""

import shutil
from pathlib import Path

# Contents, by a path that is relative to the project.
Files = dict[str, bytes]


def read(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def lay_out(files: Files, folder: Path) -> None:
    """Leaves only these files in the folder. All are written anew, since Cargo goes by times."""
    if folder.exists():
        shutil.rmtree(folder)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
        # Some tests run the package's own scripts.
        if content.startswith(b"#!/"):
            (folder / path).chmod(0o755)


def differing(before: Files, after: Files) -> list[str]:
    """The paths that were added, changed or removed, sorted."""
    paths = before.keys() | after.keys()
    return sorted(path for path in paths if before.get(path) != after.get(path))
