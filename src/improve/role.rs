//! The three roles of the prompt cycle, and how a role's turn is written on a plain [`Task`].

use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
use strum::IntoStaticStr;

use crate::domain::{Cycles, Task, TaskAccess};

/// In the order in which they take their turns.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Tries the prompt.
    Runner,
    /// Grades the attempt.
    Watcher,
    /// Improves the prompt.
    Rewriter,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Runner, Self::Watcher, Self::Rewriter];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn model(self, settings: &Cycles) -> &str {
        let [runner, watcher, rewriter] = &settings.models;
        match self {
            Self::Runner => runner,
            Self::Watcher => watcher,
            Self::Rewriter => rewriter,
        }
    }
}

/// One turn of one role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub cycle: u32,
    pub role: Role,
    /// 0 at first, and 1 when a rewriter is given its second chance.
    pub attempt: u32,
}

impl Assignment {
    /// `None` for a task that the prompt cycle did not assign.
    pub fn of(task: &Task) -> Option<Self> {
        Some(Self {
            cycle: u32::deserialize(task.tags.get("cycle")?).ok()?,
            role: Role::deserialize(task.tags.get("role")?).ok()?,
            attempt: u32::deserialize(task.tags.get("attempt")?).ok()?,
        })
    }

    pub(super) fn first(cycle: u32, role: Role) -> Self {
        Self {
            cycle,
            role,
            attempt: 0,
        }
    }

    pub fn task(self, prompt: String) -> Task {
        let tags = Map::from_iter([
            ("cycle".to_owned(), json!(self.cycle)),
            ("role".to_owned(), json!(self.role)),
            ("attempt".to_owned(), json!(self.attempt)),
        ]);
        let access = match self.role {
            Role::Runner => TaskAccess::ReadWrite,
            Role::Watcher | Role::Rewriter => TaskAccess::ReadOnly,
        };
        Task {
            tags,
            prompt,
            access,
        }
    }
}
