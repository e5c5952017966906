//! The little that an outline has to know of a language: its comments, its strings, and how its
//! bodies begin and end.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Python,
    Ruby,
    Shell,
    Rust,
    /// JavaScript, Go, Java and the others that are written like C.
    Braces,
}

const IN_BRACES: &[&str] = &[
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "go", "java", "kt", "cs", "swift", "php", "c", "h",
    "cc", "cpp", "hpp",
];

const LABELS: &[&str] = &["public:", "protected:", "private:"];

// Comments and strings of one line are matched too, so that a quote in one opens nothing.
const ON_ONE_LINE: &str = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#;
const SLASHED_COMMENT: &str = r"//.*|/\*(?s:.*?)\*/";

static QUOTED_WITH_HASHES: LazyLock<Regex> = LazyLock::new(|| {
    compiled(&format!(
        r#"#.*|(?s:"""(?:[^\\]|\\.)*?"""|'''(?:[^\\]|\\.)*?''')|{ON_ONE_LINE}"#
    ))
});
static QUOTED_IN_RUST: LazyLock<Regex> = LazyLock::new(|| {
    let raw = r###"r##".*?"##|r#".*?"#|(?-u:\b)r"[^"]*""###;
    compiled(&format!(
        r#"{SLASHED_COMMENT}|'\\?"'|(?s:{raw}|"(?:[^"\\]|\\.)*")"#
    ))
});
static QUOTED_IN_BRACES: LazyLock<Regex> = LazyLock::new(|| {
    compiled(&format!(
        r#"{SLASHED_COMMENT}|(?s:""".*?"""|`(?:[^`\\]|\\.)*`)|{ON_ONE_LINE}"#
    ))
});

pub(super) fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant, and tested")
}

impl Syntax {
    /// `None` for a file that is not source in a language that we can outline.
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "py" | "pyi" => Some(Self::Python),
            "rb" => Some(Self::Ruby),
            "sh" | "bash" => Some(Self::Shell),
            "rs" => Some(Self::Rust),
            other => IN_BRACES.contains(&other).then_some(Self::Braces),
        }
    }

    /// For each line, whether it begins inside a string or a comment.
    pub fn quoted_lines(self, text: &str) -> Vec<bool> {
        let quoted = match self {
            Self::Python | Self::Ruby | Self::Shell => &QUOTED_WITH_HASHES,
            Self::Rust => &QUOTED_IN_RUST,
            Self::Braces => &QUOTED_IN_BRACES,
        };
        let mut spans = quoted.find_iter(text).peekable();
        let mut start = 0;
        let mut is_quoted = Vec::new();
        for line in text.split_inclusive('\n') {
            while spans.next_if(|span| span.end() <= start).is_some() {}
            is_quoted.push(spans.peek().is_some_and(|span| span.start() < start));
            start += line.len();
        }
        is_quoted
    }

    /// Whether three quotes are never closed, so that two of them read as an empty string.
    pub fn leaves_a_string_open(self, text: &str) -> bool {
        let mut spans = QUOTED_WITH_HASHES.find_iter(text);
        self == Self::Python
            && spans.any(|span| {
                let from_its_start = &text[span.start()..];
                span.len() == 2
                    && ["'''", "\"\"\""]
                        .iter()
                        .any(|it| from_its_start.starts_with(it))
            })
    }

    /// This and the next two take a line without its indent.
    ///
    /// A label, such as `public:`, counts as a comment, since it too may stand at any margin.
    pub fn is_comment(self, line: &str) -> bool {
        match self {
            Self::Python | Self::Ruby | Self::Shell => line.starts_with('#'),
            Self::Braces if LABELS.contains(&line) => true,
            Self::Rust | Self::Braces => line.starts_with("//") || line.starts_with("/*"),
        }
    }

    pub fn is_decorator(self, line: &str) -> bool {
        match self {
            Self::Python | Self::Braces => line.starts_with('@'),
            Self::Rust => line.starts_with("#["),
            Self::Ruby | Self::Shell => false,
        }
    }

    pub(super) fn continues_a_statement(self, line: &str) -> bool {
        let words: &[&str] = match self {
            Self::Python => &["else", "elif", "except", "finally"],
            Self::Ruby => &["end", "else", "elsif", "when", "rescue", "ensure"],
            Self::Shell => &["then", "else", "elif", "fi", "do", "done", "esac"],
            Self::Rust => &["else", "where"],
            Self::Braces => &["else", "catch", "finally"],
        };
        let first_word = line.split([' ', ':', '{', '(']).next().unwrap_or_default();
        line.starts_with([')', ']', '}', '{', '>']) || words.contains(&first_word)
    }

    pub(super) fn opens_a_body(self, line: &str) -> bool {
        let code_before = |comment| line.split(comment).next().unwrap_or_default().trim_end();
        match self {
            Self::Python => code_before(" #").ends_with(':'),
            Self::Ruby => true,
            Self::Shell => code_before(" #").ends_with('{'),
            Self::Rust | Self::Braces => code_before(" //").ends_with('{'),
        }
    }
}
