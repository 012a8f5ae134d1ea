//! Where a result goes, and what it may never replace.

mod staged;
mod text_only;

pub(crate) use text_only::TextOnly;

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use noisefloor_age::SecretText;
use noisefloor_age::disk::{folder, is_descriptor, is_locked_identity, is_secret_file};
use rustix::fs::{Access, access};

use self::staged::Staged;
use crate::failure::Failure;
use crate::input::{Input, Inputs, is_dash, same_file};
use crate::{own_identity, stdout};

/// What to do about a file that is already there.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Policy {
    /// The user chose the name.
    Replace,
    /// The user gave `--force`.
    Force,
    /// The program chose the name.
    Keep,
    /// The result is an identity or an opening: it replaces nothing, and only its owner may read it.
    Secret,
}

/// The options that place the result of a command that reads a file.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// Write to OUT, or to standard output if it is "-"
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace the output even if its name was not given, or it may be an identity under a passphrase
    #[arg(short, long)]
    force: bool,
}

impl Destination {
    /// Opens the output. Without `-o` it is the path that `choose` gives, or standard output.
    pub(crate) fn open(
        &self,
        inputs: &Inputs,
        choose: impl FnOnce() -> Result<Option<PathBuf>, Failure>,
    ) -> Result<Output, Failure> {
        let output = self.open_before_passphrase(inputs, choose)?;
        output.spare_locked_identity(None).map(|()| output)
    }

    /// The same, for a caller that goes on to call [`Output::spare_locked_identity`] itself.
    pub(crate) fn open_before_passphrase(
        &self,
        inputs: &Inputs,
        choose: impl FnOnce() -> Result<Option<PathBuf>, Failure>,
    ) -> Result<Output, Failure> {
        let unforced = if self.output.is_some() { Policy::Replace } else { Policy::Keep };
        let policy = if self.force { Policy::Force } else { unforced };
        if self.output.is_some() {
            return Output::open(self.output.as_deref(), policy, inputs);
        }
        // A chosen name is never standard output, even when it is "-".
        let path = choose()?.map(|path| if is_dash(&path) { "./-".into() } else { path });
        Output::open(path.as_deref(), policy, inputs)
    }
}

/// An open output. A regular file appears only on [`Output::commit`], and then whole.
pub(crate) struct Output {
    pub(crate) name: String,
    policy: Policy,
    sink: Sink,
}

enum Sink {
    /// Standard output, a descriptor, a device or a pipe.
    InPlace(File),
    Staged(Staged),
}

impl Output {
    /// Opens `path`. No path, or `-`, is standard output.
    pub(crate) fn open(
        path: Option<&Path>,
        policy: Policy,
        inputs: &Inputs,
    ) -> Result<Self, Failure> {
        let is_stdout = |path: &&Path| {
            is_dash(path) || ["/dev/stdout", "/dev/fd/1"].iter().any(|s| *path == Path::new(s))
        };
        let Some(path) = path.filter(|path| !is_stdout(path)) else {
            let file = stdout::unbuffered()?;
            let metadata = file.metadata().map_err(|error| stdout::failure(&error))?;
            refuse_input(stdout::NAME, &metadata, inputs)?;
            if policy != Policy::Secret && is_own_identity(&metadata) {
                return Err(is_an_identity(stdout::NAME));
            }
            return Ok(Self { name: stdout::NAME.into(), policy, sink: Sink::InPlace(file) });
        };
        let name = path.display().to_string();
        let failed = |error| Failure::writing(&name, &error);
        let existing = match fs::metadata(path) {
            Ok(metadata) => Some(metadata),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(failed(error)),
        };
        if let Some(metadata) = &existing {
            refuse_input(&name, metadata, inputs)?;
        }
        let special = existing.as_ref().is_some_and(|old| !old.is_file() || is_descriptor(path));
        let taken = match policy {
            Policy::Replace | Policy::Force => false,
            Policy::Keep => path.symlink_metadata().is_ok(),
            Policy::Secret => existing.is_some() && !special,
        };
        if taken {
            return Err(already_exists(&name, policy));
        }
        let sink = if special {
            // Opening a descriptor's path starts anew, at the first byte of what it holds.
            let append = existing.is_some_and(|old| old.is_file());
            refuse_identity(&name, path)?;
            let file = File::options().write(true).append(append).open(path).map_err(failed)?;
            stdout::widen_pipe(&file);
            Sink::InPlace(file)
        } else {
            refuse_identity(&name, path)?;
            if existing.is_some() {
                // Renaming would get around a file's write protection.
                access(path, Access::WRITE_OK).map_err(|error| failed(error.into()))?;
            }
            let staged = Staged::create(path, existing.as_ref(), policy == Policy::Secret);
            Sink::Staged(staged.map_err(failed)?)
        };
        Ok(Self { name, policy, sink })
    }

    /// Opens the successor of the regular file `old`, which the command reads and may replace.
    pub(crate) fn replacing(path: &Path, old: &Metadata) -> Result<Self, Failure> {
        let name = path.display().to_string();
        refuse_identity(&name, path).map_err(|_| {
            Failure::usage(format_args!("{name} is an identity or an opening; leave it out"))
        })?;
        let staged = Staged::create(path, Some(old), false);
        let staged = staged.map_err(|error| Failure::writing(&name, &error))?;
        Ok(Self { name, policy: Policy::Replace, sink: Sink::Staged(staged) })
    }

    /// Refuses to replace what may be an identity under a passphrase, unless the command's own
    /// `passphrase` shows that it is none. With `--force` it must be shown to be one.
    pub(crate) fn spare_locked_identity(
        &self,
        passphrase: Option<&SecretText>,
    ) -> Result<(), Failure> {
        let Sink::Staged(staged) = &self.sink else { return Ok(()) };
        match is_locked_identity(staged.target(), passphrase) {
            Some(true) => Err(is_an_identity(&self.name)),
            None if self.policy != Policy::Force => Err(Failure::usage(format_args!(
                "{} may be an identity under a passphrase; if it is not, remove it first",
                self.name
            ))),
            _ => Ok(()),
        }
    }

    /// Refuses to replace any file without `--force`, even one that the user named.
    pub(crate) fn spare_unless_forced(&self) -> Result<(), Failure> {
        match self.replaces_unforced() {
            true => Err(already_exists(&self.name, self.policy)),
            false => Ok(()),
        }
    }

    /// Refuses to replace a file with what is made of no input, as `-o` may be a slip for the input.
    pub(crate) fn spare_unless_fed(&self, input: &Input) -> Result<(), Failure> {
        if input.is_unconnected() && self.replaces_unforced() {
            return Err(Failure::usage(format_args!(
                "{} exists, and no input is named; name one, or replace the file with --force",
                self.name
            )));
        }
        Ok(())
    }

    fn replaces_unforced(&self) -> bool {
        self.policy != Policy::Force
            && matches!(&self.sink, Sink::Staged(staged) if staged.target().exists())
    }

    pub(crate) fn is_staged(&self) -> bool {
        matches!(self.sink, Sink::Staged(_))
    }

    pub(crate) fn file(&self) -> &File {
        match &self.sink {
            Sink::InPlace(file) => file,
            Sink::Staged(staged) => staged.file(),
        }
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.file().is_terminal()
    }

    /// Whether both would end up in one file or pipe. A terminal may well show both.
    pub(crate) fn shares_a_file_with(&self, other: &Self) -> bool {
        match (self.place(), other.place()) {
            (Some((a, a_name)), Some((b, b_name))) => same_file(&a, &b) && a_name == b_name,
            _ => false,
        }
    }

    /// The file itself, or the folder and the name that it will have.
    fn place(&self) -> Option<(Metadata, Option<&OsStr>)> {
        match &self.sink {
            Sink::InPlace(file) => Some((
                file.metadata().ok().filter(|file| !file.file_type().is_char_device())?,
                None,
            )),
            Sink::Staged(staged) => {
                Some((fs::metadata(folder(staged.target())).ok()?, staged.target().file_name()))
            }
        }
    }

    /// Writes a small result, and commits it.
    pub(crate) fn put(self, text: impl AsRef<[u8]>) -> Result<(), Failure> {
        match self.file().write_all(text.as_ref()).map_err(|e| Failure::writing(&self.name, &e)) {
            Ok(()) => self.commit(),
            Err(Failure::ClosedPipe) if self.policy == Policy::Secret => Err(Failure::Undelivered),
            failed => failed,
        }
    }

    /// Syncs a regular file and gives it its name. Dropping it instead leaves nothing behind.
    pub(crate) fn commit(self) -> Result<(), Failure> {
        let Sink::Staged(staged) = self.sink else { return Ok(()) };
        // An identity may have appeared there meanwhile, by `--init` for one.
        refuse_identity(&self.name, staged.target())?;
        let replace = matches!(self.policy, Policy::Replace | Policy::Force);
        staged.commit(replace).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => already_exists(&self.name, self.policy),
            _ => Failure::writing(&self.name, &error),
        })
    }
}

fn already_exists(name: &str, policy: Policy) -> Failure {
    Failure::failed(match policy {
        Policy::Secret => {
            format!(
                "{name} exists, and an identity or an opening replaces nothing; pick a new name"
            )
        }
        _ => format!("{name} exists; replace it with --force, or name another output with -o"),
    })
}

fn refuse_input(name: &str, output: &Metadata, inputs: &Inputs) -> Result<(), Failure> {
    // A terminal or a socket may well be both.
    let kind = output.file_type();
    let stores = kind.is_file() || kind.is_block_device() || kind.is_fifo();
    match inputs.find(output).filter(|_| stores) {
        Some(input) => Err(Failure::usage(format_args!(
            "{name}: the output is the same file as an input ({input}); write to another"
        ))),
        None => Ok(()),
    }
}

/// Protects the user's own identity, and any other file of secret keys or openings, in use or not.
fn refuse_identity(name: &str, path: &Path) -> Result<(), Failure> {
    if fs::metadata(path).is_ok_and(|file| is_own_identity(&file)) || is_secret_file(path) {
        return Err(is_an_identity(name));
    }
    Ok(())
}

fn is_own_identity(metadata: &Metadata) -> bool {
    let own = own_identity::path().ok().and_then(|own| fs::metadata(own).ok());
    own.is_some_and(|own| same_file(&own, metadata))
}

fn is_an_identity(name: &str) -> Failure {
    Failure::usage(format_args!(
        "{name} is an identity or an opening, which is never overwritten; name another file"
    ))
}
