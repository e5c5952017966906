//! Reaching models over the wire.

mod context_window;
mod dialects;
mod endpoints;
mod faults;
mod ladder;
mod listing;
mod ollama;
mod outages;
mod settings;
mod switching;
mod text_calls;
mod unparsed_calls;
