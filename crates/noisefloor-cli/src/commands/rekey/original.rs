//! The file that is to be replaced: whether it may be, and what its successor inherits.

use std::fs::{self, File, FileTimes, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use noisefloor_age::SecretText;
use noisefloor_age::disk::{Stamp, is_descriptor, is_locked_identity};
use rustix::fs::{Access, access};
use rustix::io::Errno;

use crate::failure::Failure;
use crate::input::{Inputs, is_dash};

/// The least change of a time that every file system records. FAT is the coarsest.
const TICK: Duration = Duration::from_secs(2);

pub(super) struct Original<'a> {
    path: &'a Path,
    pub(super) name: String,
    pub(super) metadata: Metadata,
}

impl<'a> Original<'a> {
    /// Looks at the file without opening it, since opening a pipe could wait for ever.
    pub(super) fn check(path: &'a Path, force: bool, keys: &Inputs) -> Result<Self, Failure> {
        let name = path.display().to_string();
        let refuse = |cause: &str| Err(Failure::failed(format_args!("{name}: {cause}")));
        let stream = "only a regular file can be replaced; pipe decrypt into encrypt instead";
        if is_dash(path) || is_descriptor(path) {
            return refuse(stream);
        }
        let metadata = fs::metadata(path).map_err(|error| Failure::reading(&name, &error))?;
        if metadata.is_dir() {
            refuse("this is a folder; name the files in it, as with find -exec")
        } else if !metadata.is_file() {
            refuse(stream)
        } else if keys.find(&metadata).is_some() {
            refuse("this holds an identity or another key in use; leave it out")
        } else if !force && metadata.nlink() > 1 {
            refuse("its other hard links would stay under the old key; accept that with --force")
        } else if !force && access(path, Access::WRITE_OK) == Err(Errno::ACCESS) {
            refuse("it is write-protected; replace it all the same with --force")
        } else {
            Ok(Self { path, name, metadata })
        }
    }

    /// Refuses an identity under a passphrase. Encrypted to itself, it would be lost.
    pub(super) fn spare_locked_identity(
        &self,
        passphrase: Option<&SecretText>,
    ) -> Result<(), Failure> {
        let cause = match is_locked_identity(self.path, passphrase) {
            Some(false) => return Ok(()),
            Some(true) => "this is an identity under a passphrase; leave it out",
            None => "this may be an identity under a passphrase; give that without a plugin",
        };
        Err(Failure::failed(format_args!("{}: {cause}", self.name)))
    }

    /// Gives its times to `successor`, and fails if anything has touched it meanwhile.
    pub(super) fn hand_over(&self, successor: &File) -> Result<(), Failure> {
        // Syncing is slow, so it comes before the last look.
        let finished = self.copy_times(successor).and_then(|()| successor.sync_all());
        finished.map_err(|error| Failure::writing(&self.name, &error))?;
        match fs::metadata(self.path) {
            Ok(now) if Stamp::of_everything(&now) == Stamp::of_everything(&self.metadata) => Ok(()),
            _ => Err(Failure::failed(format_args!(
                "{}: it changed while it was being rekeyed, and is left as it is now; try again",
                self.name
            ))),
        }
    }

    fn copy_times(&self, successor: &File) -> io::Result<()> {
        let mut modified = self.metadata.modified()?;
        // rsync and its like pass over a file with the same length and time. The backup would then
        // stay under a key that its owner is about to destroy.
        if successor.metadata()?.len() == self.metadata.len() {
            modified = modified.checked_add(TICK).unwrap_or(modified);
        }
        let times = FileTimes::new().set_accessed(self.metadata.accessed()?).set_modified(modified);
        // Some file systems cannot set times.
        let _ = successor.set_times(times);
        Ok(())
    }
}
