//! What a file becomes with a block in it. Nothing that the block does not name is lost.
//!
//! A block that has something for every part of the file replaces it, as `whole.rs` decides. Any
//! other is taken apart:
//!
//! - `examples.rs` keeps out the calls and tests with which models like to show their code in use,
//! - `pairing.rs` finds the part of the file that each of the rest names,
//! - `replacing.rs` puts it in that part's place, and `adding.rs` finds a place for a new one,
//! - `imports.rs` gives the file the imports that the new code needs.
//!
//! Either way, `spacing.rs` gives it the file's spacing, and three modules guard against loss:
//! `keeping.rs` of what a model spares itself, `abridged.rs` of what it only hints at, and
//! `likeness.rs` of what it has put something else in the place of.

mod abridged;
mod adding;
mod examples;
mod imports;
mod keeping;
mod likeness;
mod pairing;
mod replacing;
mod spacing;
mod splice;
mod whole;

pub use examples::is_only_an_example;

use self::splice::{Splice, spliced};
use super::Project;
use crate::domain::text;
use crate::tools::outline::{Outline, Part, Role, Syntax, words_of};

/// What `remove` takes in the place of a name, to make way for another text altogether.
const EVERYTHING: &str = "everything";
const PARTS_NAMED: usize = 3;
const MAX_QUOTED_CHARS: usize = 60;

/// What the model has been asked for, which settles what a block alone leaves open.
#[derive(Clone, Copy, Default)]
pub struct Aim<'a> {
    pub goal: &'a str,
    /// What the gate has said last.
    pub feedback: &'a str,
}

impl Aim<'_> {
    fn calls_unused(self, name: &str) -> bool {
        let mut told = self.goal.lines().chain(self.feedback.lines());
        let is_a_complaint = |line: &str| line.contains("unused") || line.contains("not used");
        told.any(|line| is_a_complaint(line) && mentions(line, name))
    }
}

pub struct Merged {
    pub text: String,
    /// What of the block is not in that text, in words for the model.
    pub omission: Option<String>,
}

impl Merged {
    fn whole(code: &str) -> Self {
        Self {
            text: whole::file_of(code),
            omission: None,
        }
    }
}

/// `text` is empty for a new file. The error is what the model is told.
pub fn merge(path: &str, text: &str, code: &str, project: &Project) -> Result<Merged, String> {
    let Some(syntax) = Syntax::of(path) else {
        return merge_text(path, text, code, project);
    };
    if syntax.leaves_a_string_open(code) {
        return Err(format!(
            "That block ends inside a string, so {path} is unchanged. \
             Where code has three backticks in it, fence it with four."
        ));
    }
    let file = Outline::of(text, syntax);
    let code = &spacing::fitted(code, &file);
    if text.trim().is_empty() || (!file.has_definitions() && whole::replaces_text(text, code)) {
        return Ok(Merged::whole(code));
    }

    let mut block = Outline::of(code, syntax);
    // In a file of tests, the examples are the work.
    let mut examples = Vec::new();
    if !(project.is_a_test)(path) {
        examples = examples::take_out(&mut block, &file, path);
    }
    let may_be_whole = file.has_definitions() && examples.is_empty();
    if may_be_whole && whole::replaces_source(&file, &block, project.aim) {
        return Ok(Merged::whole(&spacing::without_stray_spaces(code, text)));
    }
    let mut merger = Merger {
        has_overloads: pairing::has_overloads(path),
        file: &file,
        block: &block,
        aim: project.aim,
        splices: Vec::new(),
        left_out: Vec::new(),
        has_placed: false,
    };
    let unchanged = |why| format!("{path} is unchanged, because {why}");
    merger.merge_file().map_err(unchanged)?;

    let left_out = merger.left_out.iter().chain(&examples);
    let left_out = text::some_of(left_out.map(|line| quoted(line)), PARTS_NAMED);
    Ok(Merged {
        text: spacing::without_stray_spaces(&spliced(&file, merger.splices), text),
        omission: (!left_out.is_empty())
            .then(|| format!("Only definitions went into {path}, and not {left_out}.")),
    })
}

/// For a file that has no parts to name.
fn merge_text(path: &str, text: &str, code: &str, project: &Project) -> Result<Merged, String> {
    let is_its_own_draft = project.created.iter().any(|created| created == path);
    if text.trim().is_empty() || is_its_own_draft || whole::replaces_text(text, code) {
        return Ok(Merged::whole(code));
    }
    Err(format!(
        "That block is only a part of {path}, so it was not applied. Give the whole file. \
         Only if the old text is to go, write `remove {EVERYTHING} from {path}` first."
    ))
}

/// The file without the one definition, constant or import of this name.
pub fn remove(path: &str, text: &str, name: &str) -> Result<Merged, String> {
    let Some(file) = Syntax::of(path).map(|syntax| Outline::of(text, syntax)) else {
        return match name {
            EVERYTHING => Ok(Merged::whole("")),
            _ => Err(format!("{path} has no definitions. Give the whole file.")),
        };
    };
    let is_it = |part: &&Part| match part.role {
        Role::Value => file.calls_it(part, name),
        Role::Import => imports::names_in(&file, part) == [name],
        _ => false,
    };
    let definitions = file.definitions().filter(|part| file.calls_it(part, name));
    let named: Vec<&Part> = definitions.chain(file.parts.iter().filter(is_it)).collect();
    let [part] = named[..] else {
        let count = named.len();
        return Err(format!(
            "{path} has {count} definitions of `{name}`, so none was removed."
        ));
    };
    Ok(Merged {
        text: spliced(&file, vec![Splice::removal(&file, part)]),
        omission: None,
    })
}

/// Works one block into one file. Each of its errors ends the sentence "unchanged, because".
struct Merger<'a> {
    file: &'a Outline<'a>,
    block: &'a Outline<'a>,
    aim: Aim<'a>,
    /// In the file's language, functions of one name may differ in their parameters.
    has_overloads: bool,
    splices: Vec<Splice>,
    /// The first lines of the statements that have no place.
    left_out: Vec<String>,
    /// Some part of the block has found its place, even if it changes nothing there.
    has_placed: bool,
}

impl<'a> Merger<'a> {
    fn merge_file(&mut self) -> Result<(), String> {
        self.merge_parts(&self.block.parts, &self.file.parts)?;
        self.update_imports();
        if self.has_placed || !self.splices.is_empty() || self.left_out.is_empty() {
            return Ok(());
        }
        Err(
            "the block has no whole definition. Give each function that you change from its \
             first line to its last, or the whole file."
                .to_owned(),
        )
    }

    /// `scope` is the parts of the file, or the members of one of its classes.
    fn merge_parts(&mut self, parts: &'a [Part], scope: &'a [Part]) -> Result<(), String> {
        let pairs = self.pair(parts, scope)?;
        for (index, pair) in pairs.iter().enumerate() {
            if let Some(old) = pair.old {
                self.replace(old, pair.new)?;
                continue;
            }
            let above = pairs[..index].iter().rev().find_map(|it| it.old);
            let below = pairs[index..].iter().find_map(|it| it.old);
            self.add(pair.new, adding::Neighbours { above, below }, scope)?;
        }
        Ok(())
    }

    fn is_top(&self, scope: &[Part]) -> bool {
        std::ptr::eq(scope, self.file.parts.as_slice())
    }
}

/// Whether the text has this name, and not just a longer one that contains it.
fn mentions(text: &str, name: &str) -> bool {
    words_of(text).any(|word| word == name)
}

fn quoted(line: &str) -> String {
    format!("`{}`", text::headline(line, MAX_QUOTED_CHARS))
}
