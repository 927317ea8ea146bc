//! The version that the working tree is compared with.

use std::fs::File;
use std::path::{Path, PathBuf};

use covary_files::Store;
use covary_language::{Context, Error, Events};

use crate::git::{check_out, git};

/// Files that a build leaves among the source, and that git ignores.
const BUILT: [&str; 6] = ["py", "pyi", "so", "rs", "cs", "dll"];

/// A checkout is removed when this is dropped.
pub struct Base {
    folder: PathBuf,
    /// It holds the base's own `.covary/`, so that nothing is written to a folder of the user's.
    home: PathBuf,
    _turn: Option<File>,
}

impl Base {
    /// A folder wins over a revision of the same name only if git knows none.
    pub fn open(name: &str, context: &Context) -> Result<Self, Error> {
        let home = context.cache_folder("base")?;
        let mut base =
            Self { _turn: Store::new(&home.join("turn")).lock().ok(), folder: home.join("tree"), home };
        base.clear();
        let folder = &context.folder;
        let commit = git(
            folder,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")],
        );
        match (commit, Path::new(name).canonicalize()) {
            (Ok(commit), _) => base
                .check_out(commit.trim(), folder)
                .map_err(|why| Error::because(format!("cannot check out `{name}`: {why}")))?,
            (_, Ok(other)) if other.is_dir() => base.folder = other,
            _ if let Err(why) = git(folder, &["rev-parse", "--git-dir"]) => {
                return Err(Error::usage(format!("`{name}` is no folder, and git says: {why}"), None));
            }
            _ => {
                let help = "a shallow clone, as in CI, has to fetch the revision first".to_owned();
                return Err(Error::usage(
                    format!("`{name}` is neither a folder nor a revision that git knows"),
                    Some(help),
                ));
            }
        }
        Ok(base)
    }

    fn check_out(&mut self, commit: &str, project: &Path) -> Result<(), String> {
        let top = git(project, &["rev-parse", "--show-toplevel"])?;
        check_out(Path::new(top.trim_end()), commit, &self.home.join("index"), &self.folder)?;
        self.folder.push(git(project, &["rev-parse", "--show-prefix"])?.trim_end().trim_end_matches('/'));
        std::fs::create_dir_all(&self.folder).map_err(|error| error.to_string())?;
        self.folder = self.folder.canonicalize().map_err(|error| error.to_string())?;
        let ignored =
            git(project, &["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"])?;
        let is_built = |file: &&str| file.rsplit_once('.').is_some_and(|(_, ending)| BUILT.contains(&ending));
        for file in ignored
            .split('\0')
            .filter(is_built)
            .filter(|file| self.folder.join(file).symlink_metadata().is_err())
        {
            // It fails where the base has no such folder, and so no use for the file.
            let _ = std::fs::copy(project.join(file), self.folder.join(file));
        }
        Ok(())
    }

    /// It tells of nothing, since all that matters of it goes into the comparison.
    pub fn context(&self, now: &Context) -> Context {
        let mut settings = now.settings.clone();
        settings.only.clear();
        settings.allow.clear();
        let mut context = Context::new(self.folder.clone(), None, settings, Events::default(), now.version);
        context.home.clone_from(&now.home);
        context.store = Store::new(&self.home);
        context
    }

    fn clear(&self) {
        // What is left does no harm, or makes the checkout fail with its own message.
        let _ = std::fs::remove_dir_all(self.home.join("tree"));
        let _ = std::fs::remove_file(self.home.join("index"));
    }
}

impl Drop for Base {
    fn drop(&mut self) {
        self.clear();
    }
}
