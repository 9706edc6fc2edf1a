//! A text file as decoded lines, whatever ends them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, GBK};

use super::error::InputError;
use super::{MAX_RECORD_BYTES, Result, record_too_long};

/// How much text beyond ASCII the detector is shown, since it is slow.
const SAMPLE_BYTES: usize = 64 << 10;

/// Reads a whole text file in any encoding that is detected, with `\n` for every line end.
pub fn read_text(path: &Path) -> Result<String> {
    let read = |(file, head): (_, Vec<_>)| Lines::new(&file, encoding_of(&file, &head, None)?, usize::MAX)?.collect();
    open_file(path).and_then(read).map_err(|error| error.named(path))
}

/// Opens a file that can be read more than once, and gives its first bytes.
pub(super) fn open_file(path: &Path) -> Result<(File, Vec<u8>)> {
    if !path.metadata()?.is_file() {
        return Err(msg!("tables-not-a-file").into());
    }
    let mut file = File::open(path)?;
    let mut head = Vec::new();
    (&file).take(8 << 10).read_to_end(&mut head)?;
    file.rewind()?;
    Ok((file, head))
}

/// The byte-order mark decides, then `label`, then the detector, whose guess is final.
pub(super) fn encoding_of(file: &File, head: &[u8], label: Option<&str>) -> Result<&'static Encoding> {
    let by_label = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| msg!("tables-unknown-encoding", label))
    };
    let named = label.map(by_label).transpose()?;
    if let Some(encoding) = Encoding::for_bom(head).map(|(marked, _)| marked).or(named) {
        return Ok(encoding);
    }
    if is_binary(head) {
        return Err(msg!("tables-binary").into());
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut blocks = BufReader::new(file);
    let mut fed = 0;
    while fed < SAMPLE_BYTES
        && let block @ [_, ..] = blocks.fill_buf()?
    {
        let length = block.len();
        fed += if detector.feed(block, false) { length } else { 0 };
        blocks.consume(length);
    }
    Ok(detector.guess(Some(b"cn"), Utf8Detection::Allow))
}

/// A decoder takes almost any bytes for text, so a picture or a PDF must be refused before it.
fn is_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0E..=0x19 | 0x1C..=0x1F)).count();
    head.starts_with(b"%PDF-") || (controls > 2 && controls * 50 > head.len())
}

/// The name that users know.
pub(super) fn encoding_name(encoding: &'static Encoding) -> &'static str {
    if encoding == GBK { "GBK/GB18030" } else { encoding.name() }
}

/// Each line, with `\n` if anything ended it. A byte that is not text is an error, never a replacement character.
pub(super) struct Lines {
    file: BufReader<File>,
    /// `None` at the end of the file.
    decoder: Option<Decoder>,
    after_return: bool,
    max_line_bytes: usize,
    /// The number of the last line read, from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(file: &File, encoding: &'static Encoding, max_line_bytes: usize) -> Result<Self> {
        let mut file = BufReader::new(file.try_clone()?);
        file.rewind()?;
        let decoder = Some(encoding.new_decoder_with_bom_removal());
        Ok(Self { file, decoder, after_return: false, max_line_bytes, number: 0 })
    }

    fn read(&mut self) -> Result<Option<String>> {
        let mut line = String::new();
        self.number += 1;
        while let Some(decoder) = &mut self.decoder {
            // The decoder stops wherever a line may end. In UTF-16 that can be at a zero byte.
            let bytes = self.file.fill_buf()?;
            let bytes = bytes.split_inclusive(|byte| b"\r\n\0".contains(byte)).next().unwrap_or_default();
            line.reserve(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(MAX_RECORD_BYTES));
            let (outcome, read) = decoder.decode_to_string_without_replacement(bytes, &mut line, bytes.is_empty());
            if let DecoderResult::Malformed(..) = outcome {
                let encoding = encoding_name(decoder.encoding());
                return Err(InputError::at(self.number, msg!("tables-undecodable", encoding)));
            } else if bytes.is_empty() {
                self.decoder = None;
            }
            self.file.consume(read);
            match line.pop() {
                _ if line.len() > self.max_line_bytes => return Err(record_too_long(self.number)),
                Some('\0') => return Err(InputError::at(self.number, msg!("tables-nul"))),
                Some('\n') if line.is_empty() && std::mem::take(&mut self.after_return) => {}
                Some(end @ ('\r' | '\n')) => {
                    self.after_return = end == '\r';
                    return Ok(Some(line + "\n"));
                }
                last => line.extend(last),
            }
        }
        // DOS marked the end of a file with Ctrl-Z, and `copy a+b` still does.
        Ok(Some(line.trim_end_matches('\u{1A}').to_owned()).filter(|line| !line.is_empty()))
    }
}

impl Iterator for Lines {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
