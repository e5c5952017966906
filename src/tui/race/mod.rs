//! The race screen: a lane for each branch, over the budget that they share.
//!
//! It does to a branch only what takes one key. For anything more, a lane opens as a run screen.

mod input;
mod lane;
mod purse;
mod question;

use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use self::lane::Density;
use self::question::Question;
use super::layout::{self, FRAME_ROWS, ScreenAreas, span};
use super::parts::diff::DiffPane;
use super::parts::highlight::Highlighter;
use super::parts::toast::Toast;
use super::theme::Theme;
use crate::app::race::RaceFeed;
use crate::app::view::details::DetailCache;
use crate::app::view::race::{RaceStatus, RaceView};
use crate::app::{App, Feed, stored};
use crate::domain::Result;
use crate::host;

/// With fewer rows than this left over, the selected lane's changes are not shown.
const MIN_CHANGES_ROWS: u16 = 7;
/// Below this width the header leaves out the race's id and rule.
const ROOMY: usize = 100;

pub struct RaceScreen {
    app: App,
    race: RaceFeed,
    polled_at: (Instant, u64),
    no_details: DetailCache,
    selected: usize,
    /// The first of two lanes to compare.
    marked: Option<usize>,
    changes: DiffPane,
    /// The lane whose changes those are, and how many its journal had then.
    changes_of: Option<(usize, usize)>,
    question: Option<Question>,
    toast: Option<Toast>,
    /// What each `apply` has said. It stays in the terminal, since it says how to undo that.
    applied: Vec<String>,
    applied_runs: Vec<String>,
    shows_changes: bool,
    wants_bell: bool,
    /// It began on a branch of another race, and quitting goes back there.
    is_over_a_race: bool,
}

struct RaceAreas {
    lanes: Rect,
    purse: Rect,
    changes: Option<Rect>,
}

impl RaceScreen {
    pub fn new(app: App, race: RaceFeed, is_over_a_race: bool) -> Self {
        let mut screen = Self {
            app,
            race,
            polled_at: (Instant::now(), host::now_ms()),
            no_details: DetailCache::default(),
            selected: 0,
            marked: None,
            changes: DiffPane::default(),
            changes_of: None,
            question: None,
            toast: None,
            applied: Vec::new(),
            applied_runs: Vec::new(),
            shows_changes: false,
            wants_bell: false,
            is_over_a_race,
        };
        screen.select_the_winner();
        screen
    }

    /// The race, and what each `apply` has said.
    pub fn into_parts(self) -> (RaceFeed, Vec<String>) {
        (self.race, self.applied)
    }

    pub fn is_moving(&self) -> bool {
        self.race.is_going()
    }

    pub fn is_refused(&self) -> bool {
        self.race.is_refused()
    }

    pub fn title(&self) -> String {
        format!("{} - {}", self.view().status(), self.view().goal())
    }

    /// Says once that the race is over.
    pub fn take_bell(&mut self) -> bool {
        std::mem::take(&mut self.wants_bell)
    }

    /// Does the I/O that the next frame needs, and says whether that frame will differ.
    pub fn tick(&mut self) -> bool {
        let has_expired = self.toast.take_if(|toast| toast.has_expired()).is_some();
        let has_changed = match self.follow() {
            Ok(has_changed) => has_changed,
            // An error that comes back at every tick is drawn only once.
            Err(error) => self.toast.replace(Toast::new(error)).is_none(),
        };
        has_expired || has_changed || self.race.is_going()
    }

    fn follow(&mut self) -> Result<bool> {
        let was_going = self.race.is_going();
        let alerts_before = self.race.alerts().count();
        let has_changed = self.race.poll()?;
        if let Some(alert) = self.race.alerts().max_by_key(|alert| alert.percent)
            && self.race.alerts().count() > alerts_before
        {
            self.toast = Some(Toast::new(alert.to_string()));
            self.wants_bell = true;
        }
        self.polled_at = (Instant::now(), host::now_ms());
        if was_going && !self.race.is_going() {
            self.wants_bell = true;
            self.select_the_winner();
        }
        Ok(self.read_changes()? || has_changed)
    }

    fn select_the_winner(&mut self) {
        if let RaceStatus::Won { lane } = self.view().status() {
            self.selected = lane;
        }
    }

    /// Says whether they were read anew.
    fn read_changes(&mut self) -> Result<bool> {
        let state = self.selected_run().map(Feed::state);
        let wanted = state.map(|state| (self.selected, state.files.len()));
        if wanted == self.changes_of {
            return Ok(false);
        }
        let changes = state.map(|state| stored::net_changes(&self.app.dirs, state));
        self.changes_of = wanted;
        self.changes = DiffPane::of(changes.transpose()?.unwrap_or_default());
        Ok(true)
    }

    fn selected_run(&self) -> Option<&Feed> {
        self.race.lanes().get(self.selected)?.run.as_ref()
    }

    fn view(&self) -> RaceView<'_> {
        let (now, now_ms) = self.polled_at;
        RaceView {
            race: &self.race,
            details: &self.no_details,
            now,
            now_ms,
        }
    }

    pub fn fit(&mut self, area: Rect, theme: &Theme, highlighter: &mut Highlighter) {
        let changes = self.areas(ScreenAreas::of(area).body).changes;
        self.shows_changes = changes.is_some();
        if let Some(changes) = changes {
            let inside = layout::inside(changes);
            self.changes.fit(inside, theme, highlighter);
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let screen = ScreenAreas::of(area);
        let header = self.header(usize::from(area.width), theme);
        layout::draw_lines([header], screen.header, buffer);

        let areas = self.areas(screen.body);
        self.draw_lanes(areas.lanes, buffer, theme);
        purse::draw(self.view().purse(), areas.purse, buffer, theme);
        if let Some(changes) = areas.changes {
            self.draw_changes(changes, buffer, theme);
        }
        if let Some(question) = &self.question {
            question.draw(screen.body, buffer, theme);
        }
        match &self.toast {
            Some(toast) => toast.draw(screen.footer, buffer, theme),
            None => layout::draw_footer(&self.hints(), screen.footer, buffer, theme),
        }
    }

    fn areas(&self, body: Rect) -> RaceAreas {
        let wanted = layout::rows(Density::Roomy.rows_for(self.race.lanes().len()) + FRAME_ROWS);
        let left_over = body.height.saturating_sub(wanted + purse::ROWS);
        let has_changes = left_over >= MIN_CHANGES_ROWS;
        let [lanes, purse, changes] = body.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(purse::ROWS),
            Constraint::Length(if has_changes { left_over } else { 0 }),
        ]));
        RaceAreas {
            lanes,
            purse,
            changes: has_changes.then_some(changes),
        }
    }

    fn header(&self, width: usize, theme: &Theme) -> Line<'static> {
        let view = self.view();
        let status = view.status();
        let (glyph, style) = match status {
            RaceStatus::Going { .. } => ("▶", theme.accent),
            RaceStatus::Won { .. } => ("✓", theme.pass),
            RaceStatus::Lost => ("✗", theme.fail),
        };
        let left = vec![
            layout::badge(theme),
            span(" race ", theme.dim.reversed()),
            span(format!(" {glyph} {status}  "), style.bold()),
            span(view.goal(), theme.text),
        ];
        let mut right = Vec::new();
        if width >= ROOMY {
            let about = format!("{} · {} ", view.rule(), self.race.id());
            right.push(span(about, theme.dim));
        }
        layout::spread(left, right, width)
    }

    fn draw_lanes(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let title = layout::title("Branches", theme.accent.bold());
        let inside = layout::draw_frame(title, theme.accent, area, buffer);
        let count = self.race.lanes().len();
        let height = usize::from(inside.height);
        let density = Density::fitting(count, height);
        let shown = lane::shown(self.selected, count, height);
        let first_row = density.rows_for(shown.start);

        let mut lines = Vec::new();
        for number in shown {
            let look = lane::Look {
                number,
                is_selected: number == self.selected,
                tag: self.tag_of(number),
                density,
                width: usize::from(inside.width),
            };
            lines.extend(look.lines(self.view(), theme));
        }
        layout::draw_lines(lines, inside, buffer);
        layout::draw_scrollbar(inside, buffer, first_row, density.rows_for(count), theme);
    }

    fn tag_of(&self, lane: usize) -> Option<&'static str> {
        if self.marked == Some(lane) {
            return Some("to compare");
        }
        self.applied_runs
            .contains(&self.id_of(lane)?)
            .then_some("applied")
    }

    fn draw_changes(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let title = format!("What branch {} has changed", self.selected + 1);
        let title = layout::title(&title, theme.strong);
        let inside = layout::draw_frame(title, theme.border, area, buffer);
        if self.changes.is_empty() {
            layout::draw_lines([span("Nothing.", theme.dim).into()], inside, buffer);
        } else {
            self.changes.draw(inside, buffer, theme);
        }
    }
}
