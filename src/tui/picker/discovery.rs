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
    /// What was said in the history of this name, for the filter to search.
    Words {
        name: String,
        words: String,
    },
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
            self.spawn(wakeups, move || {
                let offers = provider.offers(&app);
                [Discovery::Models { provider, offers }]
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
        self.spawn(wakeups, move || {
            let items = list(&app);
            let entries: Vec<_> = items.iter().map(|item| item.value.clone()).collect();
            // The list shows first, because reading whole histories takes much longer.
            let words = entries.into_iter().filter_map(words_of);
            std::iter::once(Discovery::Tasks(items)).chain(words)
        });
    }

    pub fn take(&self) -> Option<Discovery> {
        self.receiver.try_iter().next()
    }

    fn spawn<Found>(&self, wakeups: &WakeupSender, look: impl FnOnce() -> Found + Send + 'static)
    where
        Found: IntoIterator<Item = Discovery>,
    {
        let sender = self.sender.clone();
        let wakeups = wakeups.clone();
        std::thread::spawn(move || {
            for discovery in look() {
                // The person may have chosen, and the picker closed, before a slow source is done.
                if sender.send(discovery).is_err() {
                    return;
                }
                wakeups.send(Wakeup::Tick);
            }
        });
    }
}

fn words_of(entry: TaskEntry) -> Option<Discovery> {
    let TaskEntry::History { name, conversation } = entry else {
        return None;
    };
    let words = conversation.words();
    Some(Discovery::Words { name, words })
}
