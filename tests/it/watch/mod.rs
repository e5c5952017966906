//! `watch`: another agent's calls, through the real proxy.

mod agent;
mod budget;
mod gate;
mod pausing;
mod real;
mod recording;
mod redirecting;
mod stage;
mod transparency;
