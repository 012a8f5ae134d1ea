//! All of the crate's unsafe code.

#![allow(unsafe_code)]

mod buffer;
mod descriptor;
mod relay;
mod secret;

pub(crate) use buffer::{Bytes, BytesMut};
pub(crate) use descriptor::{Descriptor, Status};
pub(crate) use relay::{Caller, Request};
pub(crate) use secret::Secret;
