//! The markup of each family of open models, as its chat templates write it.
//!
//! A model's name says little about its family, so every family's markup is read in any reply.

mod deepseek;
mod gemma;
mod glm;
pub mod harmony;
mod kimi;
mod llama;
mod mistral;
mod muse;
mod qwen;

use super::found::Reader;
use super::json;

pub const FAMILIES: [Family; 10] = [
    qwen::FAMILY,
    glm::FAMILY,
    llama::FAMILY,
    muse::FAMILY,
    gemma::FAMILY,
    deepseek::FAMILY,
    kimi::FAMILY,
    harmony::FAMILY,
    mistral::FAMILY,
    ANY_MODEL,
];

pub struct Family {
    pub readers: &'static [Reader],
    /// Tokens that stand around calls and say nothing. No reader may depend on one of them.
    pub wrappers: &'static [&'static str],
    pub thoughts: &'static [Marks],
    /// Those of the thoughts that the prompt may already have opened.
    pub prompted_thoughts: &'static [Marks],
    /// What stands around the words for the person.
    pub answers: &'static [Marks],
}

pub struct Marks {
    pub opening: &'static str,
    pub closing: &'static str,
}

impl Family {
    const EMPTY: Self = Self {
        readers: &[],
        wrappers: &[],
        thoughts: &[],
        prompted_thoughts: &[],
        answers: &[],
    };
}

const THINK: Marks = Marks {
    opening: "<think>",
    closing: "</think>",
};

/// What many families share, and what a model writes that was taught no markup.
const ANY_MODEL: Family = Family {
    readers: &[json::read_unmarked],
    thoughts: &[THINK],
    prompted_thoughts: &[THINK],
    ..Family::EMPTY
};
