//! The pages, as HTML. Each says what its views say, and decides only how that looks.
//!
//! Text from a model, a tool or a file enters a page as [`parts::Text`], which cleans and escapes
//! it. Nothing that is written here is a script, a style or a link to anywhere but the dashboard.

mod chart;
mod compare;
mod diff;
mod histories;
mod overview;
mod parts;
mod passages;
mod race;
mod report;
mod run;
mod sums;

use std::sync::LazyLock;

use maud::{Markup, Render, html};

pub use self::compare::comparison;
pub use self::histories::histories;
pub use self::overview::overview;
pub use self::race::race;
pub use self::report::report;
pub use self::run::run;

use self::parts::Text;
use crate::domain::{Error, text};
use crate::host::Secrets;

/// As much of a title as a browser's tab has room for.
const MAX_TITLE_CHARS: usize = 80;

static SECRETS: LazyLock<Secrets> = LazyLock::new(Secrets::from_env);

#[derive(Clone, PartialEq)]
pub struct Page {
    pub title: String,
    pub html: String,
}

impl Page {
    /// A journal is scrubbed as it is written. But another tool's history is not, and nor are the
    /// checkpoints that a diff is made from. So the whole page is, and no part can be forgotten.
    fn new(title: &str, body: Markup) -> Self {
        let as_escaped = SECRETS.spelt(|secret| secret.render().into_string());
        let html = as_escaped.scrub(&body.into_string());
        Self {
            title: text::headline(&without_secrets(title), MAX_TITLE_CHARS),
            html: Secrets::scrub_shapes(&html).into_owned(),
        }
    }
}

pub fn without_secrets(words: &str) -> String {
    Secrets::scrub_shapes(&SECRETS.scrub(words)).into_owned()
}

pub fn problem(error: &Error) -> Page {
    let body = html! {
        section.empty {
            h1 { "This page cannot be shown" }
            p { (Text(error.message())) }
            @for fix in error.fixes() {
                p.dim { (Text(fix)) }
            }
            p { a.button href="/" { "All runs" } }
        }
    };
    Page::new("Not found", body)
}
