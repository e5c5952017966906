//! Looks for models and tasks, each source on a thread of its own, so that a server that never
//! answers holds nothing else up.

use std::sync::mpsc::{self, Receiver, Sender};

use super::tasks::TaskEntry;
use crate::app::App;
use crate::app::models::{Offer, OfferSource};
use crate::tui::parts::list_item::ListItem;
use crate::tui::wakeup::{Wakeup, WakeupSender};

pub enum Discovery {
    Models {
        provider: OfferSource,
        offers: Vec<Offer>,
    },
    Tasks(Vec<ListItem<TaskEntry>>),
}

/// What has been found, and not yet taken.
pub struct Discoveries {
    sender: Sender<Discovery>,
    receiver: Receiver<Discovery>,
}

impl Discoveries {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver }
    }

    pub fn ask_providers(&self, app: &App, wakeups: &WakeupSender) {
        for provider in OfferSource::providers() {
            let app = app.clone();
            self.spawn(wakeups, move || Discovery::Models {
                provider,
                offers: provider.offers(&app),
            });
        }
    }

    pub fn look_for_tasks(
        &self,
        list: fn(&App) -> Vec<ListItem<TaskEntry>>,
        app: &App,
        wakeups: &WakeupSender,
    ) {
        let app = app.clone();
        self.spawn(wakeups, move || Discovery::Tasks(list(&app)));
    }

    pub fn take(&self) -> Option<Discovery> {
        self.receiver.try_iter().next()
    }

    fn spawn(&self, wakeups: &WakeupSender, look: impl FnOnce() -> Discovery + Send + 'static) {
        let sender = self.sender.clone();
        let wakeups = wakeups.clone();
        std::thread::spawn(move || {
            // The person may have chosen, and the picker closed, before a slow server answers.
            if sender.send(look()).is_ok() {
                wakeups.send(Wakeup::Tick);
            }
        });
    }
}
