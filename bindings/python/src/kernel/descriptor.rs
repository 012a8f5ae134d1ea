//! Python's file descriptors as files.

use std::fs::{File, Metadata};
use std::mem::ManuallyDrop;
use std::os::fd::{BorrowedFd, FromRawFd, RawFd};

use pyo3::prelude::*;

/// A duplicate, which shares the original's position, and stays that file if another thread closes it.
pub(crate) struct Descriptor(pub(crate) File);

impl FromPyObject<'_, '_> for Descriptor {
    type Error = PyErr;

    fn extract(number: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let number: RawFd = number.extract()?;
        // SAFETY: the package takes the number from a file that it holds open.
        Ok(Self(unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?.into()))
    }
}

/// What `fstat` says of a descriptor. Closing a duplicate would release the process's `lockf` locks.
pub(crate) struct Status(pub(crate) Metadata);

impl FromPyObject<'_, '_> for Status {
    type Error = PyErr;

    fn extract(number: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let number: RawFd = number.extract()?;
        // SAFETY: as above, and this file is never closed.
        Ok(Self(ManuallyDrop::new(unsafe { File::from_raw_fd(number) }).metadata()?))
    }
}
