//! What the cached verdicts rest on, apart from the code: the files and the variables that were read.

use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use covary_core::names::short_id;
use covary_guard::Footprint;

use crate::project::Project;
use crate::store::Store;

pub struct SavedFootprint<'a> {
    store: &'a Store,
    file: String,
    /// It changes whenever anything in the footprint has, and is part of every verdict's key.
    pub epoch: String,
    footprint: Mutex<Footprint>,
}

impl<'a> SavedFootprint<'a> {
    /// `judge` is the tests, or the relations.
    pub fn open(project: &'a Project, judge: &str) -> Self {
        let file = format!("cache/mutants/{judge}-footprint.json");
        let saved =
            project.store.load::<(String, Footprint)>(&file).filter(|(_, footprint)| footprint.holds());
        let (epoch, footprint) = saved.unwrap_or_else(|| {
            let moment = format!("{:?} {}", SystemTime::now(), std::process::id());
            (short_id(&[&moment]), Footprint::new(&project.folder))
        });
        Self { store: &project.store, file, epoch, footprint: footprint.into() }
    }

    /// Lets `work` add to it. Call this before keeping a verdict that rests on what is added.
    pub fn extend<T>(&self, work: impl FnOnce(&mut Footprint) -> T) -> T {
        let mut footprint = self.footprint.lock().unwrap_or_else(PoisonError::into_inner);
        let size = footprint.size();
        let result = work(&mut footprint);
        if footprint.size() > size || size == 0 {
            let _turn = self.store.lock();
            // A run beside this one may have added to it.
            if let Some((_, other)) =
                self.store.load::<(String, _)>(&self.file).filter(|(epoch, _)| *epoch == self.epoch)
            {
                footprint.merge(other);
            }
            if self.store.save(&self.file, &(&self.epoch, &*footprint)).is_err() {
                // One that lacks something would vouch for too much.
                let _ = std::fs::remove_file(self.store.path(&self.file));
            }
        }
        result
    }
}
