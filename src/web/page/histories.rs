//! The conversations that other tools have kept about a project.

use std::path::PathBuf;

use maud::html;

use super::Page;
use super::parts::{Text, Tone, pill, select};
use crate::app::report;
use crate::trace::PastConversation;
use crate::web::address::RunView;

pub fn histories(
    projects: &[PathBuf],
    chosen: Option<&PathBuf>,
    histories: &[(String, PastConversation)],
) -> Page {
    let name = |folder: &PathBuf| folder.display().to_string();
    let options = Vec::from_iter(projects.iter().map(|it| (name(it), name(it))));
    let body = html! {
        header #heading .heading {
            h1 { "Other agents' histories" }
            form.filters action="/histories" data-as-you-type {
                (select("project", "Project", &chosen.map(name).unwrap_or_default(), &options))
            }
        }
        @if histories.is_empty() {
            section.empty {
                p { "Claude Code, Codex, Copilot, Gemini CLI and OpenCode have none here." }
                p.dim { "For a folder that is not listed, start the dashboard in it." }
            }
        } @else {
            form action="/compare" {
                ul.card.rows {
                    @for (id, history) in histories {
                        li.row {
                            input type="checkbox" name="run" value=(id) aria-label="Compare";
                            div.state { (pill(Tone::Dim, history.tool())) }
                            div.about {
                                a.goal href=(RunView::LATEST.address_in(id)) {
                                    @match history.opening.as_str() {
                                        "" => "(no first words)",
                                        words => (Text(words)),
                                    }
                                }
                            }
                            div.age.dim { (report::age(history.updated)) }
                        }
                    }
                }
                button #compare .primary.floating { "Compare the two ticked runs" }
            }
        }
    };
    Page::new("Other agents' histories", body)
}
