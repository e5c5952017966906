//! Rust as tokens, in a form that neither rustfmt nor a move to another module changes.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// The parser recurses once for each level of an expression or a type. Real code stays far below
/// this many.
const MAX_DEPTH: usize = 2000;

/// Attributes that do not change what a test does.
const INERT_ATTRIBUTES: &[&str] = &["doc", "allow", "expect", "rustfmt"];

/// The tokens without comments, imports, visibility, and what rustfmt may add or take away.
pub fn canonical(tokens: TokenStream) -> Vec<String> {
    let mut words = Vec::new();
    push_all(tokens, &mut words);
    words
}

fn push_all(tokens: TokenStream, words: &mut Vec<String>) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => push_group(&group, words),
            TokenTree::Ident(word) if word == "pub" => {
                tokens.next_if(|next| is_group(next, Delimiter::Parenthesis));
            }
            TokenTree::Ident(word)
                if word == "use" && !tokens.peek().is_some_and(|next| is_mark(next, '<')) =>
            {
                tokens.find(|next| is_mark(next, ';'));
            }
            TokenTree::Punct(mark) if mark.as_char() == '#' => {
                if tokens.next_if(is_inert_attribute).is_none() {
                    push("#", words);
                }
            }
            TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
                // A string that goes on after a backslash may be indented anew.
                syn::Lit::Str(string) => words.push(format!("{:?}", string.value())),
                _ => words.push(literal.to_string()),
            },
            other => push(&other.to_string(), words),
        }
    }
}

fn push_group(group: &Group, words: &mut Vec<String>) {
    let is_arm = matches!(words.as_slice(), [.., a, b] if a == "=" && b == ">");
    let is_closure = words.last().is_some_and(|last| last == "|");
    let (open, close) = match group.delimiter() {
        // rustfmt adds and removes the braces of these as the line's length demands, and gives a
        // macro's arm braces for its parentheses.
        Delimiter::Brace | Delimiter::Parenthesis if is_arm => ("", ","),
        Delimiter::Brace if is_closure => ("", ""),
        Delimiter::Brace => ("{", "}"),
        Delimiter::Parenthesis => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::None => ("", ""),
    };
    push(open, words);
    push_all(group.stream(), words);
    words.pop_if(|last| last == "," || last == ";");
    push(close, words);
}

/// Leaves out the commas that are optional.
fn push(word: &str, words: &mut Vec<String>) {
    if matches!(word, ">" | "{") {
        words.pop_if(|last| last == ",");
    }
    let needs_no_comma = words.last().is_some_and(|last| last == "," || last == "}");
    if word.is_empty() || (word == "," && needs_no_comma) {
        return;
    }
    words.push(word.to_owned());
}

fn is_inert_attribute(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else {
        return false;
    };
    let first = group.stream().into_iter().next();
    matches!(first, Some(TokenTree::Ident(name)) if INERT_ATTRIBUTES.iter().any(|it| name == it))
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// Whether parsing these could overflow the stack. Any token of a statement may open a level, as
/// in `!!!x`, so this counts them all.
pub fn nests_too_deeply(tokens: TokenStream, outer_depth: usize) -> bool {
    let mut depth = outer_depth;
    // Between `<` and `>`, or a closure's bars, a comma does not end what is open.
    let mut comma_ends_it = true;
    let mut follows_block = false;
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        // A long comment is a long row of attributes, which are side by side.
        if is_mark(&token, '#') {
            tokens.next_if(|next| is_mark(next, '!'));
            if let Some(TokenTree::Group(attribute)) = tokens.next()
                && (depth >= MAX_DEPTH || nests_too_deeply(attribute.stream(), depth + 1))
            {
                return true;
            }
            continue;
        }
        let begins_anew = match &token {
            TokenTree::Ident(word) => follows_block && word != "else" && word != "as",
            _ => is_mark(&token, ';') || (is_mark(&token, ',') && comma_ends_it),
        };
        if begins_anew {
            depth = outer_depth;
            comma_ends_it = true;
        }
        if is_mark(&token, '<') || is_mark(&token, '|') {
            comma_ends_it = false;
        }
        follows_block = is_group(&token, Delimiter::Brace);
        depth += 1;
        if depth > MAX_DEPTH {
            return true;
        }
        if let TokenTree::Group(group) = token
            && nests_too_deeply(group.stream(), depth)
        {
            return true;
        }
    }
    false
}
