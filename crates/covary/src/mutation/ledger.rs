//! Results that are kept for as long as what they rest on stays the same. Each is written as soon as it is known.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;

use covary_core::mutation::Inventory;
use covary_core::names::short_id;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::store::Store;

#[derive(Serialize, Deserialize)]
struct Line<T> {
    id: String,
    /// Stands for everything but the code of the units.
    key: String,
    /// The units that ran, each by a hash of its name and its code.
    units: Vec<String>,
    value: T,
}

pub struct Ledger<T> {
    lines: HashMap<String, Line<T>>,
    units: Vec<String>,
    places: HashMap<String, usize>,
    /// Without it, the next run merely does the work again.
    file: Option<File>,
}

impl<T: Serialize + DeserializeOwned> Ledger<T> {
    pub fn open(store: &Store, name: &str, inventory: &Inventory) -> Self {
        let name = format!("cache/mutants/{name}.jsonl");
        let _turn = store.lock();
        let all: Vec<Line<T>> = store.load_lines(&name);
        let count = all.len();
        let lines: HashMap<String, Line<T>> = all.into_iter().map(|line| (line.id.clone(), line)).collect();
        if count > 2 * lines.len() {
            let _ = store.save_lines(&name, lines.values());
        }
        let units: Vec<String> =
            inventory.units.iter().map(|unit| short_id(&[&unit.key, &unit.digest])).collect();
        let places = units.iter().cloned().zip(0..).collect();
        Self { lines, units, places, file: store.append_to(&name).ok() }
    }

    /// The value and its units, if none of them has changed, and `key` of the value is what it was stored with.
    pub fn get(&self, id: &str, key: impl FnOnce(&T) -> String) -> Option<(&T, Vec<usize>)> {
        let line = self.lines.get(id)?;
        let units = line.units.iter().map(|unit| self.places.get(unit).copied()).collect::<Option<_>>()?;
        (line.key == key(&line.value)).then_some((&line.value, units))
    }

    pub fn put(&self, id: &str, key: String, units: impl IntoIterator<Item = usize>, value: &T) {
        let units = units.into_iter().filter_map(|unit| self.units.get(unit).cloned()).collect();
        if let (Some(mut file), Ok(text)) =
            (self.file.as_ref(), serde_json::to_string(&Line { id: id.into(), key, units, value }))
        {
            if covary_guard::secrets::are_in(&text) {
                return;
            }
            // One write, which starts a new line, so that neither another run nor a torn line can spoil it.
            let _ = file.write_all(format!("\n{text}").as_bytes());
        }
    }
}
