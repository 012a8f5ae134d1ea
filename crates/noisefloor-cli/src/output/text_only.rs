//! A guard between decrypted bytes and a terminal.

use std::io::{self, Write};

use zeroize::Zeroizing;

/// Passes on UTF-8 text, and fails before any write that holds a control character or other bytes.
pub(crate) struct TextOnly<W> {
    terminal: W,
    /// The start of a character that the next write may complete.
    partial: Vec<u8>,
    refused: bool,
}

impl<W: Write> TextOnly<W> {
    pub(crate) fn new(terminal: W) -> Self {
        Self { terminal, partial: Vec::new(), refused: false }
    }

    /// Whether a write was refused.
    pub(crate) fn refused(&self) -> bool {
        self.refused
    }

    /// Whether the text stopped in the middle of a character.
    pub(crate) fn is_cut_off(&self) -> bool {
        !self.partial.is_empty()
    }
}

impl<W: Write> Write for TextOnly<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let joined = Zeroizing::new([&self.partial, bytes].concat());
        let whole = match str::from_utf8(&joined) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => joined.len(),
        };
        let printable = |c: char| !c.is_control() || matches!(c, '\n' | '\r' | '\t');
        if !str::from_utf8(&joined[..whole]).is_ok_and(|text| text.chars().all(printable)) {
            self.refused = true;
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.terminal.write_all(&joined[..whole])?;
        self.partial = joined[whole..].to_vec();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.terminal.flush()
    }
}
