//! Which file a block is for.
//!
//! A label decides. Without one, the block goes where its definitions are, and a block of new
//! definitions goes to the one file that it can be meant for.

use super::Project;
use super::merge::is_only_an_example;
use super::reply::{Block, paths_in_sentence};
use super::wanted::new_files_in;
use crate::domain::text;
use crate::tools::outline::{Outline, Part, Role, Syntax};

const SHELL_LANGUAGES: &[&str] = &["sh", "bash", "shell"];
const OUTPUT_LANGUAGES: &[&str] = &["console", "cmd", "text", "txt", "output", "plaintext"];
const PATHS_NAMED: usize = 4;

const WHICH_FILE: &str = "Which file is that block for? It was not applied. \
    Give it again, with the file's path alone on the line above it.";
const NO_DIFFS: &str = "A diff cannot be applied. Give each function that you change, whole.";

pub enum Target {
    /// Each path, with the code that is for it.
    Files(Vec<(String, String)>),
    /// The block defines something, and the model has to be asked where.
    Unclear(String),
    /// It defines nothing, so it is worth asking about only if the reply has nothing else.
    Doubtful(String),
    None,
}

pub fn of(block: &Block, project: &Project) -> Target {
    let is_a_diff = matches!(&*block.language, "diff" | "patch");
    if (is_a_diff || block.code.contains("<<<<<<< SEARCH")) && !is_labelled_as_text(block) {
        return Target::Unclear(NO_DIFFS.to_owned());
    }
    let whole_for = |path: &str| Target::Files(vec![(path.to_owned(), block.code.clone())]);
    let wanted = new_files_in(project.aim.goal, project.paths, project.created);
    if let [only] = &wanted[..]
        && Syntax::of(only).is_none()
        && is_unlabelled_prose(block)
    {
        return whole_for(only);
    }
    if shows_a_command_or_its_output(block) {
        return Target::None;
    }
    if let Some(label) = &block.label {
        return whole_for(file_meant_by(label, block, project));
    }

    let mentioned = mentioned_in(&block.introduction, project);
    let syntax = syntax_of_language(&block.language).or(syntax_of_seen(project));
    let outline = Outline::of(&block.code, syntax.unwrap_or(Syntax::Python));
    if let Some(target) = by_its_definitions(&outline, mentioned.as_deref(), project) {
        return target;
    }
    if outline.definitions().next().is_none() || is_only_an_example(&outline) {
        return match home_of_its_values(&outline, project) {
            Some(path) => whole_for(path),
            None => Target::Doubtful(WHICH_FILE.to_owned()),
        };
    }
    let sources = [&wanted, project.seen, project.paths]
        .map(|paths| sources_among(paths, outline.syntax, project))
        .into_iter()
        .find(|sources| !sources.is_empty())
        .unwrap_or_default();
    let mentioned_source = mentioned.filter(|path| !(project.is_a_test)(path));
    match (mentioned_source, &sources[..]) {
        (Some(path), _) => whole_for(&path),
        (None, [only]) => whole_for(only),
        (None, _) => Target::Unclear(WHICH_FILE.to_owned()),
    }
}

/// Whether a reply without a fence begins with a definition, and so is a block all the same.
pub fn is_bare_code(text: &str, project: &Project) -> bool {
    syntax_of_seen(project).is_some_and(|syntax| {
        let outline = Outline::of(text, syntax);
        let first = outline.parts.first();
        first.is_some_and(|it| it.is_definition() && !it.members.is_empty())
    })
}

fn is_unlabelled_prose(block: &Block) -> bool {
    block.label.is_none()
        && syntax_of_language(&block.language).is_none()
        && !Outline::of(&block.code, Syntax::Python).has_definitions()
}

fn syntax_of_seen(project: &Project) -> Option<Syntax> {
    project.seen.iter().find_map(|path| Syntax::of(path))
}

/// The one file that has all of a block of constants and tables. `x = 2` may be any example.
fn home_of_its_values<'a>(block: &Outline, project: &'a Project) -> Option<&'a str> {
    let is_telling = |part: &Part| {
        let is_constant = !part.name.contains(char::is_lowercase);
        part.role == Role::Value && (is_constant || part.lines.len() > 1)
    };
    if block.parts.is_empty() || !block.parts.iter().all(is_telling) {
        return None;
    }
    let mut homes = sources_among(project.seen, block.syntax, project);
    homes.retain(|path| {
        let text = (project.read)(path).unwrap_or_default();
        let file = Outline::of(&text, block.syntax);
        let is_there = |new: &Part| file.parts.iter().any(|old| old.name == new.name);
        block.parts.iter().all(is_there)
    });
    homes.pop().filter(|_| homes.is_empty())
}

fn shows_a_command_or_its_output(block: &Block) -> bool {
    let language = block.language.as_str();
    if is_labelled_as_text(block) {
        return false;
    }
    if !SHELL_LANGUAGES.contains(&language) {
        return OUTPUT_LANGUAGES.contains(&language);
    }
    let is_for_a_script = block.label.as_deref().and_then(Syntax::of) == Some(Syntax::Shell);
    !is_for_a_script && !Outline::of(&block.code, Syntax::Shell).has_definitions()
}

fn is_labelled_as_text(block: &Block) -> bool {
    let label = block.label.as_deref();
    label.is_some_and(|path| Syntax::of(path).is_none())
}

fn syntax_of_language(language: &str) -> Option<Syntax> {
    match language {
        "python" | "python3" => Some(Syntax::Python),
        "ruby" => Some(Syntax::Ruby),
        "rust" => Some(Syntax::Rust),
        "shell" => Some(Syntax::Shell),
        "javascript" | "typescript" | "kotlin" | "csharp" => Some(Syntax::Braces),
        extension => Syntax::of(&format!(".{extension}")),
    }
}

/// Models make paths up. One means no new file, if a file that the model has seen has what the
/// block defines, and either has the same name or is all that anybody has spoken of.
fn file_meant_by<'a>(label: &'a str, block: &Block, project: &'a Project) -> &'a str {
    let exists = project.paths.iter().any(|path| path == label);
    let Some(syntax) = Syntax::of(label).filter(|_| !exists) else {
        return label;
    };
    let name = label.rsplit('/').next().unwrap_or(label);
    let is_asked_for = project.aim.goal.contains(name) || project.aim.feedback.contains(name);
    let outline = Outline::of(&block.code, syntax);
    let mut candidates = sources_among(project.seen, syntax, project);
    let homes = homes_of(&outline, &candidates, Known::ByName, project);
    candidates.retain(|path| {
        let found = homes
            .iter()
            .filter(|(_, files)| files.contains(path))
            .count();
        let has_its_name = path.rsplit('/').next() == Some(name);
        found > 0 && (has_its_name || (found == homes.len() && !is_asked_for))
    });
    match &candidates[..] {
        [only] if !(project.is_a_test)(label) => only,
        _ => label,
    }
}

/// The one source file in a sentence such as "Here is the new `calc.py`:".
///
/// Nothing in a block shows that it belongs in any other kind of file, so that needs a label.
fn mentioned_in(sentence: &str, project: &Project) -> Option<String> {
    // `Stack.pop` is no file, however much it looks like one.
    let is_a_new_source = |path: &str| {
        let is_quoted = sentence.contains(&format!("`{path}`"));
        is_quoted || project.aim.goal.contains(path)
    };
    let mut paths = paths_in_sentence(sentence);
    paths.retain(|path| Syntax::of(path).is_some());
    paths.retain(|path| project.paths.contains(path) || is_a_new_source(path));
    paths.pop().filter(|_| paths.is_empty())
}

/// `None` if the project defines nothing that the block does.
fn by_its_definitions(
    block: &Outline,
    mentioned: Option<&str>,
    project: &Project,
) -> Option<Target> {
    let is_known = |homes: &Vec<Home>| homes.iter().any(|(_, files)| !files.is_empty());
    let among = |paths, known| {
        let sources = sources_among(paths, block.syntax, project);
        homes_of(block, &sources, known, project)
    };
    let mut homes = among(project.seen, Known::ByName);
    if !is_known(&homes) && mentioned.is_none() {
        homes = among(project.paths, Known::ByHeading);
    }
    homes.retain(|(_, files)| !files.is_empty());

    let mut has_them_all = homes.first()?.1.clone();
    has_them_all.retain(|path| homes.iter().all(|(_, files)| files.contains(path)));
    if let Some(path) = mentioned.filter(|path| has_them_all.contains(path)) {
        has_them_all = vec![path];
    }
    if let [only] = has_them_all[..] {
        let code = block.text_of(0..block.lines.len());
        return Some(Target::Files(vec![(only.to_owned(), code)]));
    }
    if let Some((part, files)) = homes.iter().find(|(_, files)| files.len() > 1) {
        let files = text::some_of(files, PATHS_NAMED);
        let question = format!("`{}` is defined in {files}. {WHICH_FILE}", part.name);
        return Some(Target::Unclear(question));
    }
    Some(Target::Files(shared_out(block, &homes)))
}

/// A definition of the block's, and the files that have one of its name.
type Home<'a, 'path> = (&'a Part, Vec<&'path str>);

/// How a definition is known. In a file that the model has not seen, a name may be chance.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    ByName,
    ByHeading,
}

fn homes_of<'a, 'path>(
    block: &'a Outline,
    paths: &[&'path str],
    known: Known,
    project: &Project,
) -> Vec<Home<'a, 'path>> {
    let definitions = block.parts.iter().filter(|part| part.is_definition());
    // A model's example of use is often called `main`, and so is much else.
    let telling = definitions.filter(|part| part.name != "main" || block.parts.len() == 1);
    let mut homes: Vec<Home> = telling.map(|part| (part, Vec::new())).collect();
    for path in paths {
        let text = (project.read)(path).unwrap_or_default();
        let is_in_the_text = |(part, _): &Home| text.contains(part.bare_name());
        if !homes.iter().any(is_in_the_text) {
            continue;
        }
        let file = Outline::of(&text, block.syntax);
        for (part, files) in &mut homes {
            let heading = block.heading(part).trim();
            let is_it = |old: &Part| {
                old.name == part.name
                    && (known == Known::ByName || file.heading(old).contains(heading))
            };
            if file.definitions().any(is_it) {
                files.push(path);
            }
        }
    }
    homes
}

/// Each definition goes to its file, with whatever stands above it.
fn shared_out(block: &Outline, homes: &[Home]) -> Vec<(String, String)> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (index, (part, files)) in homes.iter().enumerate() {
        let is_last = index + 1 == homes.len();
        let end = if is_last {
            block.lines.len()
        } else {
            part.lines.end
        };
        pieces.push((files[0].to_owned(), block.text_of(start..end)));
        start = end;
    }
    pieces
}

fn sources_among<'a>(paths: &'a [String], syntax: Syntax, project: &Project) -> Vec<&'a str> {
    let is_source = |path: &&String| Syntax::of(path) == Some(syntax) && !(project.is_a_test)(path);
    paths.iter().filter(is_source).map(String::as_str).collect()
}
