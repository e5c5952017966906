//! Events in, action out: a row for each rule of [`next`](super::next).
//!
//! A row tells a [`Story`], which is a journal written by hand, and names what has to come next.

mod story;

use story::{Next, Story, run};

/// Makes each row a test of its own, under the row's name.
macro_rules! rules {
    ($($name:ident: $story:expr => $expected:expr;)+) => {$(
        #[test]
        fn $name() {
            let story: super::Story = $story;
            assert_eq!(story.next(), $expected);
        }
    )+};
}

mod accept;
mod assess;
mod ratchet;
mod restart;
mod reviews;
mod step;
mod watched;
mod wind_down;
