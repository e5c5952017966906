//! Everything about one step, in tabs: the exact request, the reply, the calls, the verdict and the state.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::Value;

use super::verifier;
use crate::domain::{Purpose, Result, units};
use crate::state::{Detail, RunState};
use crate::store::Reader;
use crate::tui::Theme;
use crate::tui::bridge::pager::Pager;
use crate::tui::layout;

pub const TABS: [&str; 5] = ["Request", "Reply", "Calls", "Verdict", "State"];
pub const CALLS: usize = 2;
pub const VERDICT: usize = 3;
/// The fields in which the wire formats keep the conversation.
const HISTORY: [&str; 3] = ["messages", "input", "contents"];

pub struct Inspector {
    pub tab: usize,
    step: usize,
    detail: Detail,
    requests: Vec<(Purpose, String)>,
    /// Shows the request's bytes as they are.
    raw: bool,
    /// With the tab, view and theme that it was made for.
    page: Option<((usize, bool, String), Pager)>,
}

impl Inspector {
    pub fn open(reader: &Reader, step: usize, tab: usize) -> Result<Self> {
        Ok(Self {
            tab,
            step,
            detail: reader.detail(step)?,
            requests: reader.requests(step)?,
            raw: false,
            page: None,
        })
    }

    pub fn pager(&mut self) -> Option<&mut Pager> {
        self.page.as_mut().map(|(_, pager)| pager)
    }

    pub fn key(&mut self, key: &str) {
        match key {
            "tab" | "right" | "l" => self.tab = (self.tab + 1) % TABS.len(),
            "shift-tab" | "left" | "h" => self.tab = (self.tab + TABS.len() - 1) % TABS.len(),
            "x" => self.raw = !self.raw,
            _ => match key.parse::<usize>() {
                Ok(number @ 1..=5) => self.tab = number - 1,
                _ => self.pager().into_iter().for_each(|pager| pager.scroll(key)),
            },
        }
    }

    /// What `y` copies. For the request that is its exact bytes.
    pub fn text(&mut self) -> String {
        let exact = self
            .requests
            .iter()
            .rfind(|(purpose, _)| *purpose == Purpose::Act && self.tab == 0)
            .map(|(_, body)| body.clone());
        exact
            .or_else(|| self.pager().map(|pager| pager.plain()))
            .unwrap_or_default()
    }

    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        state: &RunState,
    ) -> Vec<(&'static str, &'static str)> {
        let mut title = layout::title(
            &if self.step == 0 {
                "Start".into()
            } else {
                format!("Step {}", self.step)
            },
            theme.accent.bold(),
        );
        title.extend(
            layout::tabs(
                TABS.iter()
                    .zip(1..)
                    .map(|(name, number)| format!("{number} {name}")),
                self.tab,
                theme,
            )
            .spans,
        );
        let inner = layout::frame(title, theme.accent, area, buffer);
        let wanted = (self.tab, self.raw, theme.name.clone());
        if self.page.as_ref().is_none_or(|(made, _)| *made != wanted) {
            let mut page = Page {
                pager: Pager::default(),
                theme,
            };
            match self.tab {
                0 => page.requests(self, state),
                1 => page.reply(&self.detail),
                CALLS => page.calls(&self.detail),
                VERDICT => page.verdict(&self.detail),
                _ => page.state(self, state, inner.width as usize),
            }
            self.page = Some((wanted, page.pager));
        }
        self.pager()
            .into_iter()
            .for_each(|pager| pager.draw(inner, buffer, theme));
        let raw =
            (self.tab == 0).then_some(("x", if self.raw { "readable" } else { "exact bytes" }));
        [("tab", "next tab"), ("j k", "scroll")]
            .into_iter()
            .chain(raw)
            .chain([
                ("[ ]", "step"),
                ("/", "search"),
                ("y", "copy"),
                ("esc", "back"),
            ])
            .collect()
    }
}

struct Page<'a> {
    pager: Pager,
    theme: &'a Theme,
}

impl Page<'_> {
    fn note(&mut self, words: &str) {
        self.pager.text(words, 0, self.theme.dim);
    }

    fn section(&mut self, heading: &str, note: &str, body: &str) {
        if !body.trim().is_empty() {
            self.pager.heading(heading, note, self.theme);
            self.pager.text(body, 0, self.theme.text);
        }
    }

    /// JSON as an outline, with its strings' own line breaks.
    fn outline(&mut self, name: &str, value: &Value, depth: usize) {
        let (label, indent) = (
            layout::span(format!("{:1$}{name}", "", 2 * depth), self.theme.dim),
            2 * depth + 2,
        );
        let nested =
            |items: &Vec<Value>| items.iter().any(|item| item.is_object() || item.is_array());
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                if !name.is_empty() {
                    self.pager.push(label);
                }
                fields.iter().for_each(|(field, value)| {
                    self.outline(
                        &format!("{field}: "),
                        value,
                        depth + usize::from(!name.is_empty()),
                    )
                });
            }
            Value::Array(items) if nested(items) => items
                .iter()
                .for_each(|item| self.outline(name, item, depth)),
            Value::String(text) if text.contains('\n') || text.len() > 200 => {
                self.pager.push(label);
                self.pager.text(text, indent, self.theme.text);
            }
            _ => self.pager.push(vec![
                label,
                ratatui::text::Span::styled(
                    layout::safe(
                        &value
                            .as_str()
                            .map_or_else(|| value.to_string(), String::from),
                    ),
                    self.theme.text,
                ),
            ]),
        }
    }

    fn requests(&mut self, inspector: &Inspector, state: &RunState) {
        let row = &state.timeline[inspector.step.min(state.step())];
        let is_last = |at: usize, purpose: &Purpose| {
            inspector.requests[at + 1..]
                .iter()
                .all(|(later, _)| later != purpose)
        };
        for (_, (purpose, body)) in inspector
            .requests
            .iter()
            .enumerate()
            .filter(|(at, (purpose, _))| is_last(*at, purpose))
        {
            let to = [
                "Sent to the model",
                "Sent to the judge",
                "Sent for the fallback turn",
            ][*purpose as usize];
            let per_byte = if *purpose == Purpose::Act && row.context > 0 {
                row.context as f64 / body.len().max(1) as f64
            } else {
                0.28
            };
            match serde_json::from_str::<Value>(body)
                .ok()
                .filter(Value::is_object)
            {
                Some(request) if !inspector.raw => {
                    self.pager
                        .heading(to, &format!("{} bytes", body.len()), self.theme);
                    self.request(&request, per_byte);
                }
                Some(_) => self.section(to, &format!("{} bytes, exactly", body.len()), body),
                None => self.section(
                    "Given to the agent",
                    "its own requests cannot be seen",
                    body,
                ),
            }
        }
        if inspector.requests.is_empty() {
            self.note(if inspector.step == 0 {
                "Nothing is sent before the first step."
            } else {
                "This record does not hold the request."
            });
        }
    }

    fn request(&mut self, request: &Value, per_byte: f64) {
        let tokens = |value: &Value| {
            format!(
                "~{} tokens",
                units::count((value.to_string().len() as f64 * per_byte).ceil() as u64)
            )
        };
        let fields = || request.as_object().into_iter().flatten();
        for (name, value) in fields().filter(|(name, _)| {
            !HISTORY.contains(&name.as_str()) && !["tools", "format"].contains(&name.as_str())
        }) {
            self.outline(&format!("{name}: "), value, 0);
        }
        for (at, message) in HISTORY
            .iter()
            .flat_map(|name| crate::domain::json::list(&request[name]))
            .enumerate()
        {
            let masked = if message.to_string().contains("[masked to fit") {
                " · masked"
            } else {
                ""
            };
            let role = message["role"]
                .as_str()
                .or(message["type"].as_str())
                .unwrap_or("item");
            self.pager.heading(
                &format!("{} {role}", at + 1),
                &format!("{}{masked}", tokens(message)),
                self.theme,
            );
            for (name, value) in message
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(name, value)| *name != "role" && !value.is_null())
            {
                match value.as_str().filter(|_| name == "content") {
                    Some(content) => self.pager.text(content, 0, self.theme.text),
                    None => self.outline(&format!("{name}: "), value, 0),
                }
            }
        }
        for (name, value) in
            fields().filter(|(name, _)| ["tools", "format"].contains(&name.as_str()))
        {
            self.pager.heading(name, &tokens(value), self.theme);
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .for_each(|item| self.note(&item.to_string()));
        }
    }

    fn reply(&mut self, detail: &Detail) {
        let Some(reply) = &detail.reply else {
            return self.note("There is no reply in this step.");
        };
        let usage = reply.usage.map(|it| {
            format!(
                "{} tokens in ({} cached), {} out",
                it.input_tokens, it.cached_tokens, it.output_tokens
            )
        });
        self.note(&format!(
            "{}{}",
            usage.as_deref().unwrap_or("No usage was reported"),
            if reply.cut_off {
                "; cut off at the token limit"
            } else {
                ""
            }
        ));
        self.section("Thinking", "", &reply.thinking);
        self.section(
            "Text",
            if reply.raw.is_some() {
                "as it arrived"
            } else {
                ""
            },
            reply.raw.as_ref().unwrap_or(&reply.text),
        );
        reply.calls.iter().for_each(|call| {
            self.section(
                &format!("Call {}", call.name),
                &call.id,
                &format!("{:#}", call.arguments),
            )
        });
        reply.native.iter().for_each(|native| {
            self.section(
                "Reasoning that goes back to the model",
                "",
                &native.data.to_string(),
            )
        });
    }

    fn calls(&mut self, detail: &Detail) {
        detail
            .inner
            .iter()
            .for_each(|inner| self.section(inner.kind.label(), "inside the agent", &inner.text));
        for made in &detail.calls {
            self.pager
                .heading(&made.call.name, &units::duration(made.ms), self.theme);
            self.outline("", &made.call.arguments, 0);
            let note = if made.whole.is_some() {
                "the model saw only its head and tail"
            } else {
                ""
            };
            self.pager.heading("Observation", note, self.theme);
            self.pager.output(
                made.whole
                    .as_deref()
                    .or(made.output.as_deref())
                    .unwrap_or("(not run)"),
            );
        }
        if detail.calls.is_empty() && detail.inner.is_empty() {
            self.note("This step made no call.");
        }
    }

    fn verdict(&mut self, detail: &Detail) {
        if detail.verdict.is_none() {
            self.note("The gate did not run in this step.");
        }
        for stage in detail.verdict.iter().flat_map(|verdict| &verdict.stages) {
            let note = format!(
                "{} · {}",
                stage.objection.clone().unwrap_or_else(|| stage.summary()),
                units::duration(stage.ms)
            );
            self.pager.heading(
                &format!("{} {}", if stage.passed { "✓" } else { "✗" }, stage.name),
                &note,
                self.theme,
            );
            self.pager.output(&stage.output);
        }
        detail
            .remarks
            .iter()
            .for_each(|remark| self.section(remark.label, "", &remark.text));
        detail
            .told
            .iter()
            .for_each(|told| self.section("The model was told", "", told));
    }

    fn state(&mut self, inspector: &Inspector, state: &RunState, width: usize) {
        if state.spec.program.is_none() {
            return self.note("Only a .loop program has state.");
        }
        let (detail, theme) = (&inspector.detail, self.theme);
        self.pager
            .heading("State", "● marks what this step changed", theme);
        verifier::state_lines(state, inspector.step, true, theme)
            .into_iter()
            .for_each(|line| self.pager.push(line));
        self.pager.heading("Conditions", "", theme);
        let conditions = detail
            .invariants
            .iter()
            .map(|it| ("invariant", it))
            .chain(detail.until.iter().map(|it| ("until", it)));
        conditions
            .flat_map(|(kind, it)| verifier::condition_lines(kind, it, width, theme))
            .for_each(|line| self.pager.push(line));
    }
}
