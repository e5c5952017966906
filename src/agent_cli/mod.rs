//! Agent CLIs as actors. One step is one fresh invocation: a command template and a small decoder each.
//!
//! No conversation is resumed, because a CLI's own memory could not be rewound with the files.

mod decode;

use std::path::{Path, PathBuf};

pub use decode::{Transcript, Trouble};

use crate::domain::{AgentCli, Billing, Error, ModelInfo, Result, Spec};
use crate::host::{self, Job, JobKind, Launcher};

/// Set for every agent that we start, so that our own Stop hook leaves it alone.
pub const INSIDE: &str = "SPINLOOP_STEP";

#[derive(Clone, Copy, PartialEq)]
pub enum Permission {
    ReadOnly,
    Edit,
    Bypass,
}

pub struct Agent {
    pub info: ModelInfo,
    pub cli: AgentCli,
    model: Option<String>,
    program: PathBuf,
}

pub fn install_command(cli: AgentCli) -> String {
    let package = match cli {
        AgentCli::Claude => "@anthropic-ai/claude-code",
        AgentCli::Codex => "@openai/codex",
        AgentCli::Opencode => "opencode-ai",
        AgentCli::Copilot => "@github/copilot",
    };
    format!("npm install -g {package}")
}

/// Codex's own settings, which say where it sends a model's requests.
pub fn codex_config() -> Option<toml::Table> {
    let folder = host::folder_of("CODEX_HOME", ".codex")?;
    host::fs::read_text(&folder.join("config.toml"), "Codex's config", 4)
        .ok()?
        .parse()
        .ok()
}

impl Agent {
    pub fn open(name: &str, cli: AgentCli, model: Option<String>, spec: &Spec) -> Result<Self> {
        let program = host::find_program(cli.name()).ok_or_else(|| {
            Error::input(format!("`{}` is not installed, or not on PATH", cli.name()))
                .help(format!("run `{}`", install_command(cli)))
        })?;
        if let Some(flag) = model.as_ref().filter(|model| model.starts_with('-')) {
            return Err(Error::input(format!("`{flag}` is not a model's name")));
        }
        let billed_by = billing_variable(cli, &spec.sandbox.pass_env)
            .or_else(|| stored_key(cli, &spec.workdir));
        if let Some(variable) = billed_by.as_ref().filter(|_| spec.limits.budget.is_some()) {
            return Err(Error::input(format!(
                "{} would bill a key through {variable}, so the budget cannot be enforced",
                cli.name()
            ))
            .help(
                "use the provider directly, as in -m anthropic:MODEL, or drop the key or --budget",
            ));
        }
        let billing = if billed_by.is_some() {
            Billing::Unknown
        } else {
            Billing::Plan
        };
        Ok(Self {
            info: ModelInfo {
                spec: name.into(),
                window: None,
                billing,
                scripted: false,
            },
            cli,
            model,
            program,
        })
    }

    pub fn login_help(&self) -> &'static str {
        match self.cli {
            _ if self.info.billing == Billing::Unknown => "check the key that it is given",
            AgentCli::Claude => {
                "run `claude` and type /login, or pass a key with --pass-env ANTHROPIC_API_KEY"
            }
            AgentCli::Codex => "run `codex login`, or pass a key with --pass-env CODEX_API_KEY",
            AgentCli::Opencode => "run `opencode auth login`, or pass a key with --pass-env NAME",
            AgentCli::Copilot => "run `copilot` and type /login",
        }
    }

    /// One invocation, which reads its prompt from its input. Copilot writes its usage to `usage_file`.
    pub fn job(
        &self,
        launcher: &Launcher,
        workdir: &Path,
        permission: Permission,
        usage_file: &Path,
    ) -> Job {
        let (fixed, modes): (&str, [&str; 3]) = match self.cli {
            AgentCli::Claude => (
                r#"-p --output-format stream-json --verbose --settings {"showThinkingSummaries":true} --permission-mode"#,
                [
                    "dontAsk --tools Read,Grep,Glob",
                    "acceptEdits",
                    "bypassPermissions",
                ],
            ),
            AgentCli::Codex => (
                "exec --json --skip-git-repo-check -c model_reasoning_summary=auto",
                [
                    "-s read-only",
                    "-s workspace-write",
                    "--dangerously-bypass-approvals-and-sandbox",
                ],
            ),
            AgentCli::Opencode => (
                "run --format json --thinking --title spinloop",
                ["", "", "--auto"],
            ),
            AgentCli::Copilot => (
                "--output-format json --no-ask-user",
                [
                    "--deny-tool=write --deny-tool=shell",
                    "--allow-tool=write",
                    "--allow-all",
                ],
            ),
        };
        let words = fixed
            .split(' ')
            .chain(modes[permission as usize].split_whitespace());
        let model = self.model.iter().flat_map(|model| ["--model", model]);
        let kind = match permission {
            Permission::Bypass => JobKind::AutonomousAgent,
            Permission::ReadOnly | Permission::Edit => JobKind::Agent,
        };
        let mut job = Job::new(kind, &self.program, workdir).args(words.chain(model));
        match self.cli {
            // As root, Claude Code allows its bypass mode only when told that something else confines it.
            AgentCli::Claude if launcher.confines(kind) => {
                job = job
                    .env("IS_SANDBOX", "1")
                    .env("CLAUDE_CODE_TMPDIR", usage_file.with_file_name(""));
            }
            AgentCli::Claude => {}
            AgentCli::Codex => job = job.arg("-"),
            AgentCli::Opencode => {
                job = job.arg("--dir").arg(workdir);
                if let Some(rules) = [r#"{"edit":"deny","bash":"deny"}"#, r#"{"bash":"deny"}"#]
                    .get(permission as usize)
                {
                    job = job.env("OPENCODE_PERMISSION", rules);
                }
            }
            AgentCli::Copilot => job = job.arg("--usage-output-file").arg(usage_file),
        }
        if launcher.confines(kind) {
            job = job.may_write(self.own_folders());
        }
        job.env(INSIDE, "1").piped_stdin().separate_stderr()
    }

    fn own_folders(&self) -> Vec<PathBuf> {
        let Some(home) = host::home() else {
            return Vec::new();
        };
        let xdg = [
            ("CACHE", ".cache"),
            ("CONFIG", ".config"),
            ("DATA", ".local/share"),
            ("STATE", ".local/state"),
        ]
        .map(|(kind, usual)| place(&format!("XDG_{kind}_HOME"), usual));
        let mut folders = match self.cli {
            AgentCli::Claude => vec![
                place("CLAUDE_CONFIG_DIR", ".claude"),
                xdg[0].join("claude-cli-nodejs"),
            ],
            AgentCli::Codex => vec![place("CODEX_HOME", ".codex")],
            AgentCli::Opencode => xdg.map(|base| base.join("opencode")).into(),
            AgentCli::Copilot => {
                vec![
                    place("COPILOT_HOME", ".copilot"),
                    xdg[0].join("copilot"),
                    xdg[0].join("Microsoft"),
                ]
            }
        };
        folders.retain(|folder| std::fs::create_dir_all(folder).is_ok());
        if self.cli == AgentCli::Claude {
            folders.push(home.join(".claude.json"));
        }
        folders
    }
}

fn place(variable: &str, usual: &str) -> PathBuf {
    host::folder_of(variable, usual).unwrap_or_else(|| usual.into())
}

/// The variable through which a CLI would bill a key and not a subscription.
fn billing_variable(cli: AgentCli, passed: &[String]) -> Option<String> {
    let passed_key = |start: &[&str]| {
        passed.iter().find(|name| {
            start.iter().any(|start| name.starts_with(start)) && host::var(name).is_some()
        })
    };
    let codex_provider = || {
        let config = codex_config()?;
        let key = config
            .get("model_providers")?
            .get(config.get("model_provider")?.as_str()?)?
            .get("env_key")?;
        key.as_str().map(String::from)
    };
    match cli {
        AgentCli::Claude => passed_key(&["ANTHROPIC_A", "CLAUDE_CODE_USE_"]).cloned(),
        AgentCli::Codex => passed_key(&["CODEX_API_KEY"])
            .cloned()
            .or_else(codex_provider),
        AgentCli::Opencode => passed
            .iter()
            .find(|name| name.ends_with("_API_KEY") && host::var(name).is_some())
            .cloned(),
        AgentCli::Copilot => {
            Some("COPILOT_PROVIDER_BASE_URL".to_owned()).filter(|name| host::var(name).is_some())
        }
    }
}

/// The settings file through which a CLI would bill a key.
fn stored_key(cli: AgentCli, workdir: &Path) -> Option<String> {
    let home = host::home().unwrap_or_default();
    let (files, signs): (Vec<PathBuf>, &[&str]) = match cli {
        AgentCli::Claude => {
            let folders = [
                place("CLAUDE_CONFIG_DIR", ".claude"),
                workdir.join(".claude"),
            ];
            let settings = folders.iter().flat_map(|folder| {
                ["settings.json", "settings.local.json"].map(|name| folder.join(name))
            });
            let signs = &[
                r#""ANTHROPIC_API_KEY""#,
                r#""ANTHROPIC_AUTH_TOKEN""#,
                r#""apiKeyHelper""#,
                r#""primaryApiKey""#,
                r#""CLAUDE_CODE_USE_"#,
            ];
            (settings.chain([home.join(".claude.json")]).collect(), signs)
        }
        AgentCli::Codex => (
            vec![place("CODEX_HOME", ".codex").join("auth.json")],
            &[r#""auth_mode":"apikey""#],
        ),
        AgentCli::Opencode => {
            let folders = [
                place("XDG_CONFIG_HOME", ".config").join("opencode"),
                workdir.to_owned(),
            ];
            let settings = folders.iter().flat_map(|folder| {
                ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name))
            });
            (
                settings
                    .chain([place("XDG_DATA_HOME", ".local/share").join("opencode/auth.json")])
                    .collect(),
                &[r#""apiKey""#, r#""type":"api""#],
            )
        }
        AgentCli::Copilot => return None,
    };
    let inline = "OPENCODE_CONFIG_CONTENT";
    let inline = host::var(inline)
        .filter(|_| cli == AgentCli::Opencode)
        .map(|text| (inline.to_owned(), text));
    let stored = files.into_iter().filter_map(|file| {
        Some((
            file.display().to_string(),
            std::fs::read_to_string(file).ok()?,
        ))
    });
    let holds_key = |text: &str| {
        signs
            .iter()
            .any(|sign| text.replace(char::is_whitespace, "").contains(sign))
    };
    inline
        .into_iter()
        .chain(stored)
        .find(|(_, text)| holds_key(text))
        .map(|(source, _)| source)
}
