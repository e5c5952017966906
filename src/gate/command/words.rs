//! Splits a command line roughly as a shell would.

const OPERATORS: &[&str] = &["&&", "||", "|"];

/// The words of each simple command in a line, without the variables that are set before it.
///
/// An operator counts only with space around it, and a line with an open quote has no words.
pub fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut current: Vec<String> = Vec::new();
    for token in shlex::split(line).unwrap_or_default() {
        let word = token.trim_end_matches(';');
        let is_operator = OPERATORS.contains(&word);
        let is_assignment = current.is_empty() && word.contains('=');
        if !word.is_empty() && !is_operator && !is_assignment {
            current.push(word.to_owned());
        }
        if is_operator || token.ends_with(';') {
            commands.push(std::mem::take(&mut current));
        }
    }
    commands.push(current);
    commands
}

/// A program's name without its folder.
pub fn base_name(program: &str) -> &str {
    match program.rsplit_once('/') {
        Some((_folder, name)) => name,
        None => program,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_separate_commands_unless_they_are_inside_a_quoted_word() {
        let commands = simple_commands("CI=1 make all; grep 'a | b' log && wc");

        assert_eq!(
            commands,
            [&["make", "all"][..], &["grep", "a | b", "log"], &["wc"]]
        );
    }
}
