//! The rules for inputs and outputs that the package shares with the command.

use std::os::fd::{AsRawFd, RawFd};
use std::path::PathBuf;

use noisefloor_age::{SecretText, disk};
use pyo3::prelude::*;

use crate::error::Result;
use crate::gil::Supervisor;
use crate::kernel::Status;

/// Two are equal unless the file was written between them.
#[pyclass(frozen, eq, module = "noisefloor._native")]
#[derive(PartialEq)]
pub(crate) struct Stamp(disk::Stamp);

#[pymethods]
impl Stamp {
    #[new]
    fn new(descriptor: Status) -> Self {
        Self(disk::Stamp::of_contents(&descriptor.0))
    }
}

/// A file that gets its name on `commit`. After that or `close` it is spent.
#[pyclass(module = "noisefloor._native")]
pub(crate) struct Staged(Option<disk::Staged>);

#[pymethods]
impl Staged {
    /// `old` is the open file that it is to replace.
    #[new]
    fn new(py: Python<'_>, path: PathBuf, old: Option<Status>) -> Result<Self> {
        let old = old.map(|old| old.0);
        Ok(Self(Some(py.detach(|| disk::Staged::create(&path, old.as_ref(), false))?)))
    }

    #[getter]
    fn descriptor(&self) -> RawFd {
        self.0.as_ref().map_or(-1, |staged| staged.file().as_raw_fd())
    }

    fn commit(&mut self, py: Python<'_>) -> Result<()> {
        Ok(py.detach(|| self.0.take().map_or(Ok(()), |staged| staged.commit(true, || ())))?)
    }

    fn close(&mut self) {
        self.0 = None;
    }
}

#[pyfunction]
pub(crate) fn is_descriptor(path: PathBuf) -> bool {
    disk::is_descriptor(&path)
}

#[pyfunction]
pub(crate) fn sync_folder_of(py: Python<'_>, path: PathBuf) {
    py.detach(|| disk::sync_folder(disk::folder(&path)));
}

/// Whether the file holds a secret key or an opening, or `None` if a passphrase hides that.
#[pyfunction]
pub(crate) fn holds_a_secret(
    py: Python<'_>,
    path: PathBuf,
    passphrase: Option<String>,
) -> Result<Option<bool>> {
    let passphrase = passphrase.map(SecretText::from);
    Supervisor::new().run(py, move || {
        let locked = || disk::is_locked_identity(&path, passphrase.as_ref());
        Ok(if disk::is_secret_file(&path) { Some(true) } else { locked() })
    })
}
