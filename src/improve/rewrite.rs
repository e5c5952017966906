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

/// The longest that a rewrite may be. Unchecked, a prompt gains a rule in every cycle.
pub fn most_bytes(old: &str) -> usize {
    old.len() + old.len() / 5
}

/// Returns the new prompt, or what is wrong with the rewrite, in words that follow "because".
pub fn check(old: &str, rewrite: &str) -> Result<String, String> {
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
    if old.ends_with('\n') {
        new.push('\n');
    }
    if new.len() > most_bytes(old) {
        return Err(format!(
            "it had {} characters, over 20% more than the {} before",
            new.len(),
            old.len()
        ));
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

    fn is_refused(rewrite: &str) -> bool {
        check(PROMPT, rewrite).is_err()
    }

    #[test]
    fn a_small_change_is_taken_and_keeps_the_last_line_break() {
        let changed = PROMPT.replace("year", "month");

        assert_eq!(check(PROMPT, changed.trim()), Ok(changed));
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

        assert!(check(old, &old.replace("files", "mail")).is_ok());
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
