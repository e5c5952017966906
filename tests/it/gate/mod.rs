//! A "done" that can be trusted.

mod cargo;
mod cheating;
mod held_out;
mod protection;
mod pytest;
mod reports;
mod reviews;
mod stages;
