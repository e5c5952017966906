//! The run screen itself: it holds the parts, keeps them up to date, and lays them over each other.

mod input;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::attention::Attention;
use super::dialog::Dialog;
use super::excuse_list::ExcuseList;
use super::explanation::ExplanationPage;
use super::filter_list::StepFilterList;
use super::header::Header;
use super::help;
use super::inspector::Inspector;
use super::keymap::Keymap;
use super::panes::Panes;
use super::watched::WatchedRun;
use crate::app::{App, Feed};
use crate::domain::{LogFailure, Result};
use crate::tui::layout::{self, Hint, ScreenAreas};
use crate::tui::parts::highlight::Highlighter;
use crate::tui::parts::toast::Toast;
use crate::tui::theme::Theme;

pub struct RunScreen {
    app: App,
    run: WatchedRun,
    panes: Panes,
    inspector: Option<Inspector>,
    /// It lies over the panes, and an open inspector waits until it is closed.
    overlay: Option<Overlay>,
    toast: Option<Toast>,
    /// What was last searched for. It is marked wherever it shows.
    query: String,
    /// What the person has already been called for.
    announced: Attention,
    wants_bell: bool,
}

enum Overlay {
    Help,
    Dialog(Box<Dialog>),
    Excuses(Box<ExcuseList>),
    Explanation(Box<ExplanationPage>),
    Filters(Box<StepFilterList>),
}

impl RunScreen {
    pub fn new(app: App, feed: Feed) -> Self {
        let mut toast = None;
        // The torn last line of a live journal is only still being written.
        if !feed.is_live() {
            toast = feed.flaws().pop().map(Toast::new);
        }
        // A run of our own that is over before its first frame still rings.
        let announced = if feed.is_own() || feed.is_live() {
            Attention::default()
        } else {
            Attention::STOPPED
        };
        Self {
            app,
            run: WatchedRun::new(feed),
            panes: Panes::default(),
            inspector: None,
            overlay: None,
            toast,
            query: String::new(),
            announced,
            wants_bell: false,
        }
    }

    pub fn lay_over_a_race(&mut self) {
        self.run.is_over_a_race = true;
    }

    pub fn feed(&self) -> &Feed {
        &self.run.feed
    }

    pub fn feed_mut(&mut self) -> &mut Feed {
        &mut self.run.feed
    }

    pub fn into_feed(self) -> Feed {
        self.run.feed
    }

    /// This process has driven the run, so the run's outcome is the process's own.
    pub fn was_driven_here(&self) -> bool {
        self.run.was_driven_here
    }

    /// Something on the screen changes by itself.
    pub fn is_moving(&self) -> bool {
        self.run.is_running() || self.panes.timeline.is_playing()
    }

    pub fn title(&self) -> String {
        Header::of(&self.run, &self.panes).title()
    }

    /// Says once that the run has come to need the person.
    pub fn take_bell(&mut self) -> bool {
        std::mem::take(&mut self.wants_bell)
    }

    pub fn show_theme_name(&mut self, theme: &Theme) {
        self.toast = Some(Toast::new(format!("theme: {}", theme.name)));
    }

    /// Goes back to how the screen opens, and leaves the run alone.
    pub fn reset_view(&mut self) {
        self.panes = Panes::default();
        self.inspector = None;
        self.overlay = None;
        self.query.clear();
        self.run.forget_details();
    }

    /// Does the I/O that the next frame needs, and says whether that frame will differ.
    pub fn tick(&mut self) -> bool {
        let mut changed = self.poll();
        changed |= self.toast.take_if(|toast| toast.has_expired()).is_some();
        changed |= self.panes.advance_playback(self.run.state());
        changed |= self.announce();
        changed |= self.explain();
        if let Err(error) = self.read_for_the_panes() {
            self.toast.get_or_insert_with(|| Toast::new(error));
        }
        // A running run's clock and spinner move in every frame.
        changed || self.run.is_running()
    }

    fn poll(&mut self) -> bool {
        match self.run.poll() {
            Ok(true) => {
                self.panes.diff.expire(self.run.latest());
                self.panes.timeline.filter_again(self.run.latest());
                true
            }
            Ok(false) => false,
            // An error that comes back at every tick is drawn only once.
            Err(error) => self.toast.replace(Toast::new(error)).is_none(),
        }
    }

    fn explain(&mut self) -> bool {
        let has_news = self.run.feed.poll_explanation().or_log("explain the run") == Some(true);
        if !has_news {
            return false;
        }
        self.panes.timeline.filter_again(self.run.latest());
        if let Some(Overlay::Explanation(page)) = &mut self.overlay {
            page.show(self.run.feed.explanation_so_far());
        }
        true
    }

    /// Rings for a person who has looked away, and puts what they have to decide before them.
    fn announce(&mut self) -> bool {
        let attention = Attention::of(self.run.latest());
        if attention == self.announced {
            return false;
        }
        self.wants_bell |= attention.is_new_since(&self.announced);
        if attention.question != self.announced.question {
            let answered = self.announced.question.as_ref();
            self.panes.present(attention.question.as_ref(), answered);
        }
        self.announced = attention;
        true
    }

    fn read_for_the_panes(&mut self) -> Result<()> {
        self.run.read_details(self.panes.cursor())?;
        self.panes.read_diff(&self.run)
    }

    /// Lays out what will be visible in `area`. It has to come before each `draw`.
    pub fn fit(&mut self, area: Rect, theme: &Theme, highlighter: &mut Highlighter) {
        let body = ScreenAreas::of(area).body;
        match (&mut self.inspector, &self.overlay) {
            (Some(inspector), None) => inspector.fit(body, self.run.latest(), theme),
            _ => self.panes.fit(body, &self.run, theme, highlighter),
        }
        match &mut self.overlay {
            Some(Overlay::Dialog(dialog)) => dialog.fit(body, theme),
            Some(Overlay::Excuses(list)) => list.fit(body),
            Some(Overlay::Filters(list)) => list.fit(body),
            Some(Overlay::Help | Overlay::Explanation(_)) | None => {}
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let areas = ScreenAreas::of(area);
        let header = Header::of(&self.run, &self.panes).line(usize::from(area.width), theme);
        layout::draw_lines([header], areas.header, buffer);

        match (&self.inspector, &self.overlay) {
            (Some(inspector), None) => inspector.draw(areas.body, buffer, theme),
            _ => self.panes.draw(buffer, theme),
        }
        layout::mark_matches(&self.query, areas.body, buffer);
        match &self.overlay {
            Some(Overlay::Dialog(dialog)) => dialog.draw(areas.body, buffer, theme),
            Some(Overlay::Excuses(list)) => list.draw(areas.body, buffer, theme),
            Some(Overlay::Explanation(page)) => page.draw(areas.body, buffer, theme),
            Some(Overlay::Filters(list)) => list.draw(areas.body, buffer, theme),
            Some(Overlay::Help) => help::draw(areas.body, buffer, theme),
            None => {}
        }

        match &self.toast {
            Some(toast) => toast.draw(areas.footer, buffer, theme),
            None => layout::draw_footer(&self.hints(), areas.footer, buffer, theme),
        }
    }

    /// The keys of whichever part is on top.
    fn hints(&self) -> Vec<Hint> {
        match (&self.overlay, &self.inspector) {
            (Some(Overlay::Dialog(dialog)), _) => dialog.hints(),
            (Some(Overlay::Excuses(list)), _) => list.hints(),
            (Some(Overlay::Explanation(page)), _) => page.hints(),
            (Some(Overlay::Filters(list)), _) => list.hints(),
            (Some(Overlay::Help), _) => help::hints(),
            (None, Some(inspector)) => inspector.hints(),
            (None, None) => self.keymap().footer_hints(),
        }
    }

    fn keymap(&self) -> Keymap<'_> {
        Keymap {
            run: &self.run,
            panes: &self.panes,
            has_query: !self.query.is_empty(),
        }
    }
}
