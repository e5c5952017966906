//! The tools that only read.

use crate::domain::text;
use crate::workspace::{Confined, list_files};

const MAX_MATCHES: usize = 200;

pub enum Look {
    Read {
        path: String,
        offset: Option<usize>,
        limit: Option<usize>,
    },
    List {
        path: String,
    },
    Search {
        pattern: String,
        path: String,
    },
}

impl Look {
    /// A file that is longer than `max_bytes` comes in parts.
    pub fn run(&self, files: &Confined, max_bytes: usize) -> Result<String, String> {
        match self {
            Self::Read {
                path,
                offset,
                limit,
            } => {
                let bytes = files
                    .read(&files.resolve(path)?)
                    .map_err(|cause| unreadable(path, &cause))?;
                match text::decode(&bytes) {
                    Ok(text) => lines(&text, *offset, *limit, max_bytes),
                    Err(_) if bytes.contains(&0) => {
                        Err(format!("{path} is a binary file of {} bytes", bytes.len()))
                    }
                    Err(_) => lines(&String::from_utf8_lossy(&bytes), *offset, *limit, max_bytes)
                        .map(|text| {
                            format!("[{path} is not UTF-8, so it cannot be edited]\n{text}")
                        }),
                }
            }
            Self::List { path } => {
                let names = files
                    .list(&files.resolve(path)?)
                    .map_err(|cause| unreadable(path, &cause))?;
                Ok(if names.is_empty() {
                    "(empty folder)".into()
                } else {
                    names.join("\n")
                })
            }
            Self::Search { pattern, path } => search(files, pattern, path),
        }
    }
}

pub fn unreadable(path: &str, cause: &std::io::Error) -> String {
    match cause.kind() {
        std::io::ErrorKind::NotFound => format!("{path} does not exist; list_dir shows what does"),
        _ => format!("cannot read {path}: {cause}"),
    }
}

fn lines(
    text: &str,
    offset: Option<usize>,
    limit: Option<usize>,
    max_bytes: usize,
) -> Result<String, String> {
    let (first, total) = (offset.unwrap_or(1).max(1), text.lines().count());
    if first > total.max(1) {
        return Err(format!(
            "offset {first} is past the end; the file has {total} lines"
        ));
    }
    let (mut shown, mut next, room) = (String::new(), first, max_bytes.saturating_sub(120));
    for line in text
        .split_inclusive('\n')
        .skip(first - 1)
        .take(limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX))
    {
        if !shown.is_empty() && shown.len() + line.len() > room {
            break;
        }
        shown.push_str(&text::clip(line, room.saturating_sub(40)));
        next += 1;
    }
    if next <= total {
        shown.push_str(&format!(
            "[more follows; go on with offset {next} of {total}]"
        ));
    }
    Ok(shown)
}

fn search(files: &Confined, pattern: &str, given: &str) -> Result<String, String> {
    let regex = regex::Regex::new(pattern).map_err(|cause| {
        format!("the pattern is not a regular expression; put \\ before ( [ {{ . * + ?\n{cause}")
    })?;
    let path = files.resolve(given)?;
    let place = files.root().join(&path);
    let paths = match place
        .metadata()
        .map_err(|cause| unreadable(given, &cause))?
        .is_dir()
    {
        true => list_files(&place)
            .iter()
            .map(|file| format!("{path}/{file}").trim_start_matches('/').to_owned())
            .collect(),
        false => vec![path],
    };
    let mut found = Vec::new();
    for path in paths.iter().filter(|path| !files.is_own(path)) {
        let Some(text) = files
            .read(path)
            .ok()
            .and_then(|bytes| text::decode(&bytes).ok())
        else {
            continue;
        };
        for (at, line) in text
            .lines()
            .enumerate()
            .filter(|(_, line)| regex.is_match(line))
        {
            if found.len() == MAX_MATCHES {
                return Ok(
                    found.join("\n") + "\n[more matches follow; narrow the pattern or the path]"
                );
            }
            found.push(format!("{path}:{}: {}", at + 1, text::head(line, 300)));
        }
    }
    Ok(if found.is_empty() {
        "no matches".into()
    } else {
        found.join("\n")
    })
}
