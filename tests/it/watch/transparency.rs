//! Neither side can tell that the proxy is there, and nobody else can use it.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::stage::{Client, Stage, after_a_call, prompt};
use crate::support::server::{KEY, chat, ok, status};
use crate::support::{lacks, say, shell, shows, shows_all};

#[test]
fn a_request_arrives_with_its_bytes_its_query_and_its_headers() {
    let stage = Stage::open("");
    let body = r#"{ "messages":[],  "model": "m", "big": 123456789012345678901234567890 }"#;
    let headers = "x-own: 1\r\naccept-encoding: gzip\r\n";

    let client = stage.send_to("POST /chat/completions?a=%20b", headers, body.as_bytes());
    let sent = stage
        .asked()
        .answer(&status(200, "x-request-id: 7\r\n", "whatever"));

    assert_eq!(
        (&*sent.path, &*sent.text),
        ("/v1/chat/completions?a=%20b", body)
    );
    shows_all(
        &sent.headers,
        &["x-own: 1", &format!("authorization: bearer {KEY}")],
    );
    lacks(&sent.headers, "accept-encoding");
    shows_all(&client.response(), &["x-request-id: 7", "\r\n\r\nwhatever"]);
}

#[test]
fn a_stream_passes_as_it_arrives() {
    let stage = Stage::open("");
    let mut client = stage.send(&prompt("Go."));
    let mut asked = stage.asked();
    let response = chat(&say("first words"));
    let (start, rest) = response.split_at(response.find("\n\ndata").unwrap());

    asked.write(start);
    client.receives("first words");
    asked.answer(rest);

    assert!(
        client
            .response()
            .ends_with(response.split_once("\r\n\r\n").unwrap().1)
    );
}

#[test]
fn an_unknown_route_passes_untouched_even_under_a_budget() {
    let stage = Stage::open("--budget 1");

    for route in ["GET /models?all=1", "POST /messages/count_tokens"] {
        let client = stage.send_to(route, "accept-encoding: br\r\n", br#"{"model": "m"}"#);
        let sent = stage
            .asked()
            .answer(&status(302, "location: /elsewhere\r\n", "moved"));

        shows_all(
            &sent.headers,
            &[&route.to_lowercase().replace(' ', " /v1"), "encoding: br"],
        );
        shows_all(
            &client.response(),
            &[" 302 ", "location: /elsewhere", "moved"],
        );
    }
    assert!(stage.end().result.steps.is_empty());
}

#[test]
fn a_request_that_cannot_be_read_is_passed_on_and_the_cost_is_then_unknown() {
    let stage = Stage::open("--price 1,1");

    let client = stage.send_to("POST /chat/completions", "", b"not json");
    let sent = stage.asked().answer(&ok("fine"));
    shows(client.response(), "fine");
    let ended = stage.end();

    assert_eq!(sent.text, "not json");
    assert_eq!(ended.result.cost, None);
    shows(
        ended.stderr,
        "POST /chat/completions is passed on and not counted",
    );
}

#[test]
fn a_packed_request_is_read_and_a_websocket_is_sent_back_to_http() {
    let stage = Stage::open("--budget 1 --price 1,1");
    let body = prompt("Packed.").to_string();
    let packed = compress_to_vec(body.as_bytes(), CompressionLevel::Fastest);

    let upgrade = stage.send_to("GET /responses", "upgrade: websocket\r\n", b"");
    let client = stage.send_to(
        "POST /chat/completions",
        "content-encoding: zstd\r\n",
        &packed,
    );
    let sent = stage.asked().answer(&chat(&say("Read.")));
    client.response();

    shows(upgrade.response(), " 426 ");
    assert!(sent.body["max_tokens"].is_number());
    lacks(&sent.headers, "content-encoding");
    assert_eq!(stage.end().prompts(), ["Packed."]);
}

#[test]
fn a_key_is_stored_nowhere_even_when_a_tool_has_printed_it() {
    let stage = Stage::open("");
    let address = stage.address("OPENAI_BASE_URL").to_owned();
    let token = address.split('/').nth(3).unwrap();
    let printed = after_a_call("Go.", &format!("KEY={KEY} URL={address}"));

    stage.call(&prompt("Go."), &shell("env"));
    let sent = stage.call(&printed, &say(&format!("It is {KEY}.")));
    stage.call(&printed, &say("Again."));
    let ended = stage.end();

    shows(&sent.text, KEY);
    let stored = ended.project.sh("find ../data -type f -exec cat {} +");
    lacks(&stored, KEY);
    lacks(&stored, token);
    let scrubbed = sent.text.replace(KEY, "[redacted secret]");
    let scrubbed = scrubbed.replace(token, "[redacted secret]");
    assert_eq!(ended.journal.last_actor_request(), scrubbed);
}

#[test]
fn a_stranger_to_the_token_is_refused() {
    let stage = Stage::open("");
    let host = stage.address("OPENAI_BASE_URL").split('/').nth(2).unwrap();
    let body = prompt("Go.").to_string();

    for path in ["v1/chat/completions", "guess/0/v1/chat/completions"] {
        let client = Client::send(
            "POST",
            &format!("http://{host}/{path}"),
            "",
            body.as_bytes(),
        );

        shows(client.response(), " 403 ");
    }
    assert!(stage.end().has_sent_nothing_more);
}

#[test]
fn a_provider_that_hangs_up_is_an_error_in_the_client_s_own_format() {
    let stage = Stage::open("");

    let client = stage.send(&prompt("Go."));
    drop(stage.asked());

    shows_all(
        &client.response(),
        &[" 502 ", r#""message":"spinloop: cannot reach openai"#],
    );
}
