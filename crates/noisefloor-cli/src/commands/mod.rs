//! The subcommands, one to a file.

mod bench;
mod kat;
mod keystream;
mod list;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Write a stream cipher's keystream to standard output
    Keystream(keystream::Arguments),
    /// Show every parameter set, with its sizes and security
    List(list::Arguments),
    /// Time the parameter sets on this machine
    Bench(bench::Arguments),
    /// Answer or check known-answer vectors
    Kat(kat::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Keystream(arguments) => keystream::run(arguments),
            Self::List(arguments) => list::run(arguments),
            Self::Bench(arguments) => bench::run(arguments),
            Self::Kat(arguments) => kat::run(arguments),
        }
    }
}
