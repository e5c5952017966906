//! The three promises of the core, held against generated runs of the real binary.
//!
//! The seed is fixed, so a failure comes back on every run, shrunk to the smallest case that shows
//! it. `PROPTEST_CASES=2000 cargo test --test it properties` looks further.

mod budget;
mod done;
mod prefixes;
mod race;
mod saves;
mod story;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// Each try starts processes, so shrinking settles for a small case over the very smallest.
const MOST_SHRINK_STEPS: u32 = 300;

/// Tries a property, which fails by panicking, on `cases` values.
#[track_caller]
fn holds_for_all<S: Strategy>(values: S, cases: u32, property: impl Fn(S::Value)) {
    let asked_for = std::env::var("PROPTEST_CASES").ok();
    let config = Config {
        cases: asked_for.map_or(cases, |cases| cases.parse().unwrap()),
        max_shrink_iters: MOST_SHRINK_STEPS,
        failure_persistence: None,
        ..Config::default()
    };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let result = TestRunner::new_with_rng(config, seeded).run(&values, |value| {
        property(value);
        Ok(())
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
}
