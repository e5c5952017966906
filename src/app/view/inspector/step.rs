//! One step read whole from the journal, and the page that each tab makes of it.

use super::page::{PageWriter, Passage};
use super::request::{RequestForm, SentRequest};
use super::tab::InspectorTab;
use crate::app::report::Report;
use crate::app::view::Viewpoint;
use crate::app::view::card::{QuestionCard, explain_doubt};
use crate::app::view::program::ProgramView;
use crate::domain::{Purpose, Reply, Result, StageResult, Status, units};
use crate::state::{CallDetail, Detail, RunState, StepSummary};
use crate::store::Reader;

pub struct InspectedStep {
    pub step: usize,
    detail: Detail,
    /// In the order in which they were sent.
    requests: Vec<(Purpose, String)>,
    /// What the model was last sent in the step before.
    previous_request: Option<String>,
}

impl InspectedStep {
    pub fn read(reader: &Reader, step: usize) -> Result<Self> {
        let earlier = match step_before(reader.state(), step) {
            Some(previous) => reader.requests(previous)?,
            None => Vec::new(),
        };
        let previous = earlier
            .into_iter()
            .rfind(|(purpose, _)| *purpose == Purpose::Act);
        Ok(Self {
            step,
            detail: reader.detail(step)?,
            requests: without_retried(reader.requests(step)?),
            previous_request: previous.map(|(_, body)| body),
        })
    }

    /// The bytes that the model was last sent in this step.
    pub fn exact_request(&self) -> Option<&str> {
        let mut requests = self.requests.iter();
        let (_, body) = requests.find(|(purpose, _)| *purpose == Purpose::Act)?;
        Some(body)
    }

    pub fn page<'a>(
        &'a self,
        viewpoint: Viewpoint<'a>,
        tab: InspectorTab,
        form: RequestForm,
    ) -> Vec<Passage<'a>> {
        let mut page = PageWriter::default();
        match tab {
            InspectorTab::Request => self.write_requests(viewpoint, form, &mut page),
            InspectorTab::Reply => match &self.detail.reply {
                Some(reply) => write_reply(reply, &mut page),
                None => page.aside("There is no reply in this step."),
            },
            InspectorTab::Calls => write_calls(&self.detail, &mut page),
            InspectorTab::Verdict => {
                if self.step == viewpoint.state.step() {
                    write_card(viewpoint, &mut page);
                }
                write_verdict(&self.detail, &mut page);
            }
            InspectorTab::State => match ProgramView::of_step(viewpoint, self.step, &self.detail) {
                Some(program) => write_program(program, &mut page),
                None => page.aside("Only a .loop program has state."),
            },
        }
        page.passages
    }

    fn write_requests(&self, viewpoint: Viewpoint, form: RequestForm, page: &mut PageWriter) {
        if self.requests.is_empty() {
            page.aside(match self.step {
                0 => "Nothing is sent before the first step.",
                _ => "This record does not hold the request.",
            });
        }
        // A step's summary counts the tokens of the actor's request, and of no other.
        let context = viewpoint.summary(self.step).context;
        for (purpose, body) in &self.requests {
            let is_counted = *purpose == Purpose::Act && context > 0;
            let previous = match purpose {
                Purpose::Act => self.previous_request.as_deref(),
                Purpose::Judge | Purpose::Fallback => None,
            };
            let request = SentRequest {
                purpose: *purpose,
                body,
                tokens: is_counted.then_some(context),
                previous,
            };
            request.write(form, page);
        }
    }
}

/// The one whose request this step's goes on from, as far as the timeline shows that.
fn step_before(state: &RunState, step: usize) -> Option<usize> {
    let own = state.timeline.get(step)?;
    let is_alike =
        |it: &StepSummary| (it.sub_agent, it.side_call) == (own.sub_agent, own.side_call);
    state.timeline[..step].iter().rposition(is_alike)
}

/// Keeps the last request of each purpose, which is the one that was answered.
fn without_retried(requests: Vec<(Purpose, String)>) -> Vec<(Purpose, String)> {
    let mut kept: Vec<(Purpose, String)> = Vec::new();
    for (purpose, body) in requests {
        kept.retain(|(earlier, _)| *earlier != purpose);
        kept.push((purpose, body));
    }
    kept
}

fn write_reply(reply: &Reply, page: &mut PageWriter) {
    let mut usage = match reply.usage {
        Some(usage) => format!(
            "{} tokens in ({} cached), {} out",
            usage.input_tokens, usage.cached_tokens, usage.output_tokens
        ),
        None => "No usage was reported".to_owned(),
    };
    if reply.cut_off {
        usage.push_str("; cut off at the token limit");
    }
    page.aside(usage);

    page.section("Thinking", "", &reply.thinking);
    match &reply.raw {
        Some(raw) => page.section("Text", "as it arrived", raw),
        None => page.section("Text", "", &reply.text),
    }
    for call in &reply.calls {
        let title = format!("Call {}", call.name);
        page.section(&title, &call.id, &format!("{:#}", call.arguments));
    }
    if let Some(native) = &reply.native {
        let title = "Reasoning that goes back to the model";
        page.section(title, "", &native.data.to_string());
    }
}

fn write_calls<'a>(detail: &'a Detail, page: &mut PageWriter<'a>) {
    let mut inner = Vec::from_iter(&detail.inner);
    inner.retain(|it| !it.kind.marks_an_aside());
    if detail.calls.is_empty() && inner.is_empty() {
        page.aside("This step made no call.");
    }
    for inner in inner {
        page.section(inner.kind.label(), "inside the agent", &inner.text);
    }
    for made in &detail.calls {
        write_call(made, page);
    }
}

fn write_call<'a>(made: &'a CallDetail, page: &mut PageWriter<'a>) {
    page.heading(&made.call.name, &units::duration(made.ms));
    page.outline(None, &made.call.arguments, 0);
    if let Some(whole) = &made.whole {
        page.heading("Observation", "the model saw only its head and tail");
        page.output(whole);
    } else {
        page.heading("Observation", "");
        page.output(made.output.as_deref().unwrap_or("(not run)"));
    }
}

/// The card under the timeline may have had to cut these short.
fn write_card(viewpoint: Viewpoint, page: &mut PageWriter) {
    if viewpoint.state.ending.is_some() {
        let conclusion = Report::of(viewpoint.state).conclusion;
        page.section("The ending", "", &conclusion.to_string());
    } else if InspectorTab::holding_the_question(viewpoint) == Some(InspectorTab::Verdict)
        && let Some(card) = QuestionCard::of(viewpoint)
    {
        page.section(card.title, "", &card.words);
    }
}

fn write_verdict<'a>(detail: &'a Detail, page: &mut PageWriter<'a>) {
    match &detail.verdict {
        Some(verdict) => {
            for stage in &verdict.stages {
                write_stage(stage, page);
            }
        }
        None => page.aside("The gate did not run in this step."),
    }
    for remark in &detail.remarks {
        page.section(remark.label, "", &remark.text);
    }
    for told in &detail.told {
        page.section("The model was told", "", told);
    }
}

fn write_stage<'a>(stage: &'a StageResult, page: &mut PageWriter<'a>) {
    let mark = match stage.status() {
        Status::Green => "✓",
        Status::Doubted => "?",
        Status::Red => "✗",
    };
    let result = match (&stage.doubt, &stage.objection) {
        (Some(_), _) if stage.passed => "accepted".to_owned(),
        (Some(_), _) => "doubted".to_owned(),
        // A summary would cut an objection short.
        (None, Some(objection)) => objection.clone(),
        (None, None) => stage.summary(),
    };
    page.heading(
        &format!("{mark} {}", stage.name),
        &format!("{result} · {}", units::duration(stage.ms)),
    );
    if let Some(doubt) = &stage.doubt {
        page.text(&explain_doubt(doubt), 0);
    }
    page.output(&stage.output);
}

fn write_program<'a>(program: ProgramView<'a>, page: &mut PageWriter<'a>) {
    page.heading("State", "● marks what this step changed");
    let fields = program.fields.into_iter();
    page.passages.extend(fields.map(Passage::State));

    page.heading("Conditions", "");
    let conditions = program.conditions.into_iter();
    page.passages.extend(conditions.map(Passage::Condition));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    fn page_of<'a>(
        inspected: &'a InspectedStep,
        sketch: &'a Sketch,
        tab: InspectorTab,
    ) -> Vec<Passage<'a>> {
        inspected.page(sketch.replayed(), tab, RequestForm::Outline)
    }

    fn first_step(sketch: &Sketch) -> InspectedStep {
        InspectedStep {
            step: 1,
            detail: sketch.replayed().detail(1).unwrap().clone(),
            requests: Vec::new(),
            previous_request: None,
        }
    }

    #[test]
    fn of_a_retried_request_only_the_last_try_is_kept() {
        let request = |purpose, body: &str| (purpose, body.to_owned());
        let sent = vec![
            request(Purpose::Act, "first"),
            request(Purpose::Act, "second"),
            request(Purpose::Judge, "judge"),
        ];

        assert_eq!(without_retried(sent.clone()), sent[1..]);
    }

    #[test]
    fn every_tab_of_an_empty_step_says_why_it_is_empty() {
        let sketch = Sketch::new().step();
        let inspected = first_step(&sketch);

        for tab in <InspectorTab as strum::VariantArray>::VARIANTS {
            let page = page_of(&inspected, &sketch, *tab);
            assert!(matches!(page[..], [Passage::Aside(_)]), "{tab}: {page:?}");
        }
    }

    #[test]
    fn the_calls_show_the_whole_output_of_which_the_model_saw_a_part() {
        let sketch = Sketch::new().step().asked_to_read(&["log"]);
        let mut inspected = first_step(&sketch);
        inspected.detail.calls[0].output = Some("a … z".into());
        inspected.detail.calls[0].whole = Some("a to z".into());

        let page = page_of(&inspected, &sketch, InspectorTab::Calls);
        assert_eq!(page.last(), Some(&Passage::Output("a to z")));
    }
}
