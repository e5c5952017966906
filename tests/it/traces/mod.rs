//! Traces out and in.

mod explain;
mod foreign;
mod own;
mod samples;
