//! The shell around the screens. It keeps their stack, hands the top one its keys, and does what
//! that asks for.
//!
//! Slow work runs on another thread, one job at a time, so the shell never keeps a frame waiting.

mod fault_notice;
mod jobs;
mod modal;
mod stack;

use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use self::fault_notice::FaultChoice;
use self::modal::Modal;
use self::stack::ScreenStack;
pub use self::stack::{Departure, Driven, OpenScreen};
use super::compare::CompareScreen;
use super::fault::ScreenFault;
use super::key::Key;
use super::parts::highlight::Highlighter;
use super::picker::{Picker, PickerMode};
use super::race::RaceScreen;
use super::request::{BackgroundJob, JobOutcome, JobProgress, ModelUse, Opening, ScreenRequest};
use super::run::RunScreen;
use super::theme::Theme;
use super::wakeup::{Wakeup, WakeupSender};
use super::{layout, terminal};
use crate::app::{App, Feed, Launch};
use crate::domain::{Directive, LogFailure, Result};

/// No screen can say anything useful in less.
pub const MIN_SIZE: Size = Size::new(30, 8);

/// The time between ticks while an answer is about to arrive, such as the run's to a key.
const EXPECTANT_TICK: Duration = Duration::from_millis(15);
/// How long after a key its answer is expected.
const EXPECTANT_TIME: Duration = Duration::from_millis(300);
/// One frame of the spinner.
const MOVING_TICK: Duration = Duration::from_millis(80);
/// Seldom enough to cost nothing, and often enough to see what another process does to the run.
const IDLE_TICK: Duration = Duration::from_millis(300);

pub struct ScreenShell {
    app: App,
    theme: Theme,
    highlighter: Highlighter,
    wakeups: WakeupSender,
    screens: ScreenStack,
    modal: Option<Modal>,
    /// While there is one, a plain notice stands in for the screens, and none of them is called.
    fault: Option<ScreenFault>,
    last_input: Instant,
    has_quit: bool,
}

impl ScreenShell {
    pub fn new(app: App, theme: Theme, wakeups: WakeupSender) -> Self {
        Self {
            app,
            theme,
            highlighter: Highlighter::default(),
            wakeups,
            screens: ScreenStack::default(),
            modal: None,
            fault: None,
            last_input: Instant::now(),
            has_quit: false,
        }
    }

    pub fn open(&mut self, opening: Opening) {
        match opening {
            Opening::Picker => self.open_picker(PickerMode::Start),
            Opening::Runs => self.open_picker(PickerMode::Browse),
            Opening::ChooseModel(launch) => self.choose_model(ModelUse::Launch(launch)),
            Opening::Run(feed) => {
                // There is no way back from a run of our own, but to a race: leaving it quits.
                if feed.is_own() {
                    self.screens.close_down_to_a_race();
                }
                let mut run = RunScreen::new(self.app.clone(), *feed);
                if self.screens.has_a_race() {
                    run.lay_over_a_race();
                }
                self.push(OpenScreen::Run(Box::new(run)));
            }
            Opening::Race(feed) => {
                self.screens.close_down_to_a_race();
                let is_over_a_race = self.screens.has_a_race();
                let race = RaceScreen::new(self.app.clone(), *feed, is_over_a_race);
                self.push(OpenScreen::Race(Box::new(race)));
            }
            Opening::Compare(comparison) => {
                let compare = CompareScreen::new(*comparison);
                self.push(OpenScreen::Compare(Box::new(compare)));
            }
        }
    }

    pub fn push(&mut self, screen: OpenScreen) {
        self.screens.push(screen);
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Ends any run or race of our own.
    pub fn finish(self) -> Result<Departure> {
        self.screens.finish()
    }

    /// Takes in what has happened elsewhere, and says whether the next frame will differ.
    pub fn tick(&mut self) -> bool {
        let has_colours = self.highlighter.collect();
        if self.fault.is_some() {
            return self.follow_run_behind_notice();
        }
        let has_changed = self.screens.top_mut().is_some_and(OpenScreen::tick);
        if let Some(refusal) = self.screens.close_a_refused_race() {
            self.modal = Some(Modal::Failed(refusal));
            return true;
        }
        has_colours || has_changed
    }

    /// Whether the person has to be called, since this was last asked.
    pub fn take_bell(&mut self) -> bool {
        match self.screens.top_mut() {
            Some(OpenScreen::Race(race)) => race.take_bell(),
            _ => self.screens.run_mut().is_some_and(RunScreen::take_bell),
        }
    }

    pub fn time_to_next_tick(&self) -> Duration {
        if self.last_input.elapsed() < EXPECTANT_TIME || self.highlighter.is_busy() {
            return EXPECTANT_TICK;
        }
        if self.fault.is_none() && self.screens.top().is_some_and(OpenScreen::is_moving) {
            MOVING_TICK
        } else {
            IDLE_TICK
        }
    }

    /// The title of the terminal's window.
    pub fn title(&self) -> String {
        match (&self.fault, self.screens.top(), self.screens.run()) {
            (None, Some(OpenScreen::Race(race)), _) => format!("spinloop: {}", race.title()),
            (None, _, Some(run)) => format!("spinloop: {}", run.title()),
            _ => "spinloop".to_owned(),
        }
    }

    pub fn fit(&mut self, area: Rect) {
        if self.fault.is_none()
            && is_large_enough(area)
            && let Some(screen) = self.screens.top_mut()
        {
            screen.fit(area, &self.theme, &mut self.highlighter);
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        if let Some(fault) = &self.fault {
            return fault_notice::draw(fault, self.feed(), area, buffer);
        }
        buffer.set_style(area, self.theme.text);
        if !is_large_enough(area) {
            return layout::draw_lines(["Too small".into()], area, buffer);
        }
        if let Some(screen) = self.screens.top() {
            screen.draw(area, buffer, &self.theme);
        }
        #[cfg(debug_assertions)]
        super::fault::provoke_if_asked();
        if let Some(modal) = &self.modal {
            modal.draw(area, buffer, &self.theme);
        }
    }

    pub fn wake(&mut self, wakeup: Wakeup) {
        match wakeup {
            Wakeup::Input(event) => self.input(&event),
            Wakeup::Quit => self.has_quit = true,
            Wakeup::Tick => {}
            Wakeup::JobProgressed(latest) => {
                if let Some(Modal::Busy { progress, .. }) = &mut self.modal {
                    *progress = latest;
                }
            }
            Wakeup::JobEnded(outcome) => self.end_job(outcome),
        }
    }

    fn feed(&self) -> Option<&Feed> {
        self.screens.run().map(RunScreen::feed)
    }

    fn input(&mut self, event: &Event) {
        // A resize needs only the next frame, and a key's release needs nothing.
        if event.is_resize() || event.is_key() && !event.is_key_press() {
            return;
        }
        self.last_input = Instant::now();
        if self.fault.is_some() {
            self.input_to_notice(event);
        } else if self.modal.is_some() {
            self.input_to_modal(event);
        } else if let Err(error) = self.input_to_screen(event) {
            self.modal = Some(Modal::Failed(error));
        }
    }

    fn input_to_modal(&mut self, event: &Event) {
        if !event.is_key() {
            return;
        }
        match self.modal.take() {
            // With no screen to go back to, the error is the process's own.
            Some(Modal::Failed(error)) if self.screens.is_empty() => {
                self.screens.fail(error);
                self.has_quit = true;
            }
            Some(Modal::Failed(_)) | None => {}
            busy @ Some(Modal::Busy { .. }) => {
                self.modal = busy;
                self.has_quit |= Key::of(event) == Some(Key::Ctrl('c'));
            }
        }
    }

    fn input_to_screen(&mut self, event: &Event) -> Result<()> {
        let request = match self.screens.top_mut() {
            Some(screen) => screen.input(event)?,
            None => ScreenRequest::Quit,
        };
        self.grant(request)
    }
}

/// What the screens ask for.
impl ScreenShell {
    fn grant(&mut self, request: ScreenRequest) -> Result<()> {
        match request {
            ScreenRequest::Nothing => {}
            ScreenRequest::Quit if self.screens.lies_over_a_race() => {
                self.screens.close_top();
                self.screens.close_down_to_a_race();
            }
            ScreenRequest::Quit => self.has_quit = true,
            ScreenRequest::LeaveGoing => {
                self.screens.leave_it_going();
                self.has_quit = true;
            }
            ScreenRequest::Back => {
                self.screens.close_top();
                self.has_quit |= self.screens.is_empty();
            }
            ScreenRequest::BackUnlessLast => {
                if self.screens.depth() > 1 {
                    self.screens.close_top();
                }
            }
            ScreenRequest::NextTheme => self.take_next_theme(),
            ScreenRequest::Copy(text) => terminal::copy(&text),
            ScreenRequest::Launch(launch) => self.launch(launch)?,
            ScreenRequest::BackAndLaunch(launch) => {
                self.screens.close_top();
                self.launch(launch)?;
            }
            ScreenRequest::Race(race) => {
                self.end_own_runs()?;
                self.open(Opening::race(&self.app, *race)?);
            }
            ScreenRequest::ChooseModel(model_use) => self.choose_model(model_use),
            ScreenRequest::BackAndSwitchModel(model) => {
                self.screens.close_top();
                if let Some(feed) = self.feed() {
                    feed.send(Directive::SwitchModel(model))?;
                }
            }
            ScreenRequest::Compare { left, right } => self.start_job(jobs::comparing(left, right)),
            ScreenRequest::Background(job) => self.start_job(job),
        }
        Ok(())
    }

    fn open_picker(&mut self, mode: PickerMode) {
        let mut picker = Picker::new(self.app.clone(), mode);
        picker.discover(&self.wakeups);
        self.push(OpenScreen::Picker(Box::new(picker)));
    }

    fn choose_model(&mut self, model_use: ModelUse) {
        self.open_picker(PickerMode::ModelOnly(model_use));
    }

    fn take_next_theme(&mut self) {
        self.theme = self.theme.next(&self.app.dirs);
        if let Some(OpenScreen::Run(run)) = self.screens.top_mut() {
            run.show_theme_name(&self.theme);
        }
    }

    fn launch(&mut self, launch: Box<Launch>) -> Result<()> {
        if launch.lacks_model() {
            self.choose_model(ModelUse::Launch(launch));
            return Ok(());
        }
        self.end_own_runs()?;
        self.start_job(jobs::starting(launch));
        Ok(())
    }

    /// A workdir takes one loop at a time, and no branch can be applied to it meanwhile.
    fn end_own_runs(&mut self) -> Result<()> {
        let mut runs = self.screens.runs_mut();
        runs.try_for_each(|run| run.feed_mut().close())
    }

    fn start_job(&mut self, job: BackgroundJob) {
        self.modal = Some(Modal::Busy {
            title: job.title.clone(),
            progress: JobProgress::default(),
        });
        jobs::spawn(job, self.app.clone(), self.wakeups.clone());
    }

    fn end_job(&mut self, outcome: Result<JobOutcome>) {
        self.modal = None;
        match outcome {
            Ok(JobOutcome::Open(opening)) => self.open(opening),
            Ok(JobOutcome::ModelsChanged) => {
                if let Some(OpenScreen::Picker(picker)) = self.screens.top_mut() {
                    picker.discover(&self.wakeups);
                }
            }
            Err(error) => self.modal = Some(Modal::Failed(error)),
        }
    }
}

/// What happens after a fault.
impl ScreenShell {
    /// Puts the plain notice in place of the screens. The first fault is the one that it tells of.
    pub fn show_fault(&mut self, fault: ScreenFault) {
        self.fault.get_or_insert(fault);
    }

    fn follow_run_behind_notice(&mut self) -> bool {
        let Some(run) = self.screens.run_mut() else {
            return false;
        };
        let has_changed = run.feed_mut().poll().or_log("follow the run");
        has_changed.unwrap_or(false)
    }

    fn input_to_notice(&mut self, event: &Event) {
        let Some(key) = Key::of(event) else {
            return;
        };
        match fault_notice::choice(key, self.feed()) {
            Some(FaultChoice::Quit) => self.has_quit = true,
            Some(FaultChoice::Direct(directive)) => {
                if let Some(feed) = self.feed() {
                    feed.send(directive).or_log("pause or continue the run");
                }
            }
            Some(FaultChoice::Redraw) => {
                // The same view would most likely fail in the same way.
                self.screens.uncover_run();
                if let Some(run) = self.screens.run_mut() {
                    run.reset_view();
                }
                self.fault = None;
            }
            None => {}
        }
    }
}

fn is_large_enough(area: Rect) -> bool {
    area.width >= MIN_SIZE.width && area.height >= MIN_SIZE.height
}
