//! Reaching models over the wire.

mod context_window;
mod faults;
mod listing;
mod ollama;
mod switching;
mod text_calls;
mod unparsed_calls;
