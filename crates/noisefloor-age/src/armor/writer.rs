//! Writing armor.

use std::io::{self, Write};

use base64::Engine;

use super::{BEGIN, COLUMNS, END, LINE_BYTES, LINES_AT_ONCE, engine};

/// Gathers text until it is flushed, which the pipeline does after every batch.
pub(crate) struct Writer<W> {
    inner: W,
    /// The start of a line that is not yet full.
    partial: Vec<u8>,
    text: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub(crate) fn new(inner: W) -> Self {
        Self { inner, partial: Vec::new(), text: [BEGIN.as_bytes(), b"\n"].concat() }
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        encode(&self.partial, &mut self.text);
        self.text.extend([END.as_bytes(), b"\n"].concat());
        self.flush()
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (head, rest) = bytes.split_at(bytes.len().min(LINE_BYTES - self.partial.len()));
        self.partial.extend(head);
        if self.partial.len() == LINE_BYTES {
            let (whole, tail) = rest.split_at(rest.len() - rest.len() % LINE_BYTES);
            encode(&self.partial, &mut self.text);
            encode(whole, &mut self.text);
            tail.clone_into(&mut self.partial);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.write_all(&self.text)?;
        self.text.clear();
        self.inner.flush()
    }
}

/// Appends `bytes` to `text` as lines, of which only the last may be short.
fn encode(bytes: &[u8], text: &mut Vec<u8>) {
    let engine = engine();
    let mut joined = [0; LINES_AT_ONCE * COLUMNS];
    let mut ended = [[b'\n'; COLUMNS + 1]; LINES_AT_ONCE];
    for piece in bytes.chunks(LINES_AT_ONCE * LINE_BYTES) {
        let length = engine.encode_slice(piece, &mut joined).expect("three bytes take four");
        let (lines, short) = joined[..length].as_chunks::<COLUMNS>();
        for (ended, line) in ended.iter_mut().zip(lines) {
            ended[..COLUMNS].copy_from_slice(line);
        }
        text.extend_from_slice(ended[..lines.len()].as_flattened());
        if !short.is_empty() {
            text.extend_from_slice(short);
            text.push(b'\n');
        }
    }
}
