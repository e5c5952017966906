//! Finds the blocks in a reply, each with the file that the model names for it, and the lines that
//! ask for something.

use std::sync::LazyLock;

use regex::Regex;

use crate::tools::outline::{Syntax, indent_of};

/// `show PATH`, perhaps with a line or a definition, and `remove NAME from PATH`.
static SHOW: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"(?i)^show:? +(\S+?)(?:(?::| +(?:from +)?(?:line +|offset +)?)([\w.]+?))?\.?$")
});
static REMOVE: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"(?i)^remove +([\w.$]+) +from +(\S+?)\.?$"));
/// A line that is only a path, as a heading, a comment or a title has it.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"(?:[#/*-]+ +|[0-9]+\. +)?(?:(?i:file|path|in|updated?|corrected|fixed):? +)?";
    compiled(&format!(r"^{before}([\w./@-]+)(?:, lines .*)?:?$"))
});

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant, and tested")
}

#[derive(Debug, PartialEq)]
pub enum Request {
    Block(Block),
    Show { path: String, at: Option<String> },
    Remove { name: String, path: String },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The path that stands by itself above the block, on its fence, or in its first line.
    pub label: Option<String>,
    /// The line of text above it, which may mention a path.
    pub introduction: String,
    /// The first word on its fence, in lower case.
    pub language: String,
    pub code: String,
    pub is_closed: bool,
}

/// `paths` are the project's. Only one of those can be a label without having an extension.
pub fn requests(text: &str, paths: &[String]) -> Vec<Request> {
    let mut requests = Vec::new();
    let mut above = "";
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if let Some(fence) = Fence::opened_by(line) {
            let block = fence.read_block(above, &mut lines, paths);
            // Models put a request in a fence too, since that is how they are asked to answer.
            match request_in(block.code.trim()).filter(|_| block.label.is_none()) {
                Some(request) => requests.push(request),
                None => requests.extend(split_at_labels(block, paths).map(Request::Block)),
            }
            above = "";
        } else if !line.trim().is_empty() {
            requests.extend(request_in(line));
            above = line;
        }
    }
    requests
}

fn request_in(line: &str) -> Option<Request> {
    let line = without_emphasis(line);
    if let Some(found) = REMOVE.captures(&line) {
        let name = found[1].to_owned();
        return path_in(&found[2], &[]).map(|path| Request::Remove { name, path });
    }
    let found = SHOW.captures(&line)?;
    let at = found.get(2).map(|at| at.as_str().to_owned());
    path_in(&found[1], &[]).map(|path| Request::Show { path, at })
}

struct Fence<'a> {
    indent: &'a str,
    mark: &'a str,
    info: &'a str,
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let fence = line.trim();
        let info = fence.trim_start_matches('`');
        let mark = &fence[..fence.len() - info.len()];
        (mark.len() >= 3 && !info.contains('`')).then(|| Self {
            indent: indent_of(line),
            mark,
            info,
        })
    }

    /// A fence that is further in than this one is part of the code, as in a docstring.
    fn is_closed_by(&self, line: &str) -> bool {
        let is_only_a_mark = line.trim().chars().all(|letter| letter == '`');
        is_only_a_mark
            && line.trim().len() >= self.mark.len()
            && indent_of(line).len() < self.indent.len() + 4
    }

    fn read_block(
        &self,
        above: &str,
        lines: &mut impl Iterator<Item = &'a str>,
        paths: &[String],
    ) -> Block {
        let mut words = self.info.split([' ', ':', '=', '"']);
        let language = words.clone().next().unwrap_or_default().to_lowercase();
        let on_the_fence = words.find_map(|word| path_in(word, paths));
        let mut block = Block {
            label: on_the_fence.or_else(|| label_in(above, paths)),
            introduction: above.to_owned(),
            language,
            ..Block::default()
        };
        // The blocks in a document, which say their language, end before the document does.
        let mut is_in_inner_block = false;
        for line in lines {
            if self.is_closed_by(line) && !std::mem::take(&mut is_in_inner_block) {
                block.is_closed = true;
                break;
            }
            is_in_inner_block |= Self::opened_by(line).is_some_and(|it| {
                it.mark == self.mark && it.indent == self.indent && !it.info.is_empty()
            });
            block.code += line.strip_prefix(self.indent).unwrap_or(line);
            block.code.push('\n');
        }
        block
    }
}

/// One fence may hold several files, each under a comment with its path.
fn split_at_labels(block: Block, paths: &[String]) -> impl Iterator<Item = Block> {
    let empty = Block {
        code: String::new(),
        ..block.clone()
    };
    let is_source = |path: &String| Syntax::of(path).is_some();
    // Text such as a list of files has paths on lines of their own, and they are its content.
    let may_have_labels = block.label.as_ref().is_none_or(is_source);
    let mut blocks = Vec::new();
    let mut current = empty.clone();
    for line in block.code.split_inclusive('\n') {
        let is_first = current.code.trim().is_empty() && blocks.is_empty();
        let may_name_a_new_file = is_first && line.starts_with(['#', '/']);
        let label = label_in(line, paths)
            .filter(|_| may_have_labels && indent_of(line).is_empty())
            .filter(|path| paths.contains(path) || (may_name_a_new_file && is_source(path)));
        if label.is_none() {
            current.code += line;
            continue;
        }
        let next = Block {
            label,
            ..empty.clone()
        };
        let finished = std::mem::replace(&mut current, next);
        if !finished.code.trim().is_empty() {
            blocks.push(finished);
        }
    }
    blocks.push(current);
    blocks.into_iter()
}

fn label_in(line: &str, paths: &[String]) -> Option<String> {
    path_in(&LABEL.captures(&without_emphasis(line))?[1], paths)
}

/// The words that have the form of a path, each once.
pub fn paths_in_sentence(sentence: &str) -> Vec<String> {
    let ends_a_word = |letter: char| letter.is_whitespace() || "`*\"'(),:;".contains(letter);
    let mut paths = Vec::new();
    for word in sentence.split(ends_a_word) {
        let path = path_in(word.trim_end_matches('.'), &[]);
        paths.extend(path.filter(|path| !paths.contains(path)));
    }
    paths
}

/// The word as a path, if it is one of the project's or has an extension.
fn path_in(word: &str, paths: &[String]) -> Option<String> {
    let path = word.strip_prefix("./").unwrap_or(word);
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension = extension.starts_with(|letter: char| letter.is_ascii_lowercase())
        && !extension.contains(|letter: char| !letter.is_ascii_alphanumeric());
    let is_new_in_a_folder = path.trim_matches('/').contains('/');
    let is_known = paths.iter().any(|known| known == path);
    (has_extension || is_new_in_a_folder || is_known).then(|| path.to_owned())
}

fn without_emphasis(line: &str) -> String {
    line.replace("**", "").replace('`', "").trim().to_owned()
}
