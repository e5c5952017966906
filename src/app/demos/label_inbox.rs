//! The demo that is built as a library's user would build it: a closure tool and a closure gate.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Loop;
use crate::app::App;
use crate::domain::{Ratchet, Spec};
use crate::engine::Closures;

/// The right label of each email in the goal, from email 1 on.
const RIGHT_LABELS: [EmailLabel; 3] = [EmailLabel::Work, EmailLabel::Spam, EmailLabel::Personal];

// These two types have no doc comments, because those would be sent to the model in the schema.
#[derive(Deserialize, JsonSchema)]
struct Label {
    email: u8,
    label: EmailLabel,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum EmailLabel {
    Work,
    Personal,
    Spam,
}

/// Returns the demo's spec, and puts the closures that it names into `closures`.
pub(super) fn spec(app: &App, closures: &mut Closures) -> Spec {
    let given = GivenLabels::default();
    let to_check = given.clone();
    let parts = Loop::new(asset!("label_inbox/goal.txt").trim())
        .without_file_tools()
        .tool("label", "Give one email its label.", move |label| {
            given.add(label)
        })
        .verify(move || to_check.check())
        .parts;
    *closures = parts.closures;
    Spec {
        // Labels live in memory, where a revert cannot reach them.
        ratchet: Some(Ratchet::Off),
        ..app.outside_any_project().configured(parts.spec)
    }
}

/// The labels so far, by email. The tool and the gate share them.
#[derive(Clone, Default)]
struct GivenLabels(Arc<Mutex<BTreeMap<u8, EmailLabel>>>);

impl GivenLabels {
    fn add(&self, Label { email, label }: Label) -> Result<&'static str, &'static str> {
        if !(1..=RIGHT_LABELS.len()).contains(&usize::from(email)) {
            return Err("the emails are 1, 2 and 3");
        }
        match self.lock().insert(email, label) {
            Some(_) => Ok("relabelled"),
            None => Ok("labelled"),
        }
    }

    fn check(&self) -> Result<(), String> {
        let given = self.lock();
        let mut wrong = Vec::new();
        for (email, right) in (1..).zip(RIGHT_LABELS) {
            if given.get(&email) != Some(&right) {
                wrong.push(email.to_string());
            }
        }
        if wrong.is_empty() {
            return Ok(());
        }
        Err(format!(
            "Email {} still needs the right label. SPINLOOP_FAILS={}",
            wrong[0],
            wrong.len()
        ))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<u8, EmailLabel>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
