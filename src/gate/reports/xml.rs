//! Turns a report's bytes into an XML document, and the document's strings into plain text.
//!
//! Runners copy whatever a test printed into their reports, so many are not strictly XML. A stray
//! byte must not cost the whole reading. A broken structure must, since tests may be missing.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::{Captures, Regex};
use roxmltree::{Document, Error, Node, ParsingOptions};

use super::files::is_named_xml;
use crate::domain::text;
use crate::host::Secrets;

/// A report of 100,000 tests takes about 15 MiB without their output.
const MAX_MIB: u64 = 64;

/// Elements and pieces of text. A test takes two to ten, and each costs some 70 bytes of memory.
const MAX_NODES: u32 = 2_000_000;

/// The root element is looked for this far, which leaves room for a licence before it.
const HEAD_BYTES: u64 = 16 * 1024;

/// Stands for the escape character while the document is parsed, because XML forbids it.
const ESCAPE_SYMBOL: &str = "␛";

/// How the start of a colour is spelled by us, by pytest, by Surefire and by CTest.
const SPELLED_COLOUR_STARTS: [&str; 5] =
    ["␛[", "#x1B[", "&#27;[", "&amp#27;[", "[NON-XML-CHAR-0x1B]["];

/// A parameter can make a test's name as long as a file.
const MAX_LABEL_BYTES: usize = 1024;

/// Declarations and comments, and then the name of the first element, without its namespace.
static ROOT: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"(?s)\A(?:\s|<!--.*?-->|<\?[^>]*>|<![A-Z][^<>]*>?|\]>)*<(?:\w+:)?([\w.-]+)[\s/>]")
});

static DECLARED_ENCODING: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"\A<\?xml[^>]*encoding\s*=\s*["']([\w-]+)"#));

/// A character that XML forbids, or a reference by number, which may be to one.
static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"[\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}]|&#(?:([0-9]+)|x([0-9a-fA-F]+));")
});

/// The text of a file, ready to be parsed. `None` if it is not a JUnit report.
pub fn read_if_junit(path: &Path) -> Result<Option<String>, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    read_more(&file, HEAD_BYTES, &mut bytes)?;
    if !begins_as_junit(&decode(&bytes), path)? {
        return Ok(None);
    }
    let max_bytes = MAX_MIB * 1024 * 1024;
    read_more(&file, max_bytes, &mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(format!(
            "it is over the limit of {MAX_MIB} MiB; keep the tests' output out of it"
        ));
    }
    Ok(Some(decode(&bytes)))
}

/// A document type is refused, so no entity is ever expanded or fetched.
pub fn parse(source: &str) -> Result<Document<'_>, String> {
    let options = ParsingOptions {
        allow_dtd: false,
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(source, options).map_err(|error| match error {
        Error::DtdDetected => "it has a DOCTYPE, which is not supported; leave that out".to_owned(),
        Error::NodesLimitReached => {
            format!("it is over the limit of {MAX_NODES} XML nodes; split it into several files")
        }
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            "it is cut short, as when the runner is killed while it writes".to_owned()
        }
        other => format!("it is not well-formed XML: {other}"),
    })
}

/// An attribute that names something, on one line. It is empty if the element has none.
pub fn label(element: Node, attribute: &str) -> String {
    let value = element.attribute(attribute).unwrap_or_default();
    let line = plain(&value.trim().replace(['\r', '\n'], " "));
    text::head(&line, MAX_LABEL_BYTES).to_owned()
}

/// The text in an element, without the space around it.
pub fn content(element: Node) -> String {
    let pieces = element.descendants().filter(Node::is_text);
    let whole: String = pieces.filter_map(|piece| piece.text()).collect();
    plain(whole.trim())
}

/// A string of the document, without colours, control characters, and keys that a test printed.
pub fn plain(string: &str) -> String {
    let mut restored = string.to_owned();
    for spelling in SPELLED_COLOUR_STARTS {
        restored = restored.replace(spelling, "\x1b[");
    }
    Secrets::scrub_shapes(&text::plain(&restored)).into_owned()
}

fn read_more(file: &File, max_bytes: u64, bytes: &mut Vec<u8>) -> Result<(), String> {
    match file.take(max_bytes).read_to_end(bytes) {
        Ok(_count) => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}

fn begins_as_junit(head: &str, path: &Path) -> Result<bool, String> {
    if let Some(root) = ROOT.captures(head) {
        return Ok(matches!(&root[1], "testsuites" | "testsuite"));
    }
    // A wide glob also matches a runner's logs and binary files.
    if !is_named_xml(path) {
        return Ok(false);
    }
    if head.is_empty() {
        return Err("it is empty, as when the runner crashes before its first test".to_owned());
    }
    Err("it does not begin with an XML element; let only the runner's reporter write it".to_owned())
}

fn decode(bytes: &[u8]) -> String {
    let decoded = text::decode(bytes).unwrap_or_else(|_not_unicode| decode_as_declared(bytes));
    // Nothing may come before the declaration, not even the blank line that a script leaves.
    let source = SUSPECT.replace_all(decoded.trim_start(), allowed_form);
    source.into_owned()
}

/// Java writes in the platform's encoding, and says which. Bytes that still make no sense become
/// replacement characters.
fn decode_as_declared(bytes: &[u8]) -> String {
    let (lossy, _encoding, _is_malformed) = UTF_8.decode(bytes);
    let label = DECLARED_ENCODING.captures(&lossy);
    match label.and_then(|label| Encoding::for_label(label[1].as_bytes())) {
        // UTF-16 is known by its mark alone: a file may declare it and then be saved as UTF-8.
        Some(encoding) => encoding.output_encoding().decode(bytes).0.into_owned(),
        None => lossy.into_owned(),
    }
}

fn allowed_form(suspect: &Captures) -> String {
    let code = if let Some(decimal) = suspect.get(1) {
        decimal.as_str().parse().ok()
    } else if let Some(hexadecimal) = suspect.get(2) {
        u32::from_str_radix(hexadecimal.as_str(), 16).ok()
    } else {
        suspect[0].chars().next().map(u32::from)
    };
    match code.and_then(char::from_u32) {
        Some('\x1b') => ESCAPE_SYMBOL.to_owned(),
        Some('\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..) => suspect[0].to_owned(),
        _ => String::new(),
    }
}

pub fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant, and tested")
}
