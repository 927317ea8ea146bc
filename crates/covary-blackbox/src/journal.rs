//! A black box's answers to discovery, kept so that the next discovery need not pay for them again.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use covary_core::names::short_id;
use covary_core::value::Value;
use covary_files::{Store, json};
use covary_guard::secrets;
use covary_language::Context;
use rustc_hash::FxHashMap;

use crate::declaration::Declaration;
use crate::endpoint::Route;

/// Nothing shows that a service has changed for a few inputs, so its answers last no longer than this.
const SHELF_LIFE: Duration = Duration::from_secs(24 * 3600);
/// In bytes: a call with its answer, and the file.
const MAX_LINE: usize = 16 << 10;
const MAX_SIZE: usize = 16 << 20;
/// So many of the earlier calls are made again, before any other is believed.
const SPOT_CHECKS: usize = 16;
const BY_PRODUCTS: [&str; 3] = [".git", ".covary", "__pycache__"];

pub struct Journal {
    store: Store,
    name: String,
    /// Changes when the declaration does, or the inputs, or the files of a program that runs here.
    key: String,
    /// By arguments, in the order that they were asked.
    earlier: Vec<(Vec<Value>, Value)>,
    places: FxHashMap<Vec<Value>, usize>,
    file: Option<File>,
    size: usize,
    pub reused: usize,
}

impl Journal {
    pub fn new(context: &Context, own: &Declaration) -> Self {
        let mut paths: Vec<PathBuf> = own.inputs.iter().map(|name| context.folder.join(name)).collect();
        if !matches!(own.route, Route::Url { .. }) {
            let walk = ignore::WalkBuilder::new(&context.folder)
                .standard_filters(false)
                .filter_entry(|entry| !BY_PRODUCTS.iter().any(|name| entry.file_name() == *name))
                .sort_by_file_name(Ord::cmp)
                .build();
            let relations = context.folder.join(covary_files::RELATIONS_FOLDER);
            let is_output = |path: &PathBuf| {
                path.starts_with(&relations) || path.extension().is_some_and(|own| own == "log")
            };
            paths.extend(walk.flatten().map(ignore::DirEntry::into_path).filter(|path| !is_output(path)));
        }
        let stamp = |path: &PathBuf| path.metadata().ok().filter(|about| about.is_file())?.modified().ok();
        let stamps: Vec<_> = paths.iter().filter_map(stamp).collect();
        Self {
            store: Store::new(&context.folder),
            name: format!("cache/answers/{}.jsonl", short_id(&[&own.name])),
            key: short_id(&[
                context.version,
                &format!("{:?} {} {:?} {stamps:?}", own.route, own.repeats, own.wrapping),
            ]),
            earlier: vec![],
            places: FxHashMap::default(),
            file: None,
            size: 0,
            reused: 0,
        }
    }

    /// Reads the file. It gives some of the earlier calls with their answers, which have to be the same now.
    pub fn open(&mut self) -> Vec<(Vec<Value>, Value)> {
        let text = std::fs::read(self.store.path(&self.name)).unwrap_or_default();
        let mut lines = text.split(|byte| *byte == b'\n');
        let heading = lines.next().and_then(|line| serde_json::from_slice::<(String, SystemTime)>(line).ok());
        if !heading
            .is_some_and(|(key, begun)| key == self.key && begun.elapsed().is_ok_and(|age| age < SHELF_LIFE))
        {
            self.start_again();
            return vec![];
        }
        let entry = |line| {
            let line = json::parse(line).ok()?;
            let (answer, arguments) = line.members()?.split_last()?;
            Some((arguments.to_vec(), answer.clone()))
        };
        self.earlier = lines.filter_map(entry).collect();
        self.places = self.earlier.iter().map(|(arguments, _)| arguments.clone()).zip(0..).collect();
        self.file = self.store.append_to(&self.name).ok();
        self.size = text.len();
        self.earlier.iter().step_by(self.earlier.len().div_ceil(SPOT_CHECKS).max(1)).cloned().collect()
    }

    pub fn start_again(&mut self) {
        self.places.clear();
        self.earlier.clear();
        self.size = 0;
        let heading = serde_json::json!((&self.key, SystemTime::now())).to_string();
        self.file =
            self.store.save_text(&self.name, &heading).and_then(|_| self.store.append_to(&self.name)).ok();
    }

    pub fn get(&self, arguments: &[Value]) -> Option<&Value> {
        self.places.get(arguments).map(|place| &self.earlier[*place].1)
    }

    /// What holds a secret is not kept.
    pub fn note(&mut self, arguments: &[Value], answer: &Value) {
        if self.places.contains_key(arguments) || answer.size() > MAX_LINE || self.size > MAX_SIZE {
            return;
        }
        let line = format!("\n{}", json::text(&Value::list(arguments.iter().chain([answer]).cloned())));
        if let Some(file) = self.file.as_mut().filter(|_| !secrets::are_in(&line)) {
            self.size += line.len();
            // Without it, the next discovery merely asks again.
            let _ = file.write_all(line.as_bytes());
        }
    }
}
