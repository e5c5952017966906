//! The words in which servers say that a request does not fit the model's window.

use std::sync::LazyLock;

use regex::Regex;

/// In lower case.
const SIGNS: &[&str] = &[
    "context length",
    "context_length",
    "context size",
    "context_size",
    "context window",
    "contextwindowexceeded",
    "context limit",
    "max_model_len",
    "maximum model length",
    "maximum prompt length",
    "maximum allowed length",
    "prompt is too long",
    "input is too long",
    "too many input tokens",
    "exceeds the maximum number of tokens allowed",
    "exceed the configured limit",
    "exceeded model token limit",
    "range of input length",
    "reduce the length of the messages",
    "tokens + `max_new_tokens` must be",
    "request_too_large",
];

const NAMES_OF_THE_CAP: [&str; 3] = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
/// A lower number in a complaint is something else, such as a status.
const LEAST_CAP: u64 = 1000;

/// The number that follows these words is the window.
static STATED_WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    let words = [
        "context (length|size|window) (is|of)( only)? ",
        r"(context size|allowed length) \(",
        "must be <= ",
        r#""n_ctx": ?"#,
    ];
    let words = words.join("|");
    Regex::new(&format!("({words})(?<tokens>[0-9]{{3,9}})")).expect("the pattern is tested")
});

/// `body` is all of the server's answer.
pub fn is_told_in(body: &str) -> bool {
    let body = body.to_lowercase();
    SIGNS.iter().any(|sign| body.contains(sign))
}

/// The largest cap below `sent` that a complaint about a reply's cap names.
pub fn cap_stated_in(words: &str, sent: u64) -> Option<u64> {
    if !NAMES_OF_THE_CAP.iter().any(|name| words.contains(name)) {
        return None;
    }
    let numbers = words
        .split(|it: char| !it.is_ascii_digit())
        .flat_map(str::parse);
    numbers
        .filter(|tokens| (LEAST_CAP..sent).contains(tokens))
        .max()
}

pub fn window_stated_in(body: &str) -> Option<u64> {
    let body = body.to_lowercase();
    STATED_WINDOW.captures(&body)?["tokens"].parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_server_s_words_are_known_with_the_window_that_they_state() {
        for (words, window) in [
            (
                "request (5000 tokens) exceeds the available context size (4096 tokens)",
                Some(4096),
            ),
            (
                r#"{"type":"exceed_context_size_error","n_ctx":2048}"#,
                Some(2048),
            ),
            (
                "This model's maximum context length is 16384 tokens.",
                Some(16_384),
            ),
            (
                "the model is loaded with context length of only 4096 tokens",
                Some(4096),
            ),
            ("the input length exceeds the context length", None),
            ("Input is too long for requested model.", None),
            (
                "Please reduce the length of the messages or completion.",
                None,
            ),
            (
                "`inputs` tokens + `max_new_tokens` must be <= 4096",
                Some(4096),
            ),
            (
                "Input length (5000 tokens) exceeds the maximum allowed length (4096 tokens)",
                Some(4096),
            ),
        ] {
            assert!(is_told_in(words), "{words}");
            assert_eq!(window_stated_in(words), window, "{words}");
        }
    }

    #[test]
    fn a_limit_on_tokens_a_minute_is_no_overflow() {
        assert!(!is_told_in(
            "Too many tokens, please wait before trying again."
        ));
    }
}
