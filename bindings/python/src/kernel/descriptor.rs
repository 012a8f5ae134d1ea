//! Python's file descriptors as files.

use std::fs::File;
use std::os::fd::{BorrowedFd, RawFd};

use pyo3::prelude::*;

/// A duplicate, which shares the original's position.
pub(crate) struct Descriptor(pub(crate) File);

impl FromPyObject<'_, '_> for Descriptor {
    type Error = PyErr;

    fn extract(number: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let number: RawFd = number.extract()?;
        // SAFETY: the package takes the number from a file that it holds open.
        Ok(Self(unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?.into()))
    }
}
