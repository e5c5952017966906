//! Finds the part of the file that each part of a block names.

use super::{Merger, mentions};
use crate::tools::outline::{Outline, Part, Role, words_of};

const EXTENSIONS_WITH_OVERLOADS: &[&str] =
    &[".java", ".kt", ".cs", ".swift", ".cc", ".cpp", ".hpp"];

pub struct Pair<'a> {
    pub new: &'a Part,
    /// `None` for a part that the file does not have yet.
    pub old: Option<&'a Part>,
}

impl<'a> Merger<'a> {
    /// In the block's order, without its comments and imports.
    pub(super) fn pair(
        &self,
        parts: &'a [Part],
        scope: &'a [Part],
    ) -> Result<Vec<Pair<'a>>, String> {
        let mut pairs: Vec<Pair> = Vec::new();
        for new in parts {
            if new.is_prose() || new.role == Role::Import {
                continue;
            }
            let old = match self.namesake(new, scope)? {
                Some(old) => Some(old),
                None => scope.iter().find(|old| self.is_renamed(old, new, parts)),
            };
            // A model that corrects itself gives a function twice, and means the second.
            let heading = self.block.heading(new);
            pairs.retain(|earlier| {
                let is_again = earlier.old == old && self.block.heading(earlier.new) == heading;
                !is_again || new.role != Role::Function
            });
            pairs.push(Pair { new, old });
        }
        Ok(pairs)
    }

    fn namesake(&self, new: &Part, scope: &'a [Part]) -> Result<Option<&'a Part>, String> {
        if new.role == Role::Value && self.is_top(scope) && self.is_from_inside_a_function(new) {
            return Ok(None);
        }
        let mut found: Vec<&Part> = scope.iter().filter(|old| self.names(new, old)).collect();
        if new.role == Role::Function && self.is_top(scope) {
            // A module may have a function that only passes a call on to the method of its name.
            let is_a_method = self.block.is_a_method(new) || !self.block.indent(new).is_empty();
            if found.is_empty() || is_a_method {
                let nested = self.nested_namesakes(new)?;
                if !nested.is_empty() {
                    found = nested;
                }
            }
        }

        // Overloads differ in their headings, `impl`s in their members, and methods in their class.
        let heading = self.block.heading(new).trim();
        prefer(&mut found, |old| self.file.heading(old).trim() == heading);
        prefer(&mut found, |old| share_a_method(old, new));
        prefer(&mut found, |old| {
            let class = self.file.class_of(old);
            class.is_some_and(|class| mentions(self.aim.goal, class.bare_name()))
        });
        match found[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ if new.role == Role::Statement => Ok(None),
            _ => Err(format!(
                "it defines `{}` more than once. Give it inside its class, \
                 with its first line as it is.",
                new.name
            )),
        }
    }

    /// A setter is not its getter, nor one overload another.
    fn names(&self, new: &Part, old: &Part) -> bool {
        if old.name != new.name || !is_same_sort(old.role, new.role) {
            return false;
        }
        let commas = |outline: &Outline, part: &Part| {
            let heading = outline.text_of(part.heading_lines());
            (heading.contains("()"), heading.matches(',').count())
        };
        let may_be_overloaded = self.has_overloads && new.role == Role::Function;
        let accessor = accessor_kind(self.block, new);
        (accessor.is_none() || accessor == accessor_kind(self.file, old))
            && (!may_be_overloaded || commas(self.file, old) == commas(self.block, new))
    }

    fn is_from_inside_a_function(&self, new: &Part) -> bool {
        let returns = |part: &Part| words_of(&part.name).next() == Some("return");
        !self.block.indent(new).is_empty() || self.block.parts.iter().any(returns)
    }

    /// A method is often given without its class.
    fn nested_namesakes(&self, new: &Part) -> Result<Vec<&'a Part>, String> {
        let (file, block) = (self.file, self.block);
        let mut nested: Vec<&Part> = file.definitions().collect();
        nested.retain(|old| self.names(new, old) && file.parent_of(old).is_some());
        if !block.indent(new).is_empty() {
            return Ok(nested);
        }

        // What a function or the tests have for themselves is known by more than its name.
        nested.retain(|old| {
            let is_private = |parent: &Part| !parent.holds_definitions() || parent.name == "tests";
            !file.parent_of(old).is_some_and(is_private)
                || file.heading(old).trim() == block.heading(new).trim()
        });
        let uses_its_object = mentions(&block.text_of(new.lines.clone()), "this");
        if uses_its_object
            && !block.is_a_method(new)
            && nested.iter().any(|it| file.is_a_method(it))
        {
            let name = &new.name;
            return Err(format!("`{name}` is a method. Give it inside its class."));
        }
        nested.retain(|old| file.is_a_method(old) == block.is_a_method(new));
        Ok(nested)
    }

    /// Whether the goal asks for this very renaming, and the headings differ in nothing else.
    /// `siblings` are the parts beside `new`.
    fn is_renamed(&self, old: &Part, new: &Part, siblings: &[Part]) -> bool {
        let goal = self.aim.goal;
        let is_asked_for = goal.to_lowercase().contains("rename")
            && mentions(goal, &old.name)
            && mentions(goal, &new.name);
        let is_kept = siblings.iter().any(|sibling| sibling.name == old.name);
        if !is_asked_for || is_kept || !old.is_definition() {
            return false;
        }
        let rename = |word| if word == old.name { &*new.name } else { word };
        let renamed = words_of(self.file.heading(old)).map(rename);
        renamed.eq(words_of(self.block.heading(new)))
    }
}

pub fn has_overloads(path: &str) -> bool {
    EXTENSIONS_WITH_OVERLOADS
        .iter()
        .any(|it| path.ends_with(it))
}

/// By Python's decorators, or by JavaScript's first word.
fn accessor_kind(outline: &Outline, part: &Part) -> Option<&'static str> {
    let lead = outline.text_of(part.lead.clone());
    let heading = outline.heading(part).trim_start();
    if lead.contains(".setter") || heading.starts_with("set ") {
        Some("set")
    } else if lead.contains(".deleter") {
        Some("delete")
    } else {
        None
    }
}

/// Keeps those that pass the test, unless none does.
fn prefer(found: &mut Vec<&Part>, test: impl Fn(&Part) -> bool) {
    if found.len() > 1 && found.iter().any(|part| test(part)) {
        found.retain(|part| test(part));
    }
}

fn share_a_method(old: &Part, new: &Part) -> bool {
    let mut methods = old.members.iter().filter(|member| member.is_definition());
    methods.any(|method| new.members.iter().any(|member| member.name == method.name))
}

/// A function may become a constant that holds one, or the other way round.
fn is_same_sort(old: Role, new: Role) -> bool {
    let can_hold_a_function = |role| matches!(role, Role::Function | Role::Value);
    old == new || (can_hold_a_function(old) && can_hold_a_function(new))
}
