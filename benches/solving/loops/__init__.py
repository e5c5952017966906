"""The loops that are compared. Each works on an attempt's files until it ends or is stopped."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peers import HERE, MINI, Peer
from solving.attempt import Attempt
from solving.loops import aider, mini, ours, plain

# Our own loops, by their names.
OURS = {"ours": ours.work, "race": ours.race}


@dataclass(frozen=True)
class Loop:
    name: str
    # A stored result of any other version is made again.
    version: str
    work: Callable[[Attempt], None]
    peer: Peer | None = None


def our_loop(name: str, binary: Path) -> Loop:
    version = hashlib.sha256(binary.read_bytes()).hexdigest()[:12]
    return Loop(name, version, partial(OURS[name], binary))


def pinned_version(peer: Peer) -> str:
    pins = (HERE / "pins" / f"{peer.key}.txt").read_text().split()
    return dict(pin.split("==") for pin in pins)[peer.package]


# The quickest comes first.
OTHERS = (
    Loop("plain", "1", plain.work),
    Loop("aider", pinned_version(aider.AIDER), aider.work, aider.AIDER),
    Loop("mini", pinned_version(MINI), mini.work, MINI),
)
