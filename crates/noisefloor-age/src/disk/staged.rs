//! A file that gets its name only once it is whole and on the disk.
//!
//! On Linux it has no name at all until then, so even SIGKILL or a power cut leaves nothing.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use tempfile::TempPath;

use super::{attributes, folder, sync_folder};

/// A new file for some path. Dropping it leaves nothing behind.
pub struct Staged {
    file: File,
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl Staged {
    /// Starts a file for `path`. If it is to replace an `old` one, it takes its owner and rights.
    pub fn create(path: &Path, old: Option<&Metadata>, secret: bool) -> io::Result<Self> {
        let target = follow_links(path)?;
        if target.as_os_str().as_encoded_bytes().ends_with(b"/") || target.file_name().is_none() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mode = if secret || old.is_some() { 0o600 } else { 0o666 };
        let staged = match unnamed::create(folder(&target), mode) {
            Some(file) => Self { file, temporary: None, target },
            None => Self::named(target, mode)?,
        };
        if let Some(old) = old {
            attributes::inherit(&staged.target, old, &staged.file);
        }
        Ok(staged)
    }

    fn named(target: PathBuf, mode: u32) -> io::Result<Self> {
        // tempfile's own errors name the hidden file, which means nothing to the user.
        let create =
            |path: &Path| File::options().write(true).create_new(true).mode(mode).open(path);
        let (file, path) = hidden().make_in(folder(&target), create)?.into_parts();
        Ok(Self { file, temporary: Some(path), target })
    }

    /// The file to write.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// The name that it will have, past any symbolic links.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Its hidden name until then, where the file system needs it to have one.
    pub fn temporary(&self) -> Option<&Path> {
        self.temporary.as_deref()
    }

    /// Syncs the file and gives it its name. The `guard` is held for the latter step alone.
    pub fn commit<G>(self, replace: bool, guard: impl FnOnce() -> G) -> io::Result<()> {
        self.file.sync_all()?;
        let held = guard();
        match self.temporary {
            Some(path) if replace => path.persist(&self.target)?,
            Some(path) => path.persist_noclobber(&self.target)?,
            None => match unnamed::link(&self.file, &self.target) {
                Err(error) if replace && error.kind() == io::ErrorKind::AlreadyExists => {
                    let link = |path: &Path| unnamed::link(&self.file, path);
                    hidden().make_in(folder(&self.target), link)?.persist(&self.target)?;
                }
                linked => linked?,
            },
        }
        drop(held);
        sync_folder(folder(&self.target));
        Ok(())
    }
}

fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".noisefloor-");
    builder
}

/// Where a write to `path` would land, whether or not a file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..64 {
        match fs::read_link(&path) {
            Ok(next) => path = folder(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(Errno::LOOP.into())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    pub(super) fn create(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::WRONLY | OFlags::TMPFILE | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(mode)).ok()?.into();
        // Without /proc, it could never be given a name.
        descriptor(&file).exists().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, descriptor(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub(super) fn create(_: &Path, _: u32) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_named_temporary_file_replaces_its_target_only_on_a_commit_that_allows_it() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("out");
        fs::write(&target, "old").unwrap();
        let stage = || {
            let staged = Staged::named(target.clone(), 0o600).unwrap();
            staged.file().write_all(b"new").unwrap();
            assert!(staged.temporary().unwrap().exists());
            staged
        };
        let state =
            || (fs::read_to_string(&target).unwrap(), folder.path().read_dir().unwrap().count());

        drop(stage());
        assert_eq!(state(), ("old".into(), 1));
        let refused = stage().commit(false, || ()).unwrap_err();
        assert_eq!(refused.kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(state(), ("old".into(), 1));
        stage().commit(true, || ()).unwrap();
        assert_eq!(state(), ("new".into(), 1));
    }
}
