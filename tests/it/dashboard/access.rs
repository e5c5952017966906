//! Only the owner gets in.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use super::{Dashboard, Request};
use crate::support::{BINARY, Project, lacks, say, shows, shows_all, until};

/// A dashboard over one run, whose goal is "Do it.", and the paths at which that shows.
fn with_a_run(project: &Project) -> (Dashboard, [String; 3]) {
    let run = project.run_script(&[say("Done.")]).result().run;
    let paths = [
        "/api/runs".into(),
        "/api/pages".into(),
        format!("/api/pages/runs/{run}"),
    ];
    (Dashboard::start(project, "--no-open"), paths)
}

#[track_caller]
fn assert_gets_no_data(request: Request, status: u16) {
    let response = request.send();

    assert_eq!(response.status, status);
    lacks(&response.body, "Do it.");
    lacks(&response.head.to_lowercase(), "access-control");
}

#[test]
fn the_token_is_256_bits_and_lists_the_same_runs_as_the_command() {
    let project = Project::empty();
    let (dashboard, _) = with_a_run(&project);

    let listed = dashboard.get("/api/runs").send().json();

    assert_eq!(listed, project.spinloop("runs").json::<Value>());
    assert_eq!(dashboard.token.len(), 64);
    assert!(dashboard.host.starts_with("127.0.0.1:"));
}

#[test]
fn no_token_and_a_wrong_token_get_no_data_and_nor_does_a_cookie_or_a_query() {
    let project = Project::empty();
    let (dashboard, paths) = with_a_run(&project);
    let token = &dashboard.token;

    for path in paths {
        let anonymous = |path: &str| dashboard.get(path).without("Authorization");
        let wrong = format!("Bearer {}", "0".repeat(64));

        assert_gets_no_data(anonymous(&path), 401);
        assert_gets_no_data(anonymous(&path).with("Authorization", &wrong), 401);
        assert_gets_no_data(
            anonymous(&path).with("Cookie", &format!("token={token}")),
            401,
        );
        assert_gets_no_data(anonymous(&format!("{path}?token={token}")), 401);
        shows(dashboard.get(&path).send().body, "Do it.");
    }
}

#[test]
fn a_foreign_host_origin_or_site_gets_no_data_even_with_the_token() {
    let project = Project::empty();
    let (dashboard, paths) = with_a_run(&project);

    for path in paths.iter().map(String::as_str).chain(["/"]) {
        for (name, value) in [
            ("Host", "rebound.example"),
            ("Host", "127.0.0.1.rebound.example"),
            ("Origin", "https://other.example"),
            ("Origin", "http://127.0.0.1:1"),
            ("Origin", "null"),
            ("Sec-Fetch-Site", "same-site"),
            ("Sec-Fetch-Site", "cross-site"),
        ] {
            assert_gets_no_data(dashboard.get(path).with(name, value), 403);
        }
        assert_gets_no_data(dashboard.get(path).without("Host"), 403);
    }
}

#[test]
fn the_own_page_gets_in_through_a_tunnel_too() {
    let project = Project::empty();
    let (dashboard, _) = with_a_run(&project);

    let request = dashboard.get("/api/runs").with("Host", "localhost:9000");
    let request = request.with("Origin", "http://localhost:9000");

    shows(
        request.with("Sec-Fetch-Site", "same-origin").send().body,
        "Do it.",
    );
}

#[test]
fn the_frame_holds_no_data_and_every_answer_forbids_what_it_can() {
    let project = Project::empty();
    let (dashboard, _) = with_a_run(&project);

    for path in [
        "/",
        "/runs/last",
        "/api/runs",
        "/assets/main.js",
        "/assets/none",
    ] {
        let response = dashboard.get(path).without("Authorization").send();

        lacks(&response.body, "Do it.");
        lacks(&response.body, &dashboard.token);
        let policy = [
            "default-src 'none'",
            "script-src 'self';",
            "frame-ancestors 'none'",
        ];
        shows_all(&response.head, &policy);
        shows_all(&response.head, &["nosniff", "no-referrer", "no-store"]);
    }
}

#[test]
fn a_path_in_an_address_opens_nothing() {
    let project = Project::empty();
    let (dashboard, _) = with_a_run(&project);
    project.sh("cp -r ../data/runs/* ../data/beside");

    for name in ["..%2Fbeside", "../beside", "history-0"] {
        lacks(
            &dashboard
                .get(&format!("/api/pages/runs/{name}"))
                .send()
                .body,
            "Do it.",
        );
    }
}

#[test]
fn only_so_many_pages_can_be_open_and_one_that_is_closed_makes_room() {
    let project = Project::empty();
    let dashboard = Dashboard::start(&project, "--no-open");
    let Dashboard { host, token, .. } = &dashboard;
    let open = |_| {
        let mut connection = TcpStream::connect(host).unwrap();
        let headers = format!("Host: {host}\r\nAuthorization: Bearer {token}");
        write!(connection, "GET /api/pages HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        connection.read_exact(&mut [0]).unwrap();
        connection
    };
    let mut pages = Vec::from_iter((0..64).map(open));
    assert_eq!(dashboard.get("/api/pages").send().status, 429);

    pages.pop();

    until("room for a page", || {
        dashboard.get("/api/pages").send().status == 200
    });
}

#[test]
fn a_browser_is_given_a_code_and_not_the_token_and_a_second_use_closes_the_dashboard() {
    let browser = "#!/bin/sh\n{ echo \"$1\"; env; } > ../seen.part; mv ../seen.part ../seen\n";
    let project = Project::with(&[("../bin/browser", browser)]).env("BROWSER", "browser");
    project.chmod("../bin/browser", 0o755);
    let project = project.env("SPINLOOP_LOG", "../log");
    let dashboard = Dashboard::start(&project, "");
    until("the browser's start", || project.has("../seen"));
    let seen = project.read("../seen");
    let (_, code) = seen.lines().next().unwrap().split_once("#code-").unwrap();
    let redeem = || {
        dashboard
            .post("/token", &json!({"code": code}))
            .without("Authorization")
    };

    assert_eq!(redeem().send().json()["token"], *dashboard.token);
    assert_eq!(
        project.sh(&format!("grep -rl {} .. || true", dashboard.token)),
        ""
    );

    lacks(&redeem().send().body, &dashboard.token);
    assert_eq!(dashboard.server.wait(), Some(4));
}

#[test]
fn a_port_that_is_taken_is_refused_with_the_way_out() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();

    let project = Project::empty();
    let web = project.spinloop(&format!("web --no-open --port {port}"));

    web.gets_refused(&["cannot listen", "--port 0"]);
}

#[test]
#[ignore = "needs root"]
fn as_root_it_is_seen_that_the_person_s_other_processes_cannot_look_into_the_server() {
    let project = Project::empty();
    std::fs::copy(BINARY, project.path("../bin/spinloop-tui")).unwrap();
    project.sh("chown -R 1234 ..; mkfifo -m 666 ../pipe");
    let script = "../bin/spinloop-tui web --port 0 --no-open > ../pipe & server=$!
        exec 3< ../pipe; read -r address <&3
        for pid in $server $$; do
            if /bin/ls /proc/$pid/fd > /dev/null; then echo open; else echo closed; fi
        done
        kill $server";
    project.write("../look.sh", script);

    let seen = project.sh("setpriv --reuid=1234 --regid=1234 --clear-groups /bin/sh ../look.sh");

    assert_eq!(seen, "closed\nopen\n");
}
