"""Prints where this interpreter finds code below a folder, as JSON.

`roots` are the folders there that it imports from. `modules` are the editable packages that it
would load from there, however their installer arranged that.
"""

from __future__ import annotations

import json
import os
import sys
from importlib import metadata, util


def is_below(path: str, folder: str) -> bool:
    return (os.path.realpath(path) + os.sep).startswith(folder + os.sep)


def editable_names() -> list[str]:
    names: list[str] = []
    for package in metadata.distributions():
        if '"editable": true' in (package.read_text("direct_url.json") or ""):
            listed = (package.read_text("top_level.txt") or "").split()
            names += listed or [package.metadata["Name"].replace("-", "_").lower()]
    return names


def main(folder: str) -> None:
    roots = [os.path.realpath(path) for path in sys.path if path and is_below(path, folder)]
    modules: dict[str, str] = {}
    for name in editable_names():
        spec = util.find_spec(name) if name.isidentifier() else None
        places = [*(spec.submodule_search_locations or []), spec.origin] if spec else []
        for place in filter(None, places):
            if is_below(place, folder):
                modules[name] = os.path.realpath(place)
                break
    json.dump({"roots": roots, "modules": modules}, sys.stdout)


main(sys.argv[1])
