//! Labels three emails through one closure tool and a closure gate.
//!
//! `cargo run --example label_inbox -- ollama:qwen3`

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use spinloop::Loop;

const INBOX: [(&str, &str); 3] = [
    ("The quarterly report is due on Friday.", "work"),
    ("You have won a free cruise! Click here.", "spam"),
    ("Dinner at ours on Sunday? Love, Mum.", "personal"),
];

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Label {
    /// The email's number.
    email: usize,
    /// work, personal or spam.
    label: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = std::env::args()
        .nth(1)
        .ok_or("name a model, such as ollama:qwen3")?;
    let emails: String = (1..)
        .zip(INBOX)
        .map(|(number, (text, _))| format!("\nEmail {number}: {text}"))
        .collect();
    let labels = Arc::new(Mutex::new(BTreeMap::new()));
    let given = labels.clone();

    let outcome = Loop::new(format!(
        "Label each email as work, personal or spam.{emails}"
    ))
    .model(model)
    .without_file_tools()
    .tool(
        "label",
        "Give one email its label.",
        move |Label { email, label }| {
            labels
                .lock()
                .map_err(|_| "the labels are lost")?
                .insert(email, label);
            Ok::<_, &str>("labelled")
        },
    )
    .verify(move || {
        let given = given.lock().map_err(|_| "the labels are lost".to_owned())?;
        let wrong = (1..)
            .zip(INBOX)
            .find(|(number, (_, right))| given.get(number).is_none_or(|label| label != right));
        wrong.map_or(Ok(()), |(number, _)| {
            Err(format!("Email {number} is unlabelled or wrong."))
        })
    })
    .max_steps(10)
    .print_steps()
    .run()
    .await?;

    println!("done: {} after {} steps", outcome.done(), outcome.steps());
    Ok(())
}
