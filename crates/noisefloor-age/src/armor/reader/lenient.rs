//! Reading past damage in armor, for a salvage.
//!
//! Text that is no sound line stands for as many lines of zeros as would fill it. So the lines
//! after it keep their places in the file, and their chunks still authenticate.

use std::io::{self, Read};

use base64::Engine;

use super::{COLUMNS, END, Expecting, LINE_BYTES, Reader, engine};

/// The text since the last full line.
#[derive(Default)]
pub(super) struct Gap {
    characters: u64,
    /// The bytes of its first line, which are the file's last if no full line follows.
    short_line: Vec<u8>,
}

impl<R: Read> Reader<R> {
    /// From here on, no fault of the armor is an error.
    pub(crate) fn overlook_damage(&mut self) {
        self.gap = Some(Gap::default());
    }

    /// Whether any text follows the last mark, once the data has been read.
    pub(crate) fn more_follows(&mut self) -> io::Result<bool> {
        let mut past_mark = false;
        while self.expecting == Expecting::WhiteSpace {
            match self.buffer_line(2 * COLUMNS) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            }
            let (line, length) = self.peek_line();
            let blank = line.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace());
            if length == 0 || (past_mark && !blank) {
                return Ok(length > 0);
            }
            past_mark = true;
            self.consume(length, 1);
        }
        Ok(false)
    }

    pub(super) fn read_leniently(&mut self, gap: &mut Gap, out: &mut [u8]) -> io::Result<usize> {
        while self.expecting == Expecting::Data {
            self.buffer_line(2 * COLUMNS)?;
            let (line, length) = self.peek_line();
            if length == 0 || line == END.as_bytes() {
                self.expecting = Expecting::WhiteSpace;
                out[..gap.short_line.len()].copy_from_slice(&gap.short_line);
                return Ok(gap.short_line.len());
            }
            let out = &mut out[..LINE_BYTES];
            let count = engine().decode_slice(line.trim_ascii(), out).unwrap_or(0);
            if count < LINE_BYTES {
                if gap.characters == 0 {
                    gap.short_line = out[..count].into();
                }
                gap.characters += length as u64;
                self.consume(length, 1);
                continue;
            }
            if 2 * gap.characters > length as u64 {
                gap.characters = gap.characters.saturating_sub(length as u64);
                out.fill(0);
            } else {
                *gap = Gap::default();
                self.consume(length, 1);
            }
            return Ok(LINE_BYTES);
        }
        Ok(0)
    }
}
