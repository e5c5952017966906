//! Finds where a block only stands for code that it does not write out.

use crate::tools::outline::{Outline, Part, Role, Syntax, words_of};
use crate::tools::placeholder::placeholder_for;

/// How a function ends that is given on one line and without its body.
const BODILESS_ENDS: &[&str] = &[":", "{", "...", "... }"];
/// An honest comment may begin with these too, so they count only where code has gone.
const WORDS_FOR_THE_REST: &[&str] = &["rest", "remaining", "existing", "other", "previous"];

/// A function whose body only stands for the one that it has.
pub fn is_a_stub(outline: &Outline, part: &Part) -> bool {
    let stands_in = |member: &Part| member.is_prose() || member.does_nothing();
    let heading = outline.heading(part).trim_end();
    let has_no_body = match &part.members[..] {
        [] => part.lines.len() == 1 && BODILESS_ENDS.iter().any(|end| heading.ends_with(end)),
        members => members.iter().all(stands_in),
    };
    part.role == Role::Function && has_no_body
}

/// The line of the block's part that stands for code which `old_text` has.
pub fn placeholder_in(block: &Outline, part: &Part, old_text: &str) -> Option<String> {
    let text = block.text_of(part.lines.clone());
    if let Some(line) = placeholder_for(old_text, &text) {
        return Some(line.to_owned());
    }
    let lines_of_code = |text: &str| {
        let lines = text.lines().map(str::trim);
        let code = lines.filter(|line| !line.is_empty() && !block.syntax.is_comment(line));
        code.count()
    };
    let has_shrunk = lines_of_code(&text) < lines_of_code(old_text);
    let stands_for_code = |line: &&str| {
        let is_only_dots = line.trim_matches(['#', '/', ' ', '\t']) == "...";
        let is_new = !old_text.lines().any(|old| old.trim() == *line);
        is_new && (is_only_dots || (has_shrunk && speaks_of_the_rest(line, block.syntax)))
    };
    // Nothing closes a function of Python, so a comment just below it may be its end.
    let below = block.lines.get(part.lines.end).copied();
    let below = below.filter(|_| has_shrunk && block.syntax == Syntax::Python);
    let mut lines = text.lines().chain(below).map(str::trim);
    lines.find(stands_for_code).map(String::from)
}

fn speaks_of_the_rest(line: &str, syntax: Syntax) -> bool {
    let begins_with_dots = line
        .trim_start_matches(['#', '/', '*', ' '])
        .starts_with("...");
    let words = line.to_lowercase();
    let first_word = words_of(&words).find(|word| *word != "the");
    syntax.is_comment(line)
        && (begins_with_dots || first_word.is_some_and(|it| WORDS_FOR_THE_REST.contains(&it)))
}
