//! What the screen has to do once the run has been steered.

use crate::tui::request::ScreenRequest;
use crate::tui::run::dialog::Dialog;
use crate::tui::run::excuse_list::ExcuseList;

pub enum Reaction {
    Nothing,
    Toast(String),
    Open(Box<Dialog>),
    PickExcuses(Box<ExcuseList>),
    Search(String),
    Request(ScreenRequest),
}

impl From<Dialog> for Reaction {
    fn from(dialog: Dialog) -> Self {
        Self::Open(Box::new(dialog))
    }
}

impl From<ScreenRequest> for Reaction {
    fn from(request: ScreenRequest) -> Self {
        Self::Request(request)
    }
}
