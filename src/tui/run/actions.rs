//! What keys and clicks do on the run screen.

use std::time::Instant;

use crossterm::event::{Event, MouseEvent, MouseEventKind};

use super::dialog::{Dialog, Kind};
use super::inspector::{CALLS, Inspector, VERDICT};
use super::{Overlay, PANES, Pane, RunScreen};
use crate::app::compare::Comparison;
use crate::app::{Feed, report};
use crate::domain::{Answer, Directive, Question, Reason, Result, Usd, units};

use crate::state::Detail;
use crate::tui::bridge::keys::{self, Act, KEYS};
use crate::tui::request::{ModelUse as Purpose, ScreenRequest as Go};
use crate::tui::{slash, terminal};

impl RunScreen {
    pub fn input(&mut self, event: &Event) -> Result<Go> {
        let key = keys::of(event);
        self.toast.take_if(|_| event.is_key());
        match self.overlay.take() {
            Some(Overlay::Help) if event.is_key() => {}
            Some(Overlay::Help) => self.overlay = Some(Overlay::Help),
            Some(Overlay::Dialog(dialog)) => return Ok(self.in_dialog(dialog, event, &key)),
            Some(Overlay::Inspector(inspector)) => return self.in_inspector(inspector, &key),
            None => match (
                event.as_mouse_event(),
                KEYS.iter()
                    .find(|binding| binding.keys.contains(&&*key) && self.works_now(binding.when)),
            ) {
                (Some(mouse), _) => self.mouse(mouse, &key),
                (None, Some(binding)) => return self.act(binding.act, &key),
                (None, None) if self.focus == Pane::Diff => self.loaded.diff.scroll(&key),
                (None, None) => {}
            },
        }
        Ok(Go::Nothing)
    }

    fn in_dialog(&mut self, mut dialog: Box<Dialog>, event: &Event, key: &str) -> Go {
        match (key, &mut dialog.kind) {
            ("y" | "q" | "enter" | "ctrl-c", Kind::Quit) => return Go::Quit,
            (_, Kind::Quit) if event.is_key() => return Go::Nothing,
            ("esc" | "ctrl-c", kind) => {
                self.overlay = if let Kind::Search(inspector) = kind {
                    inspector.take().map(Overlay::Inspector)
                } else {
                    None
                };
                return Go::Nothing;
            }
            ("enter", kind) | ("ctrl-n", kind @ Kind::Message) => {
                match self.submit(kind, dialog.editor.text(), key != "enter") {
                    Ok(go) => return go,
                    Err(error) => dialog.error = Some(error.to_string()),
                }
            }
            ("tab", Kind::Message) => drop(slash::complete(&mut dialog.editor)),
            _ => {
                dialog.editor.input(event);
                dialog.error = None;
            }
        }
        if matches!(dialog.kind, Kind::Message) {
            dialog.hints = slash::hints(&self.app, &dialog.editor.text());
        }
        self.overlay = Some(Overlay::Dialog(dialog));
        Go::Nothing
    }

    fn in_inspector(&mut self, mut inspector: Box<Inspector>, key: &str) -> Result<Go> {
        match key {
            "esc" | "q" | "enter" => return Ok(Go::Nothing),
            "ctrl-c" => return self.act(Act::Quit, key),
            "/" => return self.ask(Kind::Search(Some(inspector)), "Search this page", "", ""),
            "[" | "]" => {
                self.select(if key == "]" {
                    self.selected() + 1
                } else {
                    self.selected().saturating_sub(1)
                });
                *inspector = Inspector::open(self.feed.reader(), self.selected(), inspector.tab)?;
            }
            "y" => self.copy(&inspector.text()),
            _ => inspector.key(key),
        }
        self.overlay = Some(Overlay::Inspector(inspector));
        match key {
            "n" | "N" => self.find(key == "n").map(|()| Go::Nothing),
            "t" => Ok(Go::NextTheme),
            _ => Ok(Go::Nothing),
        }
    }

    fn mouse(&mut self, mouse: MouseEvent, wheel: &str) {
        let Some((pane, area)) = PANES
            .into_iter()
            .zip(self.areas)
            .find(|(_, area)| area.contains((mouse.column, mouse.row).into()))
        else {
            return;
        };
        match (mouse.kind, mouse.row - area.y) {
            (MouseEventKind::Down(_), 0)
                if pane != Pane::Timeline
                    && self.areas.iter().filter(|area| !area.is_empty()).count() == 2 =>
            {
                self.show(
                    PANES[1 + [20, 32]
                        .iter()
                        .filter(|edge| mouse.column - area.x >= **edge)
                        .count()],
                );
            }
            (MouseEventKind::Down(_), row) => {
                self.show(pane);
                if let Some(step) = self
                    .timeline_steps
                    .get((row as usize).wrapping_sub(1))
                    .filter(|_| pane == Pane::Timeline)
                {
                    self.select(*step);
                }
            }
            _ => (0..if pane == Pane::Timeline { 1 } else { 3 })
                .for_each(|_| self.scroll(pane, wheel)),
        }
    }

    fn show(&mut self, pane: Pane) {
        (self.focus, self.tab) = (
            pane,
            if pane == Pane::Timeline {
                self.tab
            } else {
                pane
            },
        );
    }

    fn scroll(&mut self, pane: Pane, key: &str) {
        let page = self.areas[pane as usize].height.saturating_sub(2) as usize;
        match pane {
            Pane::Diff => self.loaded.diff.scroll(key),
            Pane::Verifier => {
                self.verifier_top = keys::moved(key, self.verifier_top, usize::MAX / 2, page)
                    .unwrap_or(self.verifier_top)
            }
            Pane::Timeline | Pane::Cost => {
                if let Some(step) = keys::moved(key, self.selected(), self.state().step(), page / 2)
                {
                    self.select(step);
                    self.playing = None;
                }
            }
        }
    }

    fn ask(&mut self, kind: Kind, title: &str, about: &str, initial: &str) -> Result<Go> {
        self.overlay = Some(Overlay::Dialog(Box::new(Dialog::new(
            kind, title, about, initial,
        ))));
        Ok(Go::Nothing)
    }

    /// A command that the run cannot take is worth a line, and no more.
    fn send(&mut self, commands: impl IntoIterator<Item = Directive>) {
        for command in commands {
            let pausing = matches!(command, Directive::Pause | Directive::Interrupt);
            match self.feed.send(command) {
                Ok(()) => self.pausing = pausing,
                Err(error) => self.say(error.to_string()),
            }
        }
    }

    fn act(&mut self, act: Act, key: &str) -> Result<Go> {
        let (state, selected) = (self.state(), self.selected());
        match act {
            Act::Allow | Act::AllowAlways | Act::Refuse | Act::Reply => return self.answer(act),
            Act::Pause => self.send([Directive::Pause]),
            Act::Continue => self.send([Directive::Continue]),
            Act::Step | Act::Phase => {
                self.cursor = None;
                self.send([if act == Act::Step {
                    Directive::Step
                } else {
                    Directive::Phase
                }]);
            }
            Act::Play if self.playing.is_some() => self.playing = None,
            Act::Play => {
                (self.cursor, self.playing) = (self.cursor.or(Some(0)), Some(Instant::now()))
            }
            Act::Resume => return Ok(Go::Launch(self.resumed(None, false))),
            Act::SwitchModel if self.feed.is_live() => return Ok(Go::ChooseModel(Purpose::Switch)),
            Act::SwitchModel => {
                return Ok(Go::ChooseModel(Purpose::Launch(self.resumed(None, true))));
            }
            Act::Rewind | Act::Fork => return self.preview(act == Act::Rewind),
            Act::Compare => return Ok(self.compare()),
            Act::Message
            | Act::EditCall
            | Act::SkipCall
            | Act::Breakpoints
            | Act::Limits
            | Act::EditState
            | Act::Search
            | Act::Export => return self.edit(act),
            Act::Inspect => {
                let tab = match self.focus {
                    _ if matches!(
                        self.question(),
                        Some(Question::Shell(_) | Question::Model(_))
                    ) =>
                    {
                        CALLS
                    }
                    Pane::Verifier => VERDICT,
                    _ if selected == 0 => VERDICT,
                    _ if state.spec.origin.is_some()
                        || state.timeline[selected].model.is_agent() =>
                    {
                        CALLS
                    }
                    _ => 0,
                };
                let step = state.timeline[selected]
                    .verdict_step
                    .filter(|_| self.focus == Pane::Verifier)
                    .unwrap_or(selected);
                self.overlay = Some(Overlay::Inspector(Box::new(Inspector::open(
                    self.feed.reader(),
                    step,
                    tab,
                )?)));
            }
            Act::Back if self.zoomed || self.focus != Pane::Timeline || !self.query.is_empty() => {
                (self.zoomed, self.focus, self.query) = (false, Pane::Timeline, String::new());
            }
            Act::Back if self.is_running() => self.send([Directive::Pause, Directive::Interrupt]),
            Act::Back if self.feed.is_replay() => return Ok(Go::BackUnlessLast),
            Act::Back | Act::Suspend => {}
            Act::Move => self.scroll(self.focus, key),
            Act::Focus => {
                let next = self.focus as usize + if key == "tab" { 1 } else { 3 };
                self.show(PANES[key.parse::<usize>().map_or(next % 4, |number| number - 1)]);
            }
            Act::Zoom => self.zoomed = !self.zoomed,
            Act::DiffScope => (self.whole_run, self.tab) = (!self.whole_run, Pane::Diff),
            Act::Find => self.find(key == "n")?,
            Act::Verdicts => self.jump_to_verdict(key == "]"),
            Act::Copy => {
                let text = if self.focus == Pane::Diff {
                    self.loaded.diff.patch()
                } else {
                    text_of(&self.feed.reader().detail(selected)?)
                };
                self.copy(&text);
            }
            Act::Theme => return Ok(Go::NextTheme),
            Act::Help => self.overlay = Some(Overlay::Help),
            Act::Quit if self.feed.is_live() && self.feed.is_own() => {
                return self.ask(
                    Kind::Quit,
                    "Quit?",
                    "The run is still live. Quitting cancels it; its files stay, and it can be resumed.",
                    "",
                );
            }
            Act::Quit => return Ok(Go::Quit),
        }
        Ok(Go::Nothing)
    }

    fn answer(&mut self, act: Act) -> Result<Go> {
        let answer = match (act, self.question().cloned()) {
            (Act::Reply, Some(Question::Model(question))) => {
                return self.ask(
                    Kind::Answer,
                    "Answer",
                    crate::domain::text::head(&question, 800),
                    "",
                );
            }
            (Act::Allow, Some(Question::Limit(reason))) => {
                let mut limits = self.state().spec.limits;
                match reason {
                    Reason::Budget => {
                        limits.budget = limits.budget.map(|budget| {
                            budget.times(2).max(Usd::try_from(0.01).unwrap_or_default())
                        })
                    }
                    Reason::Timeout => limits.timeout_ms = limits.timeout_ms.map(|ms| ms * 2),
                    _ => limits.max_steps = limits.max_steps.saturating_mul(2),
                }
                return self.ask(
                    Kind::Limits,
                    "Raise the limit",
                    "Limits count from the start of the run.",
                    &limits.conditions(),
                );
            }
            (Act::Refuse, Some(Question::Limit(_))) => Answer::No(String::new()),
            (Act::Refuse, _) => return self.ask(Kind::Refuse, "No", "", ""),
            (Act::AllowAlways, _) => Answer::Always,
            _ => Answer::Yes,
        };
        self.send([Directive::Answer(answer)]);
        Ok(Go::Nothing)
    }

    fn edit(&mut self, act: Act) -> Result<Go> {
        let state = self.state();
        let (call, mut vars) = (
            state.pending_call().cloned().unwrap_or_default(),
            (*state.vars).clone(),
        );
        vars.as_object_mut()
            .and_then(|fields| fields.shift_remove(crate::domain::LAST_OUTPUT));
        let (kind, title, about, initial) = match act {
            Act::EditCall => (
                Kind::EditCall,
                "Edit the call",
                call.name,
                format!("{:#}", call.arguments),
            ),
            Act::SkipCall => (Kind::Skip, "Skip the call", call.title(), String::new()),
            Act::EditState => (
                Kind::EditState,
                "Edit the state",
                String::new(),
                format!("{vars:#}"),
            ),
            Act::Limits => (
                Kind::Limits,
                "Limits",
                "max_steps:N  budget:X  timeout:30m".into(),
                self.queued_limits.unwrap_or(state.spec.limits).conditions(),
            ),
            Act::Breakpoints => {
                let about = "tool:NAME  path:GLOB  step:N  cost:X  error  regression\nor a .loop expression on a line of its own";
                (
                    Kind::Breakpoints,
                    "Breakpoints",
                    about.into(),
                    self.queued_breakpoints
                        .as_ref()
                        .unwrap_or(&state.breakpoints)
                        .join("\n"),
                )
            }
            Act::Search => (
                Kind::Search(None),
                "Search the run",
                String::new(),
                String::new(),
            ),
            Act::Export => (
                Kind::Export,
                "Export the trace",
                String::new(),
                format!("spinloop-{}.json", state.id.replace('/', "-")),
            ),
            _ if self.feed.is_live() => (Kind::Message, "Message", String::new(), String::new()),
            _ => (
                Kind::Message,
                "Message",
                "The run has ended. A message resumes it.".into(),
                String::new(),
            ),
        };
        self.ask(kind, title, &about, &initial)
    }

    fn preview(&mut self, rewind: bool) -> Result<Go> {
        if self.is_running() {
            self.send([Directive::Pause]);
        }
        let (state, step) = (self.state(), self.selected());
        let changes = self.feed.preview_restore(step)?;
        let mut about = vec![format!(
            "Files, conversation and state go back to after step {step}, in a new run. Run {} stays whole.",
            state.id
        )];
        about.push(match rewind {
            _ if state.totals.cost.is_zero() => " ".into(),
            true => format!(
                "All that was spent ({}) comes along.\n",
                report::cost(state, &state.totals)
            ),
            false => format!(
                "The branch starts from what was spent by then ({}).\n",
                report::cost(state, &state.timeline[step].totals)
            ),
        });
        about.extend(
            changes
                .iter()
                .take(8)
                .map(|change| format!("  {}", report::effect(change))),
        );
        about.extend(
            (changes.len() > 8)
                .then(|| format!("  and {}", units::plural(changes.len() - 8, "more file"))),
        );
        about.extend(changes.is_empty().then(|| "  No file changes.".to_owned()));
        let title = if rewind {
            format!("Rewind to step {step}")
        } else {
            format!("Fork from step {step}")
        };
        self.ask(Kind::Branch { step, rewind }, &title, &about.join("\n"), "")
    }

    fn compare(&self) -> Go {
        let (own, parent) = (
            self.state().id.clone(),
            self.state()
                .parent
                .as_ref()
                .map(|parent| parent.run.clone())
                .unwrap_or_default(),
        );
        Go::Compare {
            left: parent,
            right: own,
        }
    }

    fn copy(&mut self, text: &str) {
        terminal::copy(text);
        self.say(format!(
            "copied {}",
            units::plural(text.lines().count(), "line")
        ));
    }

    fn jump_to_verdict(&mut self, forwards: bool) {
        let (rows, at) = (&self.state().timeline, self.selected());
        let standing = |step: usize| {
            rows[step]
                .verdict_step
                .and_then(|step| rows[step].mark)
                .map(|mark| (mark.passed, mark.failures))
        };
        let differs = |step: &usize| *step == 0 || standing(*step) != standing(step - 1);
        match if forwards {
            (at + 1..rows.len()).find(differs)
        } else {
            (0..at).rfind(differs)
        } {
            Some(step) => self.select(step),
            None => self.say("the verdict does not change again"),
        }
    }

    pub(super) fn find(&mut self, forwards: bool) -> Result<()> {
        let (query, count, at) = (
            self.query.to_lowercase(),
            self.state().timeline.len(),
            self.selected(),
        );
        let mut found = query.is_empty();
        if let Some(Overlay::Inspector(inspector)) = &mut self.overlay {
            found = found
                || inspector
                    .pager()
                    .is_some_and(|pager| pager.find(&query, forwards));
        } else {
            for step in (1..=count)
                .map(|away| if forwards { at + away } else { at + count - away } % count)
                .take(if found { 0 } else { count })
            {
                if text_of(&self.feed.reader().detail(step)?).to_lowercase().contains(&query) {
                    self.select(step);
                    found = true;
                    break;
                }
            }
        }
        if !found {
            self.say(format!("no match for {}", self.query));
        }
        Ok(())
    }
}

/// All of a step's words, to search or copy.
fn text_of(detail: &Detail) -> String {
    let calls = detail.calls.iter().map(|made| {
        format!(
            "{} {}\n{}",
            made.call.name,
            made.call.arguments,
            made.whole
                .as_ref()
                .or(made.output.as_ref())
                .map_or("", String::as_str)
        )
    });
    let stages = detail
        .verdict
        .iter()
        .flat_map(|verdict| &verdict.stages)
        .map(|stage| {
            format!(
                "{}\n{}",
                stage.name,
                crate::domain::text::plain(&stage.output)
            )
        });
    let thought = detail
        .reply
        .iter()
        .map(|reply| reply.thought())
        .chain(detail.inner.iter().map(|inner| inner.text.clone()));
    let rest = detail
        .remarks
        .iter()
        .map(|remark| format!("{} {}", remark.label, remark.text))
        .chain(
            detail
                .changes
                .iter()
                .map(|(_, change)| change.patch.clone()),
        );
    thought
        .chain(calls)
        .chain(stages)
        .chain(rest)
        .collect::<Vec<_>>()
        .join("\n\n")
}
