//! A text file as decoded lines, whatever ends them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE};

use super::error::InputError;
use super::{MAX_RECORD_BYTES, Result, record_too_long};
use crate::domain::text::is_han;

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
    let (mut file, mut head) = (File::open(path)?, Vec::new());
    (&file).take(8 << 10).read_to_end(&mut head)?;
    file.rewind()?;
    Ok((file, head))
}

/// The byte-order mark decides, then `label`, then the detector.
pub(super) fn encoding_of(file: &File, head: &[u8], label: Option<&str>) -> Result<&'static Encoding> {
    let named = label.map(|label| by_label(label).ok_or_else(|| msg!("tables-unknown-encoding", label))).transpose()?;
    if let Some(encoding) = Encoding::for_bom(head).map(|(marked, _)| marked).or(named).or_else(|| utf16(head)) {
        return Ok(encoding);
    }
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0E..=0x19 | 0x1C..=0x1F)).count();
    if head.starts_with(b"%PDF-") || (controls > 2 && controls * 50 > head.len()) {
        return Err(msg!("tables-binary").into());
    }
    let (mut detector, mut blocks, mut fed) =
        (EncodingDetector::new(Iso2022JpDetection::Deny), BufReader::new(file), 0);
    while fed < SAMPLE_BYTES
        && let block @ [_, ..] = blocks.fill_buf()?
    {
        let length = block.len();
        fed += if detector.feed(block, false) { length } else { 0 };
        blocks.consume(length);
    }
    let guess = detector.guess(Some(b"cn"), Utf8Detection::Allow);
    if guess == UTF_8 {
        return Ok(guess);
    }
    let damage = |encoding| Lines::new(file, encoding, usize::MAX).ok()?.find_map(Result::err);
    // Any bytes decode in a single-byte encoding. Big5 decodes as GBK, but to many characters that have no meaning.
    let unassigned = guess.decode(head).0.matches(|c| matches!(c, '\u{E000}'..='\u{F8FF}')).count();
    let is_doubtful = guess.is_single_byte() || unassigned * 50 > head.iter().filter(|byte| !byte.is_ascii()).count();
    if !is_doubtful && damage(guess).is_none() {
        return Ok(guess);
    }
    // The damaged line is the later one: the other reading fails at once.
    let errors = [GBK, UTF_8].into_iter().filter_map(damage);
    errors.max_by_key(|error| (error.line, error.cause.id() == Some("tables-nul"))).map_or(Ok(guess), Err)
}

/// The name that users know.
pub(super) fn encoding_name(encoding: &'static Encoding) -> &'static str {
    if encoding == GBK { "GBK/GB18030" } else { encoding.name() }
}

/// `encoding_rs` knows the labels of the web. Version 0.1 also took these, which Windows and Python use.
fn by_label(label: &str) -> Option<&'static Encoding> {
    let squeezed = label.to_lowercase().replace(['-', '_', ' '], "");
    let standard = match squeezed.as_str() {
        "utf8sig" | "utf8bom" | "cp65001" => "utf-8",
        "utf16" | "utf16le" => "utf-16le",
        "utf16be" => "utf-16be",
        "cp936" | "ms936" | "windows936" | "euccn" => "gbk",
        "cp950" | "ms950" | "windows950" => "big5",
        "cp932" | "shiftjis" => "shift_jis",
        "cp949" => "euc-kr",
        _ => label,
    };
    [standard, &squeezed].into_iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}

/// UTF-16 without a mark has zero bytes, and reads as ordinary characters. Line ends show its byte order best.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = head.split(|&byte| byte == 0).count() - 1;
    let is_utf8 = std::str::from_utf8(head).map_or_else(|error| error.error_len().is_none(), |_| true);
    let score = |encoding: &'static Encoding| {
        let text: Vec<_> = encoding.decode_without_bom_handling(head).0.chars().collect();
        let usual = |c: char| is_han(c) || matches!(c, '\t'..='\u{FF}' | '‐'..='‧' | '\u{3000}'..='ヿ' | '！'..='～');
        let is_text = text.iter().filter(|&&c| usual(c)).count() * 10 >= text.len() * 9;
        let ascii = text.iter().map(|c| if matches!(c, '\n' | '\r') { 16 } else { usize::from(c.is_ascii()) });
        Some((ascii.sum::<usize>(), encoding)).filter(|&(score, _)| is_text && score > 0)
    };
    let best = || [UTF_16BE, UTF_16LE].into_iter().filter_map(score).max_by_key(|&(score, _)| score);
    (zeros > 0 && (!is_utf8 || zeros * 4 >= head.len())).then(best)?.map(|(_, encoding)| encoding)
}

/// Each line, with `\n` if anything ended it. A byte that is not text is an error, never a replacement character.
pub(super) struct Lines {
    file: BufReader<File>,
    /// `None` at the end of the file.
    decoder: Option<Decoder>,
    after_return: bool,
    max_line_bytes: usize,
    /// That of the last line read, from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(file: &File, encoding: &'static Encoding, max_line_bytes: usize) -> Result<Self> {
        let (mut file, decoder) = (BufReader::new(file.try_clone()?), Some(encoding.new_decoder_with_bom_removal()));
        file.rewind()?;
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
