//! Reading armor.

mod lenient;

use std::io::{self, Read};
use std::ops::Range;

use base64::Engine;

use super::{BEGIN, COLUMNS, END, LINE_BYTES, LINES_AT_ONCE, engine};
use crate::header::{self, AGE_PREFIX, CASCADE_PREFIX};
use crate::keys::encoding::SECRET_STARTS;
use crate::{Error, ErrorKind};

/// The white space that age allows before the first mark, and again after the second.
const MAX_WHITE_SPACE: usize = 1024;
/// A little more than the text of one batch of chunks.
const BUFFER_BYTES: usize = 384 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Expecting {
    Data,
    EndMark,
    WhiteSpace,
}

/// Decodes armor from UTF-8 text. A failed read of the text loses nothing, so it may be retried.
///
/// Every buffer passed to `read` must hold a line's 48 bytes, which a `BufReader` ensures.
pub(crate) struct Reader<R> {
    inner: R,
    text: Box<[u8]>,
    unread: Range<usize>,
    ended: bool,
    /// The position of the first unread character: its offset, and its line from 1.
    offset: u64,
    line: u64,
    expecting: Expecting,
    /// Set once a run of lines has failed as a whole. The end or the fault is then near.
    line_by_line: bool,
    /// Present once damage is to be overlooked.
    gap: Option<lenient::Gap>,
}

impl<R: Read> Reader<R> {
    /// Reads as far as the first mark. Where there is none, the error guesses what the text is.
    pub(crate) fn new(inner: R) -> Result<Self, Error> {
        let mut reader = Self {
            inner,
            text: vec![0; BUFFER_BYTES].into(),
            unread: 0..0,
            ended: false,
            offset: 0,
            line: 1,
            expecting: Expecting::Data,
            line_by_line: false,
            gap: None,
        };
        loop {
            match reader.buffer_line(MAX_WHITE_SPACE) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result.map_err(Error::reading)?,
            }
            let (line, length) = reader.peek_line();
            if line == BEGIN.as_bytes() {
                reader.consume(length, 1);
                return Ok(reader);
            }
            let blank = length > 0 && line.trim_ascii().is_empty();
            if !blank || reader.offset + length as u64 > MAX_WHITE_SPACE as u64 {
                return Err(reader.no_first_mark());
            }
            reader.consume(length, 1);
        }
    }

    fn no_first_mark(&self) -> Error {
        let text = &self.text[self.unread.clone()];
        let text = String::from_utf8_lossy(&text[..text.len().min(16 << 10)]).to_ascii_uppercase();
        let starts = |prefix: &str| text.starts_with(&prefix.to_ascii_uppercase());
        if self.offset == 0 && (starts(AGE_PREFIX) || starts(CASCADE_PREFIX)) {
            Error::mangled(ErrorKind::Header, 0, "it starts with a byte-order mark")
        } else if SECRET_STARTS.iter().any(|s| text.contains(s)) || text.contains("PRIVATE KEY-") {
            Error::new(ErrorKind::Header, "this is an identity file, not an encrypted file")
        } else if text.trim_start().starts_with(BEGIN) {
            self.untidy("armor lines must end in LF or CRLF, with no spaces or tabs around them")
        } else if text.contains("-----BEGIN") || text.contains("AGE ENCRYPTED") {
            self.untidy("the armor must open with -----BEGIN AGE ENCRYPTED FILE----- on its own")
        } else if text.is_empty() {
            Error::new(ErrorKind::Header, "the input is empty; is this the right file?")
        } else {
            header::not_encrypted()
        }
    }

    fn fault(&self, cause: &str) -> Error {
        Error::damaged(
            ErrorKind::Armor,
            self.offset,
            format_args!("on line {}, {cause}", self.line),
        )
    }

    /// A fault that mail or an editor has added, and that an editor can take out.
    fn untidy(&self, cause: &str) -> Error {
        let way_out = "keep one armor in the file, with no text, quoting or spaces around it";
        let message = format_args!("on line {}, {cause}; {way_out}", self.line);
        Error::at(ErrorKind::Armor, self.offset, message)
    }

    fn fill(&mut self) -> io::Result<()> {
        self.text.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        let count = self.inner.read(&mut self.text[self.unread.end..])?;
        self.unread.end += count;
        self.ended = count == 0;
        Ok(())
    }

    /// Reads until a line is whole, is longer than `longest`, or is cut off by the end.
    fn buffer_line(&mut self, longest: usize) -> io::Result<()> {
        while !self.ended
            && self.unread.len() <= longest
            && !self.text[self.unread.clone()].contains(&b'\n')
        {
            self.fill()?;
        }
        Ok(())
    }

    /// The next line without its ending, and its length with it.
    fn peek_line(&self) -> (&[u8], usize) {
        let text = &self.text[self.unread.clone()];
        let whole = text.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let line = whole.strip_suffix(b"\n").unwrap_or(whole);
        (line.strip_suffix(b"\r").unwrap_or(line), whole.len())
    }

    fn consume(&mut self, length: usize, lines: usize) {
        self.unread.start += length;
        self.offset += length as u64;
        self.line += lines as u64;
    }

    /// Decodes as many full lines as are buffered and fit in `out`.
    fn full_lines(&mut self, out: &mut [u8]) -> usize {
        let engine = engine();
        let mut joined = [[0; COLUMNS]; LINES_AT_ONCE];
        let mut written = 0;
        while !self.line_by_line {
            let mut rest = &self.text[self.unread.clone()];
            let mut count = 0;
            for slot in joined.iter_mut().take((out.len() - written) / LINE_BYTES) {
                let Some((line, [b'\n', after @ ..] | [b'\r', b'\n', after @ ..])) =
                    rest.split_first_chunk()
                else {
                    break;
                };
                (*slot, rest) = (*line, after);
                count += 1;
            }
            if count == 0 {
                break;
            }
            let decoded = engine.decode_slice(joined[..count].as_flattened(), &mut out[written..]);
            if decoded == Ok(count * LINE_BYTES) {
                self.consume(self.unread.len() - rest.len(), count);
                written += count * LINE_BYTES;
            } else {
                self.line_by_line = true;
            }
        }
        written
    }

    /// Takes one line by the full rules, and returns how many bytes it held.
    fn one_line(&mut self, out: &mut [u8]) -> Result<usize, Error> {
        let (line, length) = self.peek_line();
        let mut count = 0;
        if line == END.as_bytes() {
            self.expecting = Expecting::WhiteSpace;
        } else if length == self.unread.len() && self.ended {
            return Err(self.fault("the armor is truncated before its END line"));
        } else if self.expecting == Expecting::EndMark {
            return Err(self.fault("the armor's END line must follow a short line"));
        } else if line.iter().take(COLUMNS + 1).any(|byte| b" \t".contains(byte)) {
            return Err(self.untidy("armor lines must hold no spaces"));
        } else if line.is_empty() || line.len() > COLUMNS {
            return Err(self.fault("armor lines must have 64 characters"));
        } else {
            let decoded = engine().decode_slice(line, out);
            count = decoded.map_err(|_| self.fault("the armor is not strict Base64"))?;
            if count < LINE_BYTES {
                self.expecting = Expecting::EndMark;
            }
        }
        self.consume(length, 1);
        Ok(count)
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        debug_assert!(out.len() >= LINE_BYTES);
        if let Some(mut gap) = self.gap.take() {
            let read = self.read_leniently(&mut gap, out);
            self.gap = Some(gap);
            return read;
        }
        while self.expecting != Expecting::WhiteSpace {
            self.buffer_line(COLUMNS + 1)?;
            let mut count = 0;
            if self.expecting == Expecting::Data {
                count = self.full_lines(out);
            }
            if count == 0 {
                count = self.one_line(out).map_err(io::Error::other)?;
            }
            if count > 0 {
                return Ok(count);
            }
        }
        loop {
            let rest = &self.text[self.unread.clone()];
            if rest.len() >= MAX_WHITE_SPACE || !rest.trim_ascii().is_empty() {
                return Err(io::Error::other(self.untidy("there is more after the armor's end")));
            }
            if self.ended {
                return Ok(0);
            }
            self.fill()?;
        }
    }
}
