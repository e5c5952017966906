//! What may become the next prompt, and what counts as the runner's "done".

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
const CHAT_ANYWHERE: [&str; 7] = [
    "let me know",
    "hope this helps",
    "changes made",
    "revised prompt",
    "updated prompt",
    "new prompt",
    "rewritten prompt",
];

pub fn most_bytes(old: &str) -> usize {
    old.len() + old.len() / 5
}

/// The new prompt, or what is wrong with the rewrite.
pub fn check(old: &str, rewrite: &str) -> Result<String, String> {
    let (new, lower, old_lower) = (
        rewrite.trim(),
        rewrite.trim().to_lowercase().replace('’', "'"),
        old.trim().to_lowercase(),
    );
    let opens = |words: &&str| lower.starts_with(words) && !old_lower.starts_with(words);
    let brings = |words: &&str| lower.contains(words) && !old_lower.contains(words);
    let lines = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    let whole = format!("{new}{}", if old.ends_with('\n') { "\n" } else { "" });
    Err(match () {
        () if new.is_empty() => "it was empty or cut off".into(),
        () if ["```", "~~~", "<prompt.md>"].iter().any(opens) => "it was wrapped in a fence".into(),
        () if CHAT_OPENINGS.iter().any(opens) || CHAT_ANYWHERE.iter().any(brings) => {
            "it talked about the prompt instead of being it".into()
        }
        () if whole.len() > most_bytes(old) => {
            format!(
                "it had {} characters, over 20% more than the {} before",
                whole.len(),
                old.len()
            )
        }
        () if new.len() * 2 < old.trim().len() || lines(old) >= 4 && lines(new) == 1 => {
            "it collapsed: most of the prompt was gone".into()
        }
        () => return Ok(whole),
    })
}

/// A line that starts with `DONE:`, outside any fence and not copied from the prompt.
pub fn claims_done(prompt: &str, report: &str) -> bool {
    let mut fenced = false;
    report.lines().any(|line| {
        fenced ^= line.trim_start().starts_with("```");
        let quoted = prompt.lines().any(|given| given.trim() == line.trim())
            || line.contains('<') && prompt.contains(line.trim());
        line.starts_with("DONE:") && !fenced && !quoted
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROMPT: &str =
        "Sort the files.\nUse one folder a year.\nWhen finished, say\nDONE: all sorted\n";

    #[test]
    fn a_rewrite_that_would_ruin_the_prompt_is_refused() {
        let ruined = [
            " ".into(),
            "Sort.".into(),
            format!("```\n{PROMPT}```"),
            format!("Sure!\n{PROMPT}"),
            format!("New prompt:\n{PROMPT}"),
            "I’m sorry, but I can’t\nhelp with that request at all.".into(),
            PROMPT.repeat(2),
            PROMPT.replace('\n', " "),
        ];
        for rewrite in ruined {
            assert!(check(PROMPT, &rewrite).is_err(), "{rewrite}");
        }
        assert_eq!(
            check(PROMPT, PROMPT.replace("year", "month").trim()).unwrap(),
            PROMPT.replace("year", "month")
        );
    }

    #[test]
    fn only_the_runner_s_own_claim_counts() {
        assert!(claims_done(PROMPT, "Moved 12 files.\nDONE: 3 folders"));
        for report in [
            "NOT DONE: two left",
            "The prompt says\nDONE: all sorted",
            "```\nDONE: x\n```",
            "> DONE: x",
        ] {
            assert!(!claims_done(PROMPT, report), "{report}");
        }
    }
}
