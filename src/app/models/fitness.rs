//! How well an installed model suits a coding loop on this machine.

use crate::model::ModelFacts;

/// Models that were trained for code nearly all say so in their names.
const NAMES_FOR_CODE: &[&str] = &["code", "devstral"];
/// Below this a model can follow a form, and cannot mend a function.
const FEWEST_USEFUL_PARAMETERS: u64 = 1_000_000_000;
/// Beside its weights a model needs room for its window, and the system and the tests need theirs.
const WEIGHTS_PER_WINDOW: u64 = 5;
const BYTES_FOR_THE_REST: u64 = 2_000_000_000;

/// A better model compares as greater, by each field in turn.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fitness {
    memory: Fit,
    coding: Coding,
    size: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    TooLarge,
    /// The server is on another machine, or does not say.
    Unknown,
    Fits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Coding {
    TooSmall,
    Small,
    /// It has to answer in blocks, so it cannot search or run a command.
    WithoutTools,
    General,
    MadeForCode,
}

impl Fitness {
    /// `memory` is that of the server's machine, in bytes.
    pub fn of(facts: &ModelFacts, memory: Option<u64>) -> Self {
        Self {
            memory: Fit::of(facts.size, memory),
            coding: Coding::of(facts),
            size: facts.size,
        }
    }

    /// The worst news first, since a narrow screen cuts off the end.
    pub fn in_words(&self) -> Vec<&'static str> {
        let coding = match self.coding {
            Coding::TooSmall => "too small to code",
            Coding::Small => "small fixes only",
            Coding::WithoutTools => "codes in blocks",
            Coding::General => "suits coding",
            Coding::MadeForCode => "made for code",
        };
        match self.memory {
            Fit::TooLarge => vec!["too large for memory", coding],
            Fit::Unknown => vec![coding],
            Fit::Fits => vec![coding, "fits in memory"],
        }
    }
}

impl Fit {
    fn of(weights: Option<u64>, memory: Option<u64>) -> Self {
        let (Some(weights), Some(memory)) = (weights, memory) else {
            return Self::Unknown;
        };
        let beside_them = weights / WEIGHTS_PER_WINDOW + BYTES_FOR_THE_REST;
        if weights.saturating_add(beside_them) <= memory {
            Self::Fits
        } else {
            Self::TooLarge
        }
    }
}

impl Coding {
    fn of(facts: &ModelFacts) -> Self {
        let name = facts.name.to_lowercase();
        if facts
            .parameters
            .is_some_and(|count| count < FEWEST_USEFUL_PARAMETERS)
        {
            Self::TooSmall
        } else if facts.is_small() {
            Self::Small
        } else if !facts.calls_tools {
            Self::WithoutTools
        } else if NAMES_FOR_CODE.iter().any(|word| name.contains(word)) {
            Self::MadeForCode
        } else {
            Self::General
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GB: u64 = 1_000_000_000;

    fn on_16_gb(name: &str, billions: u64, gigabytes: u64) -> Fitness {
        let facts = ModelFacts {
            name: name.to_owned(),
            calls_tools: true,
            parameters: Some(billions * GB),
            size: Some(gigabytes * GB),
            ..ModelFacts::default()
        };
        Fitness::of(&facts, Some(16 * GB))
    }

    #[test]
    fn a_model_that_fits_beats_a_better_one_that_does_not() {
        let too_large = on_16_gb("qwen3-coder:30b", 30, 19);

        assert!(on_16_gb("qwen3:8b", 8, 5) > too_large);
        assert_eq!(
            too_large.in_words(),
            ["too large for memory", "made for code"]
        );
    }

    #[test]
    fn being_made_for_code_beats_size_unless_the_model_is_small() {
        let general = on_16_gb("qwen3:14b", 14, 9);

        assert!(on_16_gb("qwen2.5-coder:7b", 7, 5) > general);
        assert!(on_16_gb("qwen2.5-coder:3b", 3, 2) < general);
    }
}
