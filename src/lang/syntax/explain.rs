//! Says what to type when the source does not parse.
//!
//! The parser knows only where it stopped and what it expected there. Each method of [`Stumble`]
//! knows one slip that people make, mostly a habit from another language.

use std::collections::BTreeSet;

use pest::error::{Error, ErrorVariant, InputLocation};
use strum::VariantNames;

use super::grammar::{Rule, punctuation};
use crate::domain::text;
use crate::lang::ast::BlockName;
use crate::lang::diagnostic::Diagnostic;

/// Enough of an unexpected word to know it by.
const MAX_TOKEN_BYTES: usize = 40;

/// The slips are tried from the most particular to the most general.
pub fn syntax_error(source: &str, error: &Error<Rule>) -> Diagnostic {
    let stumble = Stumble::new(source, error);
    stumble
        .foreign_character()
        .or_else(|| stumble.foreign_operator())
        .or_else(|| stumble.spelled_out_not())
        .or_else(|| stumble.unknown_block())
        .or_else(|| stumble.early_end())
        .or_else(|| stumble.unclosed_block())
        .or_else(|| stumble.unknown_body())
        .or_else(|| stumble.wrong_comma())
        .unwrap_or_else(|| stumble.unexpected())
}

/// The place where the parser stopped.
struct Stumble<'a> {
    /// The source up to the end of the last token that parsed.
    before: &'a str,
    /// The word or the one character that did not parse. It is empty at the end of the source.
    token: &'a str,
    token_start: usize,
    after: &'a str,
    expected: &'a [Rule],
}

impl<'a> Stumble<'a> {
    fn new(source: &'a str, error: &'a Error<Rule>) -> Self {
        let (InputLocation::Pos(position) | InputLocation::Span((position, _))) = error.location;
        // Any other white space is itself the slip.
        let rest = source[position..].trim_start_matches([' ', '\t', '\r', '\n']);
        let token_start = source.len() - rest.len();
        let word_length = rest.len() - rest.trim_start_matches(is_letter).len();
        let (token, after) = rest.split_at(rest.ceil_char_boundary(word_length.max(1)));
        let expected = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
            ErrorVariant::CustomError { .. } => &[],
        };
        Self {
            before: source[..token_start].trim_end(),
            token,
            token_start,
            after,
            expected,
        }
    }

    fn foreign_character(&self) -> Option<Diagnostic> {
        let diagnostic = match self.token {
            "“" | "”" | "„" | "‘" | "’" => {
                self.at_token("curly quotes do not make a string", "type a straight `\"`")
            }
            "'" => self.at_token("single quotes do not make a string", "type `\"`"),
            "#" => self.at_token("`#` does not start a comment", "type `//`"),
            ";" if self.expects(Rule::comma) => self.at_token("nothing ends with `;`", "type `,`"),
            ";" => self.at_token("nothing ends with `;`", "remove it"),
            "\u{a0}" => self.at_token("this is a no-break space", "type a plain space"),
            "=" if self.expects(Rule::colon) => {
                self.at_token("a field takes its value after `:`", "type `:`")
            }
            _ => return None,
        };
        Some(diagnostic)
    }

    fn foreign_operator(&self) -> Option<Diagnostic> {
        if !self.expects(Rule::operator) {
            return None;
        }
        let not_an_operator = format!("`{}` is not an operator", self.token);
        match self.token {
            "=" => Some(self.at_token("`=` does not compare", "type `==`")),
            "and" | "AND" | "&" => Some(self.at_token(&not_an_operator, "type `&&`")),
            "or" | "OR" | "|" => Some(self.at_token(&not_an_operator, "type `||`")),
            _ => None,
        }
    }

    /// `not` parses as a name, so the parser stops only at what follows it.
    fn spelled_out_not(&self) -> Option<Diagnostic> {
        if !self.before.ends_with(" not") || !self.expects(Rule::operator) {
            return None;
        }
        let end = self.before.len();
        let span = end - "not".len()..end;
        Some(Diagnostic::error(
            &span,
            "`not` is not an operator",
            "type `!`",
        ))
    }

    fn unknown_block(&self) -> Option<Diagnostic> {
        // Where the very first block fails, the parser says that it expected a program.
        if !self.expects(Rule::text_word) && !self.expects(Rule::program) {
            return None;
        }
        let not_a_block = format!("`{}` is not a block", self.token);
        let blocks = BlockName::VARIANTS;
        let diagnostic = match text::nearest(self.token, blocks.iter().copied()) {
            Some(block) if self.token.to_lowercase() == block => {
                self.at_token("block names are lower case", &format!("type `{block}`"))
            }
            Some(block) => self.at_token(&not_a_block, &format!("did you mean `{block}`?")),
            None => self.at_token(
                &not_a_block,
                &format!("the blocks are {}", blocks.join(", ")),
            ),
        };
        Some(diagnostic)
    }

    fn early_end(&self) -> Option<Diagnostic> {
        if !self.token.is_empty() {
            return None;
        }
        Some(self.after_previous("the file ends too early", &self.expectation()))
    }

    fn unclosed_block(&self) -> Option<Diagnostic> {
        let starts_a_block =
            BlockName::VARIANTS.contains(&self.token) && self.after.trim_start().starts_with('{');
        if !starts_a_block || !self.expects(Rule::close_brace) {
            return None;
        }
        let message = format!("the block before `{}` is never closed", self.token);
        Some(self.after_previous(&message, "type `}` here"))
    }

    fn unknown_body(&self) -> Option<Diagnostic> {
        if !self.expects(Rule::helper_word) {
            return None;
        }
        let label = "begin it with `shell`, `wasm` or `script`";
        Some(self.at_token("this is no kind of body", label))
    }

    fn wrong_comma(&self) -> Option<Diagnostic> {
        if self.token == "," && self.expects(Rule::tool_word) {
            return Some(self.at_token("tools have no comma between them", "remove it"));
        }
        let starts_an_item =
            self.token.starts_with(is_letter) || ["\"", "(", "!"].contains(&self.token);
        if starts_an_item && self.expects(Rule::comma) {
            return Some(self.after_previous("a comma is missing", "type `,` here"));
        }
        None
    }

    fn unexpected(&self) -> Diagnostic {
        let token = text::head(self.token, MAX_TOKEN_BYTES).escape_debug();
        self.at_token(&format!("unexpected `{token}`"), &self.expectation())
    }

    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    /// "expected a name, a value or `}`"
    fn expectation(&self) -> String {
        let mut choices = BTreeSet::new();
        for &rule in self.expected {
            // A call or an index could follow any name, but is rarely what is missing.
            let continues_an_operand = matches!(rule, Rule::open_paren | Rule::open_bracket);
            if !(continues_an_operand && self.expects(Rule::operator)) {
                choices.extend(describe(rule));
            }
        }
        let choices = Vec::from_iter(choices);
        match choices.as_slice() {
            [] => "expected something else".to_owned(),
            [only] => format!("expected {only}"),
            [others @ .., last] => format!("expected {} or {last}", others.join(", ")),
        }
    }

    fn at_token(&self, message: &str, label: &str) -> Diagnostic {
        let span = self.token_start..self.token_start + self.token.len();
        Diagnostic::error(&span, message, label)
    }

    /// For what is missing, which belongs straight after the last token, perhaps lines above.
    fn after_previous(&self, message: &str, label: &str) -> Diagnostic {
        let end = self.before.len();
        Diagnostic::error(&(end..end), message, label)
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A rule in a person's words, unless it would mean nothing to them.
fn describe(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::operator => "an operator",
        Rule::name | Rule::entry | Rule::parameter | Rule::parameters => "a name",
        Rule::string => "a string in double quotes",
        Rule::operand | Rule::expression | Rule::prefix | Rule::int | Rule::float => "a value",
        Rule::type_ => "a type",
        Rule::tool | Rule::tool_word => "`tool`",
        Rule::shell_word => "`shell`",
        Rule::helper_word => "`wasm`, `script`",
        Rule::files_word => "`files`",
        Rule::access_word => "`read` or `write`",
        Rule::object => "`{`",
        _ => return punctuation(rule).map(|characters| format!("`{characters}`")),
    };
    Some(words.to_owned())
}
