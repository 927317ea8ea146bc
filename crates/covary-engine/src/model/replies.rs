//! Keeps replies in `.covary/`, one file for each, and tells the user how the asking goes.

use std::sync::Once;

use covary_files::Store;
use covary_language::Events;
use covary_model::{Host, Reply};

pub struct Replies<'a> {
    store: &'a Store,
    events: &'a Events,
    trouble: Once,
}

impl<'a> Replies<'a> {
    pub fn new(store: &'a Store, events: &'a Events) -> Self {
        Self { store, events, trouble: Once::new() }
    }
}

impl Host for Replies<'_> {
    fn load(&self, id: &str) -> Option<Reply> {
        self.store.load(&format!("replies/{id}.json"))
    }

    fn save(&self, id: &str, reply: &Reply) {
        if let Err(error) = self.store.save(&format!("replies/{id}.json"), reply) {
            self.trouble.call_once(|| {
                self.warn(&format!(
                    "replies cannot be kept in .covary/, so the next run will ask again: {error}"
                ))
            });
        }
    }

    fn warn(&self, message: &str) {
        self.events.warn(message);
    }

    fn progress(&self, total: usize) -> Box<dyn Fn(&str) + Sync> {
        let progress = self.events.progress("asking the model", total);
        Box::new(move |about| progress.during(about, || ()))
    }
}
