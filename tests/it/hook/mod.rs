//! Loops inside another agent: the Stop hook, and installing it.

mod install;
mod stop;
