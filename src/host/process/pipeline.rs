//! Shell pipelines, whose exit status needs care.

/// The status of a writer whose reader had seen enough, as in `cat log | grep -q x`.
///
/// It is 128 plus SIGPIPE, and no sign that anything went wrong.
pub const BROKEN_PIPE: i32 = 141;

/// Whether a shell command may hold a pipeline. A quoted `|` counts too, which does no harm.
pub fn has_pipeline(command: &str) -> bool {
    command.replace("||", "").contains('|')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_is_told_from_a_logical_or() {
        assert!(has_pipeline("pytest | tail"));
        assert!(!has_pipeline("pytest || true"));
    }
}
