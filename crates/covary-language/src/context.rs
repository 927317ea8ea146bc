//! Where a command runs, and under what.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use covary_files::{Scratch, Store};
use covary_guard::Permissions;

use crate::error::Error;
use crate::events::Events;
use crate::settings::Settings;

pub struct Context {
    /// The project's, as a full path.
    pub folder: PathBuf,
    /// The one source file within it that the command was pointed at, if it was.
    pub file: Option<String>,
    /// Where its interpreter is looked for. That is the same folder, but for an earlier version of a project.
    pub home: PathBuf,
    pub settings: Settings,
    pub permissions: Arc<Permissions>,
    pub store: Store,
    pub events: Events,
    /// Changes when Covary does.
    pub version: &'static str,
    pub started: Instant,
    scratch: OnceLock<Result<Scratch, Error>>,
}

impl Context {
    pub fn new(
        folder: PathBuf,
        file: Option<String>,
        settings: Settings,
        events: Events,
        version: &'static str,
    ) -> Self {
        let permissions = Permissions {
            unconfined: settings.unconfined,
            write: settings.allow_write.clone(),
            read: settings.allow_read.clone(),
            network: settings.allow_network.clone(),
            ..Permissions::new(&folder)
        };
        let store = Store::new(&folder);
        Self {
            home: folder.clone(),
            folder,
            file,
            settings,
            permissions: permissions.into(),
            store,
            events,
            version,
            started: Instant::now(),
            scratch: OnceLock::new(),
        }
    }

    /// A folder that lasts as long as the command.
    pub fn scratch(&self) -> Result<&Path, Error> {
        Ok(self.own_scratch()?.path())
    }

    /// The same for the project's tests. It lies outside the project, as their temporary files would.
    pub fn test_scratch(&self) -> Result<&Path, Error> {
        let folder = self.own_scratch()?.outside();
        folder.map_err(|error| Error::because(error).behind("cannot make a temporary folder for the tests"))
    }

    /// A folder for what later commands can use again. In a checkout that cannot be written to, it is a temporary one.
    pub fn cache_folder(&self, name: &str) -> Result<PathBuf, Error> {
        self.store.cache(name).or_else(|_| {
            let folder = self.scratch()?.join(format!("cache-{name}"));
            std::fs::create_dir_all(&folder).map_err(Self::no_room)?;
            Ok(folder)
        })
    }

    pub fn no_room(error: std::io::Error) -> Error {
        Error::because(error).behind("cannot write the workers' scratch files")
    }

    fn own_scratch(&self) -> Result<&Scratch, Error> {
        self.scratch
            .get_or_init(|| self.store.scratch().map_err(Self::no_room))
            .as_ref()
            .map_err(Clone::clone)
    }
}
