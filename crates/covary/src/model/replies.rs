//! Keeps replies in `.covary/`, one file for each, and tells the user how the asking goes.

use std::sync::Once;

use covary_model::{Host, Reply};

use crate::progress::{Progress, warn};
use crate::store::Store;

pub struct Replies<'a> {
    store: &'a Store,
    trouble: Once,
}

impl<'a> Replies<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, trouble: Once::new() }
    }
}

impl Host for Replies<'_> {
    fn load(&self, id: &str) -> Option<Reply> {
        self.store.load(&format!("replies/{id}.json"))
    }

    fn save(&self, id: &str, reply: &Reply) {
        if let Err(error) = self.store.save(&format!("replies/{id}.json"), reply) {
            self.trouble.call_once(|| {
                warn(format!("replies cannot be kept in .covary/, so the next run will ask again: {error}"))
            });
        }
    }

    fn warn(&self, message: &str) {
        warn(message);
    }

    fn progress(&self, total: usize) -> Box<dyn Fn(&str) + Sync> {
        let progress = Progress::new("asking the model", total);
        Box::new(move |about| progress.during(about, || ()))
    }
}
