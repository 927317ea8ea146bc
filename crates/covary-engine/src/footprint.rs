//! What the cached results rest on, apart from the code: the files and the variables that were read.

use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use covary_core::names::short_id;
use covary_files::Store;
use covary_guard::Footprint;

use crate::scheduler::lock;

pub struct SavedFootprint {
    store: Store,
    file: String,
    /// It changes whenever anything in the footprint has, and is part of every result's key.
    pub epoch: String,
    footprint: Mutex<Footprint>,
}

impl SavedFootprint {
    /// `reader` is the tests, or the calls.
    pub fn open(project: &Path, reader: &str) -> Self {
        let store = Store::new(project);
        let file = format!("cache/{reader}-footprint.json");
        let saved = store.load::<(String, Footprint)>(&file).filter(|(_, footprint)| footprint.holds());
        let (epoch, footprint) = saved.unwrap_or_else(|| {
            let moment = format!("{:?} {}", SystemTime::now(), std::process::id());
            (short_id(&[&moment]), Footprint::new(project))
        });
        Self { store, file, epoch, footprint: footprint.into() }
    }

    /// Lets `work` add to it. Call this before keeping a result that rests on what is added.
    pub fn extend<T>(&self, work: impl FnOnce(&mut Footprint) -> T) -> T {
        let mut footprint = lock(&self.footprint);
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
