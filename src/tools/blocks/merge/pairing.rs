//! Finds the part of the file that each part of a block names.

use super::{Merger, mentions};
use crate::tools::outline::{Part, Role, words_of};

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
        let has_its_name = |old: &&Part| old.name == new.name && is_same_sort(old.role, new.role);
        let mut found: Vec<&Part> = scope.iter().filter(has_its_name).collect();

        // A method is often given without its class.
        if found.is_empty() && new.role == Role::Function && self.is_top(scope) {
            let is_indented = !self.block.indent(new).is_empty();
            let is_alike = |old: &&Part| self.file.is_a_method(old) == self.block.is_a_method(new);
            let nested = self.file.definitions().filter(has_its_name);
            found = nested.filter(|old| is_indented || is_alike(old)).collect();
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
