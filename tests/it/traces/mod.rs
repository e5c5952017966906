//! Traces out and in.

mod foreign;
mod own;
mod samples;
