//! Draws every screen and overlay at every size, over generated runs and diffs.
//!
//! The shell is called directly, without the event loop's guard, so a panic fails the test. A
//! failure names its scene, its size and its seed.

mod generated;
mod rig;
mod scenes;

use std::num::NonZeroUsize;
use std::thread;

use ratatui::buffer::Buffer;
use ratatui::layout::{Layout, Rect, Size};

use self::generated::Generator;
use self::rig::Rig;
use super::key::Key;
use super::parts::diff::DiffPane;
use super::parts::highlight::Highlighter;
use super::theme::Theme;

const LARGEST: Size = Size::new(200, 60);

/// Sizes up to this are cheap to draw, and include the smallest that shows a screen at all.
const SMALL: Size = Size::new(32, 9);

/// How many of the larger sizes a quick test draws.
const SAMPLED_SIZES: usize = 6;

#[test]
fn the_picker_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::picker, 1);
}

#[test]
fn a_replay_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::replay, 2);
}

#[test]
fn a_live_run_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::live_run, 3);
}

#[test]
fn a_program_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::program, 4);
}

#[test]
fn a_prompt_cycle_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::prompt_cycle, 5);
}

#[test]
fn a_comparison_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::comparison, 6);
}

#[test]
fn a_race_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::race, 10);
}

#[test]
fn a_protected_file_s_question_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::protected_file, 7);
}

#[test]
fn a_foreign_trace_is_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::foreign_trace, 8);
}

#[test]
fn excuses_and_doubts_are_drawn_at_small_and_sampled_sizes() {
    sweep_quickly(scenes::rulings, 9);
}

/// Each core takes a share of the sizes, with a seed of its own.
#[test]
#[ignore = "takes minutes; .ci/run runs it"]
fn every_scene_is_drawn_at_every_size() {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    thread::scope(|scope| {
        for core in 0..cores {
            scope.spawn(move || {
                // Solving a layout costs more than drawing it, and scenes share most of theirs.
                Layout::init_cache(NonZeroUsize::new(200_000).unwrap());
                let sizes: Vec<Size> = sizes_up_to(LARGEST).skip(core).step_by(cores).collect();
                for walk in scenes::ALL {
                    walk(&mut Rig::new(sizes.clone(), 100 + core as u64));
                }
            });
        }
    });
}

/// A diff pane settles some things at the first size that it is given, which a sweep through
/// sizes tries only once.
#[test]
fn a_generated_diff_opens_and_scrolls_at_every_height() {
    let theme = Theme::default();
    let mut highlighter = Highlighter::default();
    for height in 0..=LARGEST.height {
        let mut generator = Generator::new(height.into());
        for file_count in [1, 1, 1, 3] {
            let changes = (0..file_count).map(|_| generator.change()).collect();
            let mut pane = DiffPane::of(changes);
            let mut buffer = Buffer::empty(Rect::new(0, 0, generator.random.u16(0..60), height));
            for key in [Key::Right, Key::End, Key::Home] {
                pane.fit(buffer.area, &theme, &mut highlighter);
                pane.draw(buffer.area, &mut buffer, &theme);
                pane.press(key);
            }
        }
    }
}

fn sweep_quickly(walk: fn(&mut Rig), seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut sizes: Vec<Size> = sizes_up_to(SMALL).collect();
    sizes.push(Size::new(80, 24));
    for _ in 0..SAMPLED_SIZES {
        let width = random.u16(SMALL.width..=LARGEST.width);
        let height = random.u16(SMALL.height..=LARGEST.height);
        sizes.push(Size::new(width, height));
    }
    walk(&mut Rig::new(sizes, seed));
}

fn sizes_up_to(largest: Size) -> impl Iterator<Item = Size> {
    (1..=largest.width)
        .flat_map(move |width| (1..=largest.height).map(move |height| Size::new(width, height)))
}
