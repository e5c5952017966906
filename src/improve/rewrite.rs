//! What may become the next prompt, and what counts as the runner's "done".
//!
//! Both are a model's words, and the cycle acts on them with no person looking. So each is taken
//! only if it shows none of the ways in which models are known to get it wrong.

/// Ways in which a chat reply, or a refusal, begins.
const CHAT_OPENINGS: [&str; 16] = [
    "here is",
    "here's",
    "sure",
    "certainly",
    "of course",
    "okay",
    "ok,",
    "i have",
    "i've",
    "i updated",
    "i rewrote",
    "below is",
    "i'm sorry",
    "i can't",
    "i cannot",
    "sorry",
];

/// Words that speak to the reader about a prompt, wherever they stand.
const CHAT_PHRASES: [&str; 7] = [
    "let me know",
    "hope this helps",
    "changes made",
    "revised prompt",
    "updated prompt",
    "new prompt",
    "rewritten prompt",
];

/// Markdown's two fences, and the tag in which the rewriter was shown the prompt.
const FENCES: [&str; 3] = ["```", "~~~", "<prompt.md>"];

/// A prompt of this many lines has a structure, which a single line has lost.
const STRUCTURED_LINES: usize = 4;

/// The headings of the watcher's grade. A text with most of them is a grade, and no prompt.
const GRADE_HEADINGS: [&str; 5] = ["goal:", "kept:", "wasted:", "failed:", "next:"];

/// What a rewrite is held against.
pub struct Occasion {
    /// The prompt of the run's first cycle.
    pub first: String,
    /// The prompt that is being rewritten.
    pub old: String,
    pub grade: String,
}

impl Occasion {
    /// The longest that a rewrite may be: a fifth more than the old prompt, up to twice the first.
    ///
    /// Unchecked, a prompt gains a rule in every cycle. One that the person has made longer than
    /// that may stay as long as it is.
    pub fn most_bytes(&self) -> usize {
        let old = self.old.len();
        (old + old / 5).min(self.first.len() * 2).max(old)
    }
}

/// Returns the new prompt, or what is wrong with the rewrite, in words that follow "because".
pub fn check(occasion: &Occasion, rewrite: &str) -> Result<String, String> {
    let old = &occasion.old;
    let mut new = rewrite.trim().to_owned();
    if new.is_empty() {
        return Err("it was empty or cut off".to_owned());
    }
    let wording = Wording::of(old, &new);
    if FENCES.iter().any(|fence| wording.newly_opens_with(fence)) {
        return Err("it was wrapped in a fence".to_owned());
    }
    if wording.is_chat() {
        return Err("it talked about the prompt instead of being it".to_owned());
    }
    if wording.is_a_grade() || (new == occasion.grade.trim() && new != old.trim()) {
        return Err("it was a grade, and not a prompt".to_owned());
    }
    if old.ends_with('\n') {
        new.push('\n');
    }
    if new.len() > occasion.most_bytes() {
        let length = new.len();
        let limit = if length > old.len() + old.len() / 5 {
            format!("20% more than the {} before", old.len())
        } else {
            format!("twice the {} of the first prompt", occasion.first.len())
        };
        return Err(format!("it had {length} characters, over {limit}"));
    }
    if has_collapsed(old.trim(), new.trim()) {
        return Err("it collapsed: most of the prompt was gone".to_owned());
    }
    Ok(new)
}

/// Both prompts in lower case. Words that the old one had already are the person's, and no fault.
struct Wording {
    old: String,
    new: String,
}

impl Wording {
    fn of(old: &str, new: &str) -> Self {
        Self {
            old: old.trim().to_lowercase(),
            new: new.to_lowercase().replace('’', "'"),
        }
    }

    fn is_chat(&self) -> bool {
        CHAT_OPENINGS
            .iter()
            .any(|words| self.newly_opens_with(words))
            || CHAT_PHRASES.iter().any(|words| self.newly_contains(words))
    }

    fn is_a_grade(&self) -> bool {
        let has_heading = |text: &str, heading: &str| {
            let mut lines = text.lines().map(|line| line.replace(['*', '#'], ""));
            lines.any(|line| line.trim_start_matches([' ', '-']).starts_with(heading))
        };
        let is_new =
            |heading: &&str| has_heading(&self.new, heading) && !has_heading(&self.old, heading);
        GRADE_HEADINGS.into_iter().filter(is_new).count() * 2 > GRADE_HEADINGS.len()
    }

    fn newly_opens_with(&self, words: &str) -> bool {
        self.new.starts_with(words) && !self.old.starts_with(words)
    }

    fn newly_contains(&self, words: &str) -> bool {
        self.new.contains(words) && !self.old.contains(words)
    }
}

fn has_collapsed(old: &str, new: &str) -> bool {
    let lost_half = new.len() * 2 < old.len();
    let lost_structure = count_lines(old) >= STRUCTURED_LINES && count_lines(new) == 1;
    lost_half || lost_structure
}

fn count_lines(text: &str) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).count()
}

/// Whether a line starts with `DONE:`, outside any fence and not copied from the prompt.
pub fn claims_done(prompt: &str, report: &str) -> bool {
    let mut in_fence = false;
    for line in report.lines() {
        if line.trim_start().starts_with("```") {
            in_fence = !in_fence;
        }
        if line.starts_with("DONE:") && !in_fence && !is_copied(line.trim(), prompt) {
            return true;
        }
    }
    false
}

fn is_copied(line: &str, prompt: &str) -> bool {
    let is_a_line_of_it = prompt.lines().any(|given| given.trim() == line);
    // A template such as `DONE: <summary>` may stand in the middle of a sentence of the prompt.
    let is_its_template = line.contains('<') && prompt.contains(line);
    is_a_line_of_it || is_its_template
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROMPT: &str =
        "Sort the files.\nUse one folder a year.\nWhen finished, say\nDONE: all sorted\n";

    const GRADE: &str = "GOAL: not met\nKEPT: a folder\nWASTED: no\nFAILED: dates\nNEXT: say how";

    fn rewriting(old: &str) -> Occasion {
        Occasion {
            first: PROMPT.to_owned(),
            old: old.to_owned(),
            grade: GRADE.to_owned(),
        }
    }

    fn is_refused(rewrite: &str) -> bool {
        check(&rewriting(PROMPT), rewrite).is_err()
    }

    #[test]
    fn small_gains_in_every_cycle_stop_at_twice_the_first_prompt() {
        let mut prompt = PROMPT.to_owned();
        for _ in 0..12 {
            let longer = format!("{prompt}{}", "x".repeat(prompt.len() * 18 / 100));
            prompt = check(&rewriting(&prompt), &longer).unwrap_or(prompt);
        }

        assert!((PROMPT.len() * 3 / 2..=PROMPT.len() * 2).contains(&prompt.len()));
    }

    #[test]
    fn a_prompt_that_the_person_has_made_longer_can_still_be_reworded() {
        let old = PROMPT.repeat(3);

        assert!(check(&rewriting(&old), &old.replace("year", "week")).is_ok());
    }

    #[test]
    fn a_grade_is_refused_and_a_prompt_with_one_of_its_headings_is_not() {
        assert!(is_refused(GRADE));
        assert!(is_refused(&GRADE.replace("dates", "days")));
        assert!(!is_refused(&format!("Goal: {PROMPT}")));
    }

    #[test]
    fn a_small_change_is_taken_and_keeps_the_last_line_break() {
        let changed = PROMPT.replace("year", "month");

        assert_eq!(check(&rewriting(PROMPT), changed.trim()), Ok(changed));
    }

    #[test]
    fn an_empty_rewrite_is_refused() {
        assert!(is_refused(" "));
    }

    #[test]
    fn a_fenced_rewrite_is_refused() {
        assert!(is_refused(&format!("```\n{PROMPT}```")));
    }

    #[test]
    fn talk_about_the_prompt_is_refused() {
        assert!(is_refused(&format!("Sure!\n{PROMPT}")));
        assert!(is_refused(&format!("New prompt:\n{PROMPT}")));
        assert!(is_refused(
            "I’m sorry, but I can’t\nhelp with that request at all."
        ));
    }

    #[test]
    fn chatty_words_that_the_prompt_already_had_may_stay() {
        let old = "Here is the task: sort the files, and let me know.";

        assert!(check(&rewriting(old), &old.replace("files", "mail")).is_ok());
    }

    #[test]
    fn a_rewrite_that_grows_too_much_is_refused() {
        assert!(is_refused(&PROMPT.repeat(2)));
    }

    #[test]
    fn a_rewrite_that_collapses_is_refused() {
        assert!(is_refused("Sort."));
        assert!(is_refused(&PROMPT.replace('\n', " ")));
    }

    #[test]
    fn the_runner_s_own_claim_counts() {
        assert!(claims_done(PROMPT, "Moved 12 files.\nDONE: 3 folders"));
    }

    #[test]
    fn a_denial_is_no_claim() {
        assert!(!claims_done(PROMPT, "NOT DONE: two left"));
    }

    #[test]
    fn a_quotation_is_no_claim() {
        assert!(!claims_done(PROMPT, "The prompt says\nDONE: all sorted"));
        assert!(!claims_done(PROMPT, "```\nDONE: x\n```"));
        assert!(!claims_done(PROMPT, "> DONE: x"));
    }
}
