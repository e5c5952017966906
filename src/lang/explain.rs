//! Says what to type when the source does not parse.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::Diagnostic;
use super::parse::Rule;
use crate::domain::text;

pub const MAX_DEPTH: usize = 64;
const BLOCKS: [&str; 10] = [
    "task",
    "state",
    "tools",
    "invariant",
    "strategy",
    "until",
    "fallback",
    "model",
    "limits",
    "verify",
];

pub fn too_deep(at: usize) -> Diagnostic {
    Diagnostic::error(
        &(at..at),
        format!("this is nested deeper than {MAX_DEPTH}"),
        "split it into simpler parts",
    )
}

/// One pass before parsing, for what would otherwise overflow the stack or be reported far from its cause.
pub fn survey(source: &str) -> Result<(), Diagnostic> {
    let (bytes, mut at, mut depth) = (source.as_bytes(), 0, 0usize);
    while let Some(byte) = bytes.get(at) {
        let unclosed = |what: &str, end: &str| {
            Diagnostic::error(
                &(at..at + 1),
                format!("this {what} is never closed"),
                format!("end it with `{end}`"),
            )
        };
        at = match (byte, bytes.get(at + 1)) {
            (b'"', _) => {
                let mut end = at + 1;
                while *bytes.get(end).ok_or_else(|| unclosed("string", "\""))? != b'"' {
                    end += if bytes[end] == b'\\' { 2 } else { 1 };
                }
                end + 1
            }
            (b'/', Some(b'/')) => source[at..].find('\n').map_or(source.len(), |end| at + end),
            (b'/', Some(b'*')) => {
                at + 4
                    + source[at + 2..]
                        .find("*/")
                        .ok_or_else(|| unclosed("comment", "*/"))?
            }
            // The block's own braces do not count.
            (b'(' | b'[' | b'{', _) if depth > MAX_DEPTH => return Err(too_deep(at)),
            (b'(' | b'[' | b'{', _) => {
                depth += 1;
                at + 1
            }
            (b')' | b']' | b'}', _) => {
                depth = depth.saturating_sub(1);
                at + 1
            }
            _ => at + 1,
        };
    }
    Ok(())
}

pub fn punctuation(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::open_brace => "`{`",
        Rule::close_brace => "`}`",
        Rule::open_paren => "`(`",
        Rule::close_paren => "`)`",
        Rule::open_bracket => "`[`",
        Rule::close_bracket => "`]`",
        Rule::comma => "`,`",
        Rule::colon => "`:`",
        Rule::arrow => "`->`",
        _ => return None,
    })
}

fn describe(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::operator => Some("an operator"),
        Rule::name | Rule::entry | Rule::parameter | Rule::parameters => Some("a name"),
        Rule::string => Some("a string in double quotes"),
        Rule::operand | Rule::expression | Rule::prefix | Rule::int | Rule::float => {
            Some("a value")
        }
        Rule::type_ => Some("a type"),
        Rule::tool | Rule::tool_word => Some("`tool`"),
        Rule::shell_word => Some("`shell`"),
        Rule::object => Some("`{`"),
        _ => punctuation(rule),
    }
}

pub fn syntax_error(source: &str, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let expected: &[Rule] = if let ErrorVariant::ParsingError { positives, .. } = &error.variant {
        positives
    } else {
        &[]
    };
    let rest = source[at..].trim_start_matches([' ', '\t', '\r', '\n']);
    let at = source.len() - rest.len();
    let word = &rest[..rest
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(rest.len())];
    let token = if word.is_empty() {
        &rest[..rest.ceil_char_boundary(1)]
    } else {
        word
    };
    let here =
        |message: &str, label: &str| Diagnostic::error(&(at..at + token.len()), message, label);
    let before = source[..at].trim_end();
    let after_previous = before.len()..before.len();
    let wants = |rule| expected.contains(&rule);
    let starts_item = !word.is_empty() || ["\"", "(", "!"].contains(&token);

    match token {
        "“" | "”" | "„" | "‘" | "’" => {
            here("curly quotes do not make a string", "type a straight `\"`")
        }
        "'" => here("single quotes do not make a string", "type `\"`"),
        "#" => here("`#` does not start a comment", "type `//`"),
        ";" => here(
            "nothing ends with `;`",
            if wants(Rule::comma) {
                "type `,`"
            } else {
                "remove it"
            },
        ),
        "\u{a0}" => here("this is a no-break space", "type a plain space"),
        "=" if wants(Rule::colon) => here("a field takes its value after `:`", "type `:`"),
        "=" if wants(Rule::operator) => here("`=` does not compare", "type `==`"),
        "and" | "AND" | "&" if wants(Rule::operator) => {
            here(&format!("`{token}` is not an operator"), "type `&&`")
        }
        "or" | "OR" | "|" if wants(Rule::operator) => {
            here(&format!("`{token}` is not an operator"), "type `||`")
        }
        _ if before.ends_with(" not") && wants(Rule::operator) => Diagnostic::error(
            &(before.len() - 3..before.len()),
            "`not` is not an operator",
            "type `!`",
        ),
        _ if wants(Rule::text_word) || wants(Rule::program) => match text::nearest(token, BLOCKS) {
            Some(block) if token.to_lowercase() == block => {
                here("block names are lower case", &format!("type `{block}`"))
            }
            Some(block) => here(
                &format!("`{token}` is not a block"),
                &format!("did you mean `{block}`?"),
            ),
            None => here(
                &format!("`{token}` is not a block"),
                &format!("the blocks are {}", BLOCKS.join(", ")),
            ),
        },
        "" => Diagnostic::error(
            &after_previous,
            "the file ends too early",
            format!("expected {}", choices(expected)),
        ),
        _ if wants(Rule::close_brace)
            && BLOCKS.contains(&word)
            && rest[word.len()..].trim_start().starts_with('{') =>
        {
            Diagnostic::error(
                &after_previous,
                format!("the block before `{word}` is never closed"),
                "type `}` here",
            )
        }
        "," if wants(Rule::tool_word) => here("tools have no comma between them", "remove it"),
        _ if wants(Rule::comma) && starts_item => {
            Diagnostic::error(&after_previous, "a comma is missing", "type `,` here")
        }
        _ => here(
            &format!("unexpected `{}`", text::head(token, 40).escape_debug()),
            &format!("expected {}", choices(expected)),
        ),
    }
}

fn choices(expected: &[Rule]) -> String {
    let mut names: Vec<_> = expected.iter().filter_map(|rule| describe(*rule)).collect();
    if names.contains(&"an operator") {
        names.retain(|name| !["`(`", "`[`"].contains(name));
    }
    names.sort_unstable();
    names.dedup();
    match names.split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => "something else".to_owned(),
    }
}
