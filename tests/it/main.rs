//! The one integration-test binary. Only the model is scripted: files, git, processes, sockets and terminals are real.

#![allow(clippy::unwrap_used)]

mod agents;
mod budget;
mod checkpoints;
mod commands;
mod crash;
mod debugger;
mod gate;
mod hook;
mod improve;
mod language;
mod library;
mod providers;
mod ratchet;
mod real_ollama;
mod repository;
mod sandbox;
mod screens;
mod support;
mod traces;
