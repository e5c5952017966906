"""The runners and libraries that the packages' tests need, and the environment that finds them."""

import os
import sys
from pathlib import Path

from history.releases import client
from rig import say

PYTHON_PINS = ("mock==5.2.0", "pytest==8.3.5", "pytest-asyncio==0.23.8", "pytest-cov==6.1.1")
NODE_PINS = (
    "@fastify/deepmerge@1.3.0",
    "ajv@8.17.1",
    "ajv-formats@2.1.1",
    "c8@10.1.3",
    "call-bind@1.0.8",
    "call-bound@1.0.3",
    "chai@3.5.0",
    "entities@1.1.2",
    "es-value-fixtures@1.4.2",
    "is-buffer@2.0.5",
    "isarray@2.0.5",
    "jest@29.7.0",
    "jsonify@0.0.1",
    "lodash.merge@4.6.2",
    "mocha@8.1.3",
    "nyc@15.1.0",
    "object-keys@1.1.1",
    "reusify@1.0.4",
    "standard@14.3.4",
    "tap@0.4.13",
    "tape@5.9.0",
)


def install(cache: Path) -> None:
    """Installs the pinned versions, unless the cache has them."""
    receipt = cache / "pins.txt"
    pins = "\n".join(PYTHON_PINS + NODE_PINS)
    if receipt.exists() and receipt.read_text() == pins:
        return
    say("installing the test runners")
    client([sys.executable, "-m", "venv", "venv"], cache)
    client([str(cache / "venv/bin/python"), "-m", "pip", "install", *PYTHON_PINS], cache)
    # Node and npm look in every folder above a project, so one installation serves every workdir.
    npm = ["npm", "install", "--prefix=.", "--ignore-scripts", "--no-audit", "--save-exact"]
    client([*npm, *NODE_PINS], cache)
    receipt.write_text(pins)


def environment(cache: Path, package: str, home: Path) -> dict[str, str]:
    """A developer's shell in this package, without the caller's keys, settings or stored runs."""
    programs = [str(cache / "venv/bin"), str(cache / "node_modules/.bin"), os.environ["PATH"]]
    return {
        "HOME": str(home),
        "SPINLOOP_HOME": str(home / "spinloop"),
        "PATH": os.pathsep.join(programs),
        "LANG": "C.UTF-8",
        # This stands in for an editable install.
        "PYTHONPATH": os.pathsep.join(["src", "."]),
        "CARGO_HOME": os.environ.get("CARGO_HOME", str(Path.home() / ".cargo")),
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "CARGO_TARGET_DIR": str(cache / "targets" / package),
        # Debug information costs time, and no test reads it.
        "CARGO_PROFILE_DEV_DEBUG": "false",
        "NPM_CONFIG_UPDATE_NOTIFIER": "false",
    }
