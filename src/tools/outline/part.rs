//! One thing in a source file.

use std::ops::Range;

/// One thing in a file, or in the body of another. Lines are counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub role: Role,
    /// What it defines or imports from. A statement goes by its first line.
    pub name: String,
    /// The comments and decorators just above it.
    pub lead: Range<usize>,
    pub lines: Range<usize>,
    pub members: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Function,
    /// A struct or the like, whose fields make sense only together.
    Type,
    /// A class, a module or an `impl`, each of whose members stands by itself.
    Class,
    /// A constant, a variable or an export.
    Value,
    Import,
    /// Or a decorator.
    Comment,
    Docstring,
    Statement,
}

impl Part {
    pub fn is_definition(&self) -> bool {
        matches!(self.role, Role::Function | Role::Type | Role::Class)
    }

    /// Whether it has members that can be given one at a time, as a class has.
    pub fn holds_definitions(&self) -> bool {
        let has_methods = self.members.iter().any(Self::is_definition);
        match self.role {
            Role::Class => !self.members.is_empty(),
            Role::Function | Role::Type => false,
            _ => has_methods,
        }
    }

    /// A comment or a docstring.
    pub fn is_prose(&self) -> bool {
        matches!(self.role, Role::Comment | Role::Docstring)
    }

    pub fn does_nothing(&self) -> bool {
        self.role == Role::Statement && ["pass", "..."].contains(&self.name.as_str())
    }

    /// The lines before its body.
    pub fn heading_lines(&self) -> Range<usize> {
        let body = self.members.first().map(|first| first.lead.start);
        self.lines.start..body.unwrap_or(self.lines.end)
    }

    pub fn docstring(&self) -> Option<&Self> {
        self.members
            .first()
            .filter(|first| first.role == Role::Docstring)
    }

    pub fn with_lead(&self) -> Range<usize> {
        self.lead.start..self.lines.end
    }

    pub fn with_members(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        parts.extend(self.members.iter().flat_map(Self::with_members));
        parts
    }

    /// The name as code uses it, without a Go method's receiver or Rust's `impl`.
    pub fn bare_name(&self) -> &str {
        self.name.rsplit(['.', ' ']).next().unwrap_or_default()
    }
}
