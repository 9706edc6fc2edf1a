//! A text file as decoded lines, whatever ends them.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding};

use super::encoding;
use super::error::{Fault, InputError, Problem};

const BLOCK_BYTES: usize = 32 << 10;

/// Reads a whole text file in any encoding that is detected, with `\n` for every line end.
pub fn read_text(path: &Path) -> Result<String, InputError> {
    let read = || {
        let mut file = open_file(path)?;
        let encoding = encoding::detect(&mut file, None)?;
        let mut lines = Lines::new(file, encoding, usize::MAX);
        let mut text = String::new();
        while lines.append_to(&mut text)? {}
        Ok(text)
    };
    read().map_err(|fault: Fault| fault.in_file(path))
}

/// Opens a file that can be read more than once.
pub(super) fn open_file(path: &Path) -> Result<File, Fault> {
    if !path.metadata()?.is_file() {
        return Err(Problem::NotAFile.into());
    }
    Ok(File::open(path)?)
}

/// Decodes strictly: a byte that is not text is an error with its line, never a replacement character.
pub(super) struct Lines {
    file: BufReader<File>,
    decoder: Decoder,
    max_line_bytes: usize,
    block: String,
    /// How much of `block` has been handed out.
    taken: usize,
    after_block: After,
    after_return: bool,
    read: u64,
}

/// What follows the decoded block.
enum After {
    More,
    End,
    BadBytes,
}

impl Lines {
    pub fn new(file: File, encoding: &'static Encoding, max_line_bytes: usize) -> Self {
        Self {
            file: BufReader::with_capacity(BLOCK_BYTES, file),
            decoder: encoding.new_decoder_with_bom_removal(),
            max_line_bytes,
            block: String::with_capacity(BLOCK_BYTES * 2),
            taken: 0,
            after_block: After::More,
            after_return: false,
            read: 0,
        }
    }

    /// The number of the last line read, from 1.
    pub fn number(&self) -> u64 {
        self.read
    }

    /// Appends the next line, with `\n` if anything ended it. False at the end of the file.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool, Fault> {
        let start = text.len();
        loop {
            if self.taken == self.block.len() && !self.decode_block()? {
                // DOS marked the end of a file with Ctrl-Z, and `copy a+b` still does.
                text.truncate(start + text[start..].trim_end_matches('\u{1A}').len());
                self.read += u64::from(text.len() > start);
                return Ok(text.len() > start);
            }
            let rest = &self.block[self.taken..];
            if std::mem::take(&mut self.after_return) && rest.starts_with('\n') {
                self.taken += 1;
                continue;
            }
            let stop = memchr::memchr3(b'\n', b'\r', 0, rest.as_bytes());
            text.push_str(&rest[..stop.unwrap_or(rest.len())]);
            if text.len() - start > self.max_line_bytes {
                return Err(Problem::RecordTooLong.at(self.read + 1));
            }
            let Some(stop) = stop else {
                self.taken = self.block.len();
                continue;
            };
            match rest.as_bytes()[stop] {
                0 => return Err(Problem::Nul.at(self.read + 1)),
                ending => self.after_return = ending == b'\r',
            }
            self.taken += stop + 1;
            self.read += 1;
            text.push('\n');
            return Ok(true);
        }
    }

    /// Fills `block` with at least one character. False at the end of the file.
    fn decode_block(&mut self) -> Result<bool, Fault> {
        self.block.clear();
        self.taken = 0;
        while self.block.is_empty() {
            match self.after_block {
                After::More => {}
                After::End => return Ok(false),
                After::BadBytes => {
                    return Err(Problem::Undecodable(encoding::name(self.decoder.encoding())).at(self.read + 1));
                }
            }
            let bytes = self.file.fill_buf()?;
            let last = bytes.is_empty();
            let (result, consumed) = self.decoder.decode_to_string_without_replacement(bytes, &mut self.block, last);
            self.file.consume(consumed);
            self.after_block = match result {
                DecoderResult::Malformed(..) => After::BadBytes,
                DecoderResult::InputEmpty if last => After::End,
                _ => After::More,
            };
        }
        Ok(true)
    }
}
