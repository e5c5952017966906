//! Labels three emails through one closure tool and a closure gate.
//!
//! `cargo run --example label_inbox -- ollama:qwen3`

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use spinloop::Loop;

struct Email {
    text: &'static str,
    /// Only the gate sees this.
    right_label: &'static str,
}

const INBOX: [Email; 3] = [
    Email {
        text: "The quarterly report is due on Friday.",
        right_label: "work",
    },
    Email {
        text: "You have won a free cruise! Click here.",
        right_label: "spam",
    },
    Email {
        text: "Dinner at ours on Sunday? Love, Mum.",
        right_label: "personal",
    },
];

// The tool's argument. The doc comments of its fields are what the model reads about them.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Label {
    /// The email's number.
    email: usize,
    /// work, personal or spam.
    label: String,
}

/// The labels so far, by email. The tool writes them, and the gate reads them.
type Labels = Mutex<BTreeMap<usize, String>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(model) = std::env::args().nth(1) else {
        return Err("name a model, such as ollama:qwen3".into());
    };
    let labels = Arc::new(Labels::default());
    let labels_to_check = Arc::clone(&labels);

    let outcome = Loop::new(goal())
        .model(model)
        .without_file_tools()
        .tool("label", "Give one email its label.", move |label| {
            give(&labels, label)
        })
        .verify(move || check(&labels_to_check))
        .max_steps(10)
        .print_steps()
        .run()
        .await?;

    println!("done: {} after {} steps", outcome.done(), outcome.steps());
    Ok(())
}

fn goal() -> String {
    let mut goal = "Label each email as work, personal or spam.".to_owned();
    for (number, email) in (1..).zip(INBOX) {
        goal += &format!("\nEmail {number}: {}", email.text);
    }
    goal
}

/// The tool. The model is told whatever it returns.
fn give(labels: &Labels, Label { email, label }: Label) -> Result<&'static str, &'static str> {
    let mut labels = labels.lock().map_err(|_| "the labels are lost")?;
    labels.insert(email, label);
    Ok("labelled")
}

/// The gate. The loop is done only when this passes, and until then the model is told the error.
fn check(labels: &Labels) -> Result<(), String> {
    let labels = labels.lock().map_err(|_| "the labels are lost")?;
    for (number, email) in (1..).zip(INBOX) {
        if labels.get(&number).map(String::as_str) != Some(email.right_label) {
            return Err(format!("Email {number} is unlabelled or wrong."));
        }
    }
    Ok(())
}
