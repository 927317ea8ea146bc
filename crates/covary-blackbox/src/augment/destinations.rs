//! The files that `augment` writes, which are checked before any call is paid for.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use covary_files::{RELATIONS_FOLDER, SETTINGS_FILE, STORE_FOLDER};
use covary_language::{AugmentOptions, Context, Error};

use super::format::Format;
use crate::boxes::Boxes;
use crate::endpoint::Route;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;
/// How every line of instances starts.
const INSTANCE_START: &[u8] = b"{\"input\":";

pub struct Destination {
    /// As the user wrote it.
    pub name: String,
    /// Absolute, and free of links.
    pub path: PathBuf,
    pub format: Format,
}

pub struct Destinations {
    pub admitted: Destination,
    pub rejected: Destination,
    /// If some relation is assumed.
    pub unconfirmed: Option<Destination>,
}

impl Destinations {
    pub fn choose(context: &Context, boxes: &Boxes, options: &AugmentOptions) -> Result<Self, Error> {
        let extension = options.out.extension().map(|own| format!(".{}", own.to_string_lossy()));
        let beside = |word: &str| {
            options.out.with_extension(format!("{word}{}", extension.as_deref().unwrap_or_default()))
        };
        let admitted = Destination::new(&options.out);
        let rejected = Destination::new(options.rejected.as_ref().unwrap_or(&beside("rejected")));
        let unconfirmed = (!options.assumed.is_empty()).then(|| Destination::new(&beside("unconfirmed")));
        if is_same_file(&admitted.path, &rejected.path) {
            return Err(Error::usage("--out and --rejected name the same file", None));
        }
        admitted.expect_replaceable(context, boxes)?;
        rejected.expect_replaceable(context, boxes)?;
        if let Some(file) = &unconfirmed {
            if is_same_file(&file.path, &rejected.path) {
                return Err(Error::usage("--rejected names the file of the unconfirmed instances", None));
            }
            file.expect_replaceable(context, boxes)?;
        }
        Ok(Self { admitted, rejected, unconfirmed })
    }
}

impl Destination {
    fn new(given: &Path) -> Self {
        let path = resolve(&std::path::absolute(given).unwrap_or_default(), MAX_LINKS);
        Self { name: given.display().to_string(), path, format: Format::of(given).unwrap_or(Format::Lines) }
    }

    fn expect_replaceable(&self, context: &Context, boxes: &Boxes) -> Result<(), Error> {
        let Self { name, path, .. } = self;
        let refuse = |message: String| Err(Error::usage(message, Some("choose another name".into())));
        if path.symlink_metadata().is_ok_and(|about| !about.is_file()) {
            return refuse(format!("`{name}` is not a file that can be replaced"));
        }
        if let Some((_, role)) = inputs(context, boxes).iter().find(|(input, _)| is_same_file(input, path)) {
            return refuse(format!("`{name}` {role}, and would be overwritten"));
        }
        let is_within = |folder: &&str| path.starts_with(resolve(&context.folder.join(folder), MAX_LINKS));
        if let Some(folder) = [RELATIONS_FOLDER, STORE_FOLDER].into_iter().find(is_within) {
            return refuse(format!(
                "`{name}` is in {folder}/, where Covary's own files would be overwritten"
            ));
        }
        // No list could name all that a target imports or loads, so only data may be replaced.
        if path.exists() && Format::of(path).is_none() && !holds_only_instances(path) {
            return refuse(format!(
                "`{name}` is neither a data file nor earlier output, and would be overwritten"
            ));
        }
        let folder = path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(path);
        match tempfile::tempfile_in(folder) {
            Ok(_) => Ok(()),
            Err(error) => refuse(format!("cannot write `{name}`: {error}")),
        }
    }
}

/// The files that the settings name, each with what it is to Covary.
fn inputs(context: &Context, boxes: &Boxes) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    let mut add =
        |name: &str, role: String| found.push((resolve(&context.folder.join(name), MAX_LINKS), role));
    add(SETTINGS_FILE, "holds the settings".into());
    for declared in &boxes.declared {
        if let Some(file) = &declared.inputs {
            add(file, format!("holds the inputs of `{}`", declared.name));
        }
        if let Route::Command(words) = &declared.route {
            // A file may also be an option's value, or a word of a shell's script.
            let pieces = words.iter().flat_map(|word| word.split([' ', '=', '<', ';', '"', '\'']));
            for word in words.iter().map(String::as_str).chain(pieces) {
                add(word, format!("is part of the command of `{}`", declared.name));
            }
        }
    }
    let files =
        ignore::WalkBuilder::new(context.folder.join(RELATIONS_FOLDER)).standard_filters(false).build();
    found.extend(files.flatten().map(|entry| (resolve(entry.path(), MAX_LINKS), "holds relations".into())));
    found
}

/// Where writing to this absolute path would lead. Unlike `canonicalize`, it allows for parts that do not exist yet.
fn resolve(path: &Path, links_left: usize) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        let next = resolved.join(part);
        resolved = match next.read_link() {
            Ok(target) if links_left > 0 => resolve(&resolved.join(target), links_left - 1),
            _ => next,
        };
    }
    resolved
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|about| (about.dev(), about.ino()));
    first == second || identity(first).is_some_and(|own| Some(own) == identity(second))
}

fn holds_only_instances(path: &Path) -> bool {
    let mut start = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(INSTANCE_START.len() as u64).read_to_end(&mut start));
    read.is_ok() && (start.is_empty() || start == INSTANCE_START)
}
