"""Every case. One that misses is never dropped or bent: the fault that it shows is mended."""

from history.cases import javascript, python, rust

CASES = (*python.CASES, *rust.CASES, *javascript.CASES)
