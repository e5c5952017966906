//! The one integration-test binary.
//!
//! Only the model is ever scripted: files, git, processes, sockets and terminals are real. A test
//! that needs a program which `.ci/run` installs is marked `#[ignore]`, with the reason.

#![allow(clippy::unwrap_used)]

mod agents;
mod alerts;
mod blocks;
mod budget;
mod charges;
mod checkpoints;
mod commands;
mod containers;
mod crash;
mod dashboard;
mod debugger;
mod gate;
mod hook;
mod improve;
mod language;
mod library;
mod mcp;
mod properties;
mod providers;
mod races;
mod ratchet;
mod real_llama_cpp;
mod real_ollama;
mod real_work;
mod released;
mod repository;
mod restarts;
mod sandbox;
mod screens;
mod support;
mod team;
mod tools;
mod traces;
#[cfg(feature = "wasm")]
mod wasm;
mod watch;
