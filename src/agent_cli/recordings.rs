//! What the real CLIs printed is told apart correctly.
//!
//! Each row of the table has four recordings in `tests/fixtures/captures`, of the same scripted
//! conversations.

use std::path::Path;

use super::transcript::AgentTranscript;
use super::{AgentCli, Trouble};
use crate::domain::{InnerKind, Usage};

/// Reads a recording one byte at a time, and then the usage file if the CLI has one.
fn transcript_of(cli: &AgentCli, case: &str) -> AgentTranscript {
    let captures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/captures");
    let read = |file: &str| std::fs::read(captures.join(cli.name).join(file)).unwrap();

    let mut transcript = AgentTranscript::default();
    for byte in read(&format!("{case}.jsonl")) {
        transcript.read(&[byte], cli.decode);
    }
    if let Some(read_usage) = cli.read_usage_file {
        let report = serde_json::from_slice(&read("usage.json")).unwrap();
        read_usage(&report, &mut transcript);
    }
    transcript
}

#[test]
fn a_success_ends_with_its_answer() {
    for cli in AgentCli::ALL {
        let transcript = transcript_of(cli, "success");

        assert!(transcript.has_result, "{}", cli.name);
        assert!(transcript.answer.starts_with("Done"), "{}", cli.name);
        assert_eq!(transcript.trouble, None, "{}", cli.name);
    }
}

#[test]
fn a_success_shows_its_calls_and_nothing_raw() {
    for cli in AgentCli::ALL {
        let activity = transcript_of(cli, "success").activity;
        let kinds: Vec<_> = activity.iter().map(|inner| inner.kind).collect();

        assert!(kinds.contains(&InnerKind::Tool), "{}", cli.name);
        assert!(!kinds.contains(&InnerKind::Raw), "{activity:?}");
    }
}

#[test]
fn the_same_conversation_has_the_same_usage_in_every_cli() {
    let expected = Usage {
        input_tokens: 2000,
        cached_tokens: 1200,
        output_tokens: 100,
        cache_write_tokens: 0,
    };
    for cli in AgentCli::ALL {
        let usage = transcript_of(cli, "success").usage;

        assert_eq!(usage, Some(expected), "{}", cli.name);
    }
}

#[test]
fn a_denial_is_told_from_a_success() {
    for cli in AgentCli::ALL {
        assert!(transcript_of(cli, "denied").was_denied, "{}", cli.name);
        assert!(!transcript_of(cli, "success").was_denied, "{}", cli.name);
    }
}

#[test]
fn a_refused_login_is_recognised() {
    for cli in AgentCli::ALL {
        let trouble = transcript_of(cli, "auth-error").trouble;

        assert_eq!(trouble, Some(Trouble::LoggedOut), "{}", cli.name);
    }
}

#[test]
fn a_rate_limit_is_recognised() {
    for cli in AgentCli::ALL {
        let trouble = transcript_of(cli, "rate-limit").trouble;

        assert_eq!(
            trouble,
            Some(Trouble::RateLimited { lifts_in: None }),
            "{}",
            cli.name
        );
    }
}
