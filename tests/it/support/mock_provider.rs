//! The scripted provider of `tests/mock`, for tests that run the real agent CLIs.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use serde_json::json;

use super::{Background, Project, repository_path, until};

/// A running mock, with a project whose agent CLIs all point at it and at nothing else.
pub struct MockProvider {
    pub project: Project,
    pub url: String,
    _server: Background,
}

impl MockProvider {
    /// `options` are the flags of `mock_provider.py` that choose what its model does.
    pub fn start(project: Project, options: &[&str]) -> Self {
        Self::start_at("127.0.0.1", project, options)
    }

    /// Like [`Self::start`], on another of this machine's addresses.
    pub fn start_at(host: &str, project: Project, options: &[&str]) -> Self {
        let project = project.with_tools();
        let port = free_port(host);
        let mut command = project.command("python3", &[]);
        command
            .arg(repository_path("tests/mock/mock_provider.py"))
            .args(["--port", &port.to_string(), "--log", "../requests"])
            .args(["--host", host])
            .args(options)
            .stderr(Stdio::null());
        let server = Background::start(&mut command);
        until("the mock's start", || {
            TcpStream::connect((host, port)).is_ok()
        });

        let url = format!("http://{host}:{port}");
        let project = redirect_claude(project, &url);
        let project = redirect_codex(project, &url);
        let project = redirect_opencode(project, &url);
        let project = redirect_gemini(project, &url);
        Self {
            project: redirect_copilot(project, &url),
            url,
            _server: server,
        }
    }

    /// The log of all that the mock was sent.
    pub fn requests(&self) -> String {
        self.project.read("../requests")
    }
}

fn free_port(host: &str) -> u16 {
    let listener = TcpListener::bind((host, 0)).unwrap();
    listener.local_addr().unwrap().port()
}

fn redirect_claude(project: Project, url: &str) -> Project {
    project
        .env("ANTHROPIC_BASE_URL", url)
        .env("ANTHROPIC_API_KEY", "dummy")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
}

fn redirect_codex(project: Project, url: &str) -> Project {
    let config = format!(
        r#"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false

        [model_providers.mock]
        name = "mock"
        base_url = "{url}/v1"
        env_key = "MOCK_KEY"
        wire_api = "responses"
        "#
    );
    project.write("../home/.codex/config.toml", config);
    project.env("MOCK_KEY", "dummy")
}

fn redirect_opencode(project: Project, url: &str) -> Project {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{url}/v1"), "apiKey": "dummy"},
        "models": {"m": {}},
    });
    let config = json!({"provider": {"mock": provider}});
    project
        .env("OPENCODE_CONFIG_CONTENT", &config.to_string())
        .env("OPENCODE_DISABLE_AUTOUPDATE", "1")
        .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
        .env("npm_config_offline", "true")
}

fn redirect_gemini(project: Project, url: &str) -> Project {
    let settings = json!({
        "general": {"enableAutoUpdate": false},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
    });
    project.write("../home/.gemini/settings.json", settings.to_string());
    project
        .env("GOOGLE_GEMINI_BASE_URL", url)
        .env("GEMINI_API_KEY", "dummy")
}

fn redirect_copilot(project: Project, url: &str) -> Project {
    project
        .env("COPILOT_OFFLINE", "true")
        .env("COPILOT_PROVIDER_BASE_URL", &format!("{url}/v1"))
        .env("COPILOT_PROVIDER_API_KEY", "dummy")
}
