//! Results that are kept for as long as what they rest on stays the same. Each is written as soon as it is known.
//!
//! A result rests on the code of some units, and on whatever else its key stands for. If one cannot be kept or read,
//! the next command merely does the work again.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;

use covary_core::mutation::Inventory;
use covary_core::names::short_id;
use covary_files::{Store, write_atomically};
use covary_guard::secrets;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// A program's units as they are now, each by a hash of its name and its code.
#[derive(Default)]
pub struct Units {
    hashes: Vec<String>,
    places: HashMap<String, usize>,
}

impl Units {
    pub fn of(inventory: &Inventory) -> Self {
        let hashes: Vec<String> =
            inventory.units.iter().map(|unit| short_id(&[&unit.key, &unit.digest])).collect();
        Self { places: hashes.iter().cloned().zip(0..).collect(), hashes }
    }
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    id: String,
    /// It answers to any of them.
    keys: Vec<String>,
    units: Vec<String>,
    value: T,
}

/// One file of the cache.
#[derive(Default)]
pub struct Cache<'a> {
    /// Without it, nothing is kept.
    store: Option<&'a Store>,
    name: String,
    units: Option<&'a Units>,
    lines: HashMap<String, Line<Box<RawValue>>>,
    file: OnceLock<Option<File>>,
}

impl<'a> Cache<'a> {
    /// It drops outdated lines from the file, once they are most of it.
    pub fn open(store: &'a Store, name: &str, units: Option<&'a Units>) -> Self {
        let name = format!("cache/{name}.jsonl");
        let path = store.path(&name);
        let _turn = path.exists().then(|| store.lock());
        let bytes = std::fs::read(&path).unwrap_or_default();
        let texts: Vec<&[u8]> = bytes.split(|byte| *byte == b'\n').filter(|text| !text.is_empty()).collect();
        let all = texts.iter().filter_map(|text| serde_json::from_slice::<Line<_>>(text).ok());
        let lines: HashMap<_, _> = all.map(|line| (line.id.clone(), line)).collect();
        if texts.len() > 2 * lines.len() {
            let text: String = lines.values().filter_map(text_of).collect();
            let _ = write_atomically(&path, |file| file.write_all(text.as_bytes()));
        }
        Self { store: Some(store), name, units, lines, file: OnceLock::new() }
    }

    pub fn is_on(&self) -> bool {
        self.store.is_some()
    }

    /// `None` if there is no such result.
    pub fn has_current_units(&self, id: &str) -> Option<bool> {
        let is_current = |unit| self.units.is_some_and(|units| units.places.contains_key(unit));
        Some(self.lines.get(id)?.units.iter().all(is_current))
    }

    pub fn get<T: DeserializeOwned>(&self, id: &str, key: &str) -> Option<T> {
        self.get_with(id, |_| key.to_owned()).map(|(value, _)| value)
    }

    /// In the order of their ids.
    pub fn all<T: DeserializeOwned>(&self, key: &str) -> Vec<T> {
        BTreeSet::from_iter(self.lines.keys()).into_iter().filter_map(|id| self.get(id, key)).collect()
    }

    /// The value and its units, if none of them has changed, and `key` of the value is one that it was stored with.
    pub fn get_with<T: DeserializeOwned>(
        &self,
        id: &str,
        key: impl FnOnce(&T) -> String,
    ) -> Option<(T, Vec<usize>)> {
        let line = self.lines.get(id)?;
        let units =
            line.units.iter().map(|unit| self.units?.places.get(unit).copied()).collect::<Option<_>>()?;
        let value = serde_json::from_str(line.value.get()).ok()?;
        line.keys.contains(&key(&value)).then_some((value, units))
    }

    /// What holds a secret is not kept.
    pub fn put(
        &self,
        id: &str,
        keys: &[&str],
        units: impl IntoIterator<Item = usize>,
        value: &impl Serialize,
    ) {
        let Some(store) = self.store else { return };
        let Ok(mut value) = serde_json::to_value(value) else { return };
        if secrets::hide_in_json(&mut value) {
            return;
        }
        let line = Line {
            id: id.into(),
            keys: keys.iter().map(|key| key.to_string()).collect(),
            units: units.into_iter().filter_map(|unit| self.units?.hashes.get(unit).cloned()).collect(),
            value,
        };
        if let Some((mut file, text)) =
            self.file.get_or_init(|| store.append_to(&self.name).ok()).as_ref().zip(text_of(&line))
        {
            let _ = file.write_all(text.as_bytes());
        }
    }
}

/// It starts a new line and is written at once, so that neither another run nor a torn line can spoil it.
fn text_of(line: &Line<impl Serialize>) -> Option<String> {
    Some(format!("\n{}", serde_json::to_string(line).ok()?))
}

#[cfg(test)]
mod tests {
    use covary_core::mutation::Unit;

    use super::*;

    fn units(code: &[(&str, &str)]) -> Units {
        let unit = |(key, digest): &(&str, &str)| Unit {
            key: key.to_string(),
            path: key.to_string(),
            name: key.to_string(),
            digest: digest.to_string(),
        };
        Units::of(&Inventory { units: code.iter().map(unit).collect(), ..Inventory::default() })
    }

    #[test]
    fn a_result_lasts_as_long_as_its_key_and_its_units() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path());
        Cache::open(&store, "c", Some(&units(&[("f", "1"), ("g", "1")]))).put("id", &["a", "b"], [1], &7);
        let table = [
            (vec![("f", "1"), ("g", "1")], "a", Some((7, vec![1]))),
            (vec![("g", "1"), ("f", "2"), ("h", "1")], "b", Some((7, vec![0]))),
            (vec![("f", "1"), ("g", "1")], "c", None),
            (vec![("f", "1"), ("g", "2")], "a", None),
            (vec![("f", "1")], "a", None),
        ];
        for (code, key, expected) in table {
            let found = Cache::open(&store, "c", Some(&units(&code))).get_with("id", |_| key.into());
            assert_eq!(found, expected, "{code:?} {key}");
        }
    }

    #[test]
    fn the_last_result_stands_and_damage_costs_only_its_line() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path());
        let open = || Cache::open(&store, "c", None);
        open().put("other", &["k"], [], &0);
        for value in 1..=20 {
            store.append_to("cache/c.jsonl").unwrap().write_all(b"\n{\"id\": \"\xff").unwrap();
            open().put("id", &["k"], [], &value);
            assert_eq!((open().get("id", "k"), open().get("other", "k")), (Some(value), Some(0)));
        }
        assert!(std::fs::read(store.path("cache/c.jsonl")).unwrap().len() < 400);
        assert_eq!(open().get::<String>("id", "k"), None);
    }
}
