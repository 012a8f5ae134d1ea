//! The rules for files that the command and the Python package share. It may change in any release.

mod attributes;
mod secrets;
mod staged;
mod stamp;

use std::fs::File;
use std::path::Path;

pub use secrets::{holds_a_secret, is_locked_identity, is_secret_file};
pub use staged::Staged;
pub use stamp::Stamp;

/// Whether `path` names an open descriptor, as `/dev/stderr` and `/proc/self/fd/3` do.
pub fn is_descriptor(path: &Path) -> bool {
    let in_system = path.starts_with("/dev/fd") || path.starts_with("/proc");
    ["/dev/stdin", "/dev/stdout", "/dev/stderr"].iter().any(|name| path == Path::new(name))
        || (in_system && path.parent().is_some_and(|folder| folder.ends_with("fd")))
}

/// The folder that holds `path`.
pub fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes the names in a folder durable. Not every folder can be opened or synced.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
