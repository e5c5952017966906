//! An agent CLI as the loop's step.

mod real;
mod stand_in;
mod stumbles;
