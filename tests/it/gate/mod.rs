//! A "done" that can be trusted.

mod cargo;
mod cheating;
mod protection;
mod pytest;
mod reports;
mod reviews;
mod stages;
