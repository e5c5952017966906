//! Has an Ollama server download a model.
//!
//! The download counts only once the server says `success`, since its stream can just break off.

use serde_json::{Value, json};

use super::PROVIDER;
use crate::domain::json::{number, text};
use crate::domain::{Error, LogFailure, Result};
use crate::model::connection::{Connection, next_chunk};
use crate::model::framing::Framer;
use crate::model::{Endpoints, RequestFailure};

/// Downloads a model. `progress` gets Ollama's status, and the fraction done where there is one.
pub async fn pull(
    endpoints: &Endpoints,
    model: &str,
    mut progress: impl FnMut(&str, Option<f64>),
) -> Result<()> {
    let connection = Connection::open(endpoints.of(&PROVIDER)?)?;
    let body = json!({"model": model}).to_string().into();
    let sent = connection.post("/api/pull", body).await;
    let mut response = sent.map_err(RequestFailure::into_input_error)?;
    let mut framer = Framer::new();
    let mut is_open = true;
    while is_open {
        match next_chunk(&mut response).await {
            Some(chunk) => framer.push(&chunk),
            None => {
                framer.close();
                is_open = false;
            }
        }
        while let Some(event) = framer.next_event() {
            let Some(line) = event.or_log("read the download's progress") else {
                continue;
            };
            if let Some(error) = line["error"].as_str() {
                return Err(Error::failed(format!("cannot pull {model}: {error}")));
            }
            match text(&line["status"]) {
                "success" => return Ok(()),
                status => progress(status, fraction_done(&line)),
            }
        }
    }
    let message = format!("the download of {model} broke off");
    Err(Error::failed(message).help("try again; it goes on where it was"))
}

fn fraction_done(line: &Value) -> Option<f64> {
    match number(&line["total"]) {
        0 => None,
        total => Some(number(&line["completed"]) as f64 / total as f64),
    }
}
