//! The inspector, which takes the panes' place to show the whole of one step.

mod page;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use strum::VariantArray;

use self::page::{Page, UNFOLD, UNFOLD_ALL};
use super::tabs;
use crate::app::Feed;
use crate::app::view::Viewpoint;
use crate::app::view::inspector::{InspectedStep, InspectorTab, RequestForm};
use crate::domain::Result;
use crate::tui::key::{Key, Movement, Seek};
use crate::tui::layout::{self, Hint};
use crate::tui::parts::pager::Pager;
use crate::tui::theme::Theme;

const TABS: &[InspectorTab] = InspectorTab::VARIANTS;

pub struct Inspector {
    inspected: InspectedStep,
    tab: InspectorTab,
    form: RequestForm,
    page: Page,
    /// A page can be megabytes long, so it is written again only when this has changed.
    written_for: Option<PageChoice>,
}

#[derive(PartialEq)]
struct PageChoice {
    tab: InspectorTab,
    form: RequestForm,
    theme: String,
}

/// What a key in the inspector asks of the screen that holds it.
pub enum InspectorRequest {
    Close,
    Quit,
    /// Moves the cursor, and inspects the step that it lands on.
    Move(Movement),
    Search,
    Find(Seek),
    Copy(String),
    NextTheme,
}

impl Inspector {
    pub fn open(feed: &Feed, step: usize, tab: InspectorTab) -> Result<Self> {
        Ok(Self {
            inspected: InspectedStep::read(feed.reader(), step)?,
            tab,
            form: RequestForm::Outline,
            page: Page::Text(Pager::default()),
            written_for: None,
        })
    }

    /// Shows the same tab of another step.
    pub fn turn_to(&mut self, feed: &Feed, step: usize) -> Result<()> {
        *self = Self::open(feed, step, self.tab)?;
        Ok(())
    }

    pub fn press(&mut self, key: Key) -> Option<InspectorRequest> {
        Some(match key {
            Key::Esc | Key::Enter | Key::Char('q') => InspectorRequest::Close,
            Key::Ctrl('c') => InspectorRequest::Quit,
            Key::Char('[') => InspectorRequest::Move(Movement::Up),
            Key::Char(']') => InspectorRequest::Move(Movement::Down),
            Key::Char('/') => InspectorRequest::Search,
            Key::Char('n') => InspectorRequest::Find(Seek::Forwards),
            Key::Char('N') => InspectorRequest::Find(Seek::Backwards),
            Key::Char('y') => InspectorRequest::Copy(self.text_to_copy()),
            Key::Char('Y') => InspectorRequest::Copy(self.page.plain_text()),
            Key::Char('t') => InspectorRequest::NextTheme,
            _ => {
                self.browse(key);
                return None;
            }
        })
    }

    fn browse(&mut self, key: Key) {
        if let Some(tab) = tabs::chosen_by(key, TABS, self.tab) {
            self.tab = tab;
            return;
        }
        match key {
            Key::Right | Key::Char('l') => self.browse(Key::Tab),
            Key::Left | Key::Char('h') => self.browse(Key::ShiftTab),
            Key::Char('x') => self.form = self.other_form(),
            _ => self.page.press(key),
        }
    }

    fn other_form(&self) -> RequestForm {
        match self.form {
            RequestForm::Outline => RequestForm::ExactBytes,
            RequestForm::ExactBytes => RequestForm::Outline,
        }
    }

    /// Scrolls to the next row that holds `query`, and says whether there is one.
    pub fn find(&mut self, query: &str, seek: Seek) -> bool {
        self.page.find(query, seek)
    }

    /// A request is copied as its exact bytes in either form, so that it can be sent again.
    fn text_to_copy(&self) -> String {
        match self.inspected.exact_request() {
            Some(request) if self.tab == InspectorTab::Request => request.to_owned(),
            _ => self.page.plain_text(),
        }
    }

    pub fn fit(&mut self, area: Rect, viewpoint: Viewpoint, theme: &Theme) {
        let wanted = Some(PageChoice {
            tab: self.tab,
            form: self.form,
            theme: theme.name.clone(),
        });
        if self.written_for != wanted {
            let passages = self.inspected.page(viewpoint, self.tab, self.form);
            self.page = Page::of(passages, layout::inside(area), theme);
            self.written_for = wanted;
        }
        self.page.fit(layout::inside(area));
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let inside = layout::draw_frame(self.title(theme), theme.accent, area, buffer);
        self.page.draw(inside, buffer, theme);
    }

    fn title(&self, theme: &Theme) -> Line<'static> {
        let name = match self.inspected.step {
            0 => "Start".to_owned(),
            step => format!("Step {step}"),
        };
        let numbered = |(tab, number)| format!("{number} {tab}");
        let names = TABS.iter().zip(1..).map(numbered);

        let mut title = layout::title(&name, theme.accent.bold());
        title.extend(layout::tabs(names, self.tab as usize, theme).spans);
        title
    }

    pub fn hints(&self) -> Vec<Hint> {
        let is_outline = matches!(self.page, Page::Outline(_));
        let mut hints = vec![Hint::new(Key::Tab, "next tab")];
        hints.push(if is_outline {
            Hint::new(UNFOLD, "unfold")
        } else {
            Hint::pair(Key::Char('j'), Key::Char('k'), "scroll")
        });
        if self.tab == InspectorTab::Request {
            let other_form = match self.other_form() {
                RequestForm::Outline => "outline",
                RequestForm::ExactBytes => "exact bytes",
            };
            hints.push(Hint::new(Key::Char('x'), other_form));
        }
        hints.extend([
            Hint::pair(Key::Char('['), Key::Char(']'), "step"),
            Hint::new(Key::Char('/'), "search"),
        ]);
        if is_outline {
            hints.push(Hint::new(UNFOLD_ALL, "unfold all"));
            hints.push(Hint::new(Key::Char('Y'), "copy this part"));
        }
        hints.extend([
            Hint::new(Key::Char('y'), "copy"),
            Hint::new(Key::Esc, "back"),
        ]);
        hints
    }
}
