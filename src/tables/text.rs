//! A text file as decoded lines, whatever ends them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE};

use super::MAX_RECORD_BYTES;
use super::error::{InputError, Problem};
use crate::domain::text::is_han;

/// How much text beyond ASCII the detector is shown.
const SAMPLE_BYTES: usize = 64 << 10;

/// Reads a whole text file in any encoding that is detected, with `\n` for every line end.
pub fn read_text(path: &Path) -> Result<String, InputError> {
    let read = || {
        let (file, head) = open_file(path)?;
        Lines::new(&file, encoding_of(&file, &head, None)?, usize::MAX)?.all().collect::<Result<_, Problem>>()
    };
    read().map_err(|problem| problem.in_file(path))
}

/// Opens a file that can be read more than once, and gives its first bytes.
pub(super) fn open_file(path: &Path) -> Result<(File, Vec<u8>), Problem> {
    if !path.metadata()?.is_file() {
        return Err(msg!("tables-not-a-file").into());
    }
    let (mut file, mut head) = (File::open(path)?, Vec::new());
    (&file).take(8 << 10).read_to_end(&mut head)?;
    file.rewind()?;
    Ok((file, head))
}

/// The byte-order mark decides, then `label`, then the detector.
pub(super) fn encoding_of(file: &File, head: &[u8], label: Option<&str>) -> Result<&'static Encoding, Problem> {
    let named = label.map(|label| by_label(label).ok_or_else(|| msg!("tables-unknown-encoding", label))).transpose()?;
    if let Some(encoding) = Encoding::for_bom(head).map(|(marked, _)| marked).or(named).or_else(|| utf16(head)) {
        return Ok(encoding);
    }
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0E..=0x19 | 0x1C..=0x1F)).count();
    if head.starts_with(b"%PDF-") || (controls > 2 && controls * 50 > head.len()) {
        return Err(msg!("tables-binary").into());
    }
    let (sample, mut detector) = (sample_of(file)?, EncodingDetector::new(Iso2022JpDetection::Deny));
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    let guess = detector.guess(Some(b"cn"), Utf8Detection::Allow);
    if may_be_garbage(&sample, guess) { Err(refusal(file, &sample)) } else { Ok(guess) }
}

/// The first lines that are not ASCII, which may come after megabytes that are.
fn sample_of(file: &File) -> io::Result<Vec<u8>> {
    let (mut file, mut line, mut sample) = (BufReader::new(file), Vec::new(), Vec::new());
    while sample.len() < SAMPLE_BYTES && (&mut file).take(SAMPLE_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
        if !line.is_ascii() {
            sample.extend(&line);
        }
        line.clear();
    }
    Ok(sample)
}

/// The lines of a sample that are not ASCII, each as UTF-8 if it is that.
fn utf8_lines(sample: &[u8]) -> impl Iterator<Item = Option<&str>> {
    sample.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_ascii()).map(|line| str::from_utf8(line).ok())
}

/// The detector always guesses something that decodes, even for a damaged file. These guesses need `--encoding`.
fn may_be_garbage(sample: &[u8], guess: &'static Encoding) -> bool {
    if guess == UTF_8 {
        // A few everyday characters in GBK are also UTF-8 for Greek and Cyrillic letters: 小谢 is Сл.
        return !sample.is_empty() && sample.iter().all(|byte| matches!(byte, 0..=0x7F | 0xA1..=0xBF | 0xC9..=0xDF));
    }
    // Big5 decodes as GBK to private-use characters, and Chinese in UTF-8 to other Chinese.
    let private = guess.decode(sample).0.matches(|c| matches!(c, '\u{E000}'..='\u{F8FF}')).count();
    let is_chinese = |line: &str| line.matches(is_han).count() > 1;
    // An accented letter in Windows-1252 is a lone byte, which GBK joins with the next letter: Crème is Cr鑝e.
    let has_pairs = sample.windows(2).any(|pair| pair.iter().all(|byte| !byte.is_ascii()));
    guess != GBK || !has_pairs || private * 50 > sample.len() || utf8_lines(sample).flatten().any(is_chinese)
}

/// Names the first line that does not decode like the others, if there is one.
fn refusal(file: &File, sample: &[u8]) -> Problem {
    let is_mostly_utf8 = utf8_lines(sample).flatten().count() * 2 >= utf8_lines(sample).count();
    let failure = |encoding| Lines::new(file, encoding, MAX_RECORD_BYTES).ok()?.all().find_map(Result::err);
    let encodings = if is_mostly_utf8 { [UTF_8, GBK] } else { [GBK, UTF_8] };
    encodings.into_iter().find_map(failure).unwrap_or_else(|| msg!("tables-unsure-encoding").into())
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
    let zeros = memchr::memchr_iter(0, head).count();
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

/// Decodes strictly: a byte that is not text is an error with its line, never a replacement character.
pub(super) struct Lines {
    file: BufReader<File>,
    decoder: Decoder,
    /// How the last block's decoding ended. `None` at the end of the file.
    outcome: Option<DecoderResult>,
    block: String,
    /// How much of `block` has been handed out.
    taken: usize,
    after_return: bool,
    max_line_bytes: usize,
    /// That of the last line read, from 1.
    pub number: u64,
}

impl Lines {
    pub fn new(file: &File, encoding: &'static Encoding, max_line_bytes: usize) -> Result<Self, Problem> {
        let mut file = BufReader::new(file.try_clone()?);
        file.rewind()?;
        let (decoder, block) = (encoding.new_decoder_with_bom_removal(), String::with_capacity(SAMPLE_BYTES));
        let outcome = Some(DecoderResult::InputEmpty);
        Ok(Self { file, decoder, outcome, block, taken: 0, after_return: false, max_line_bytes, number: 0 })
    }

    fn all(mut self) -> impl Iterator<Item = Result<String, Problem>> {
        std::iter::from_fn(move || self.next_line().transpose())
    }

    /// The next line, with `\n` if anything ended it.
    pub fn next_line(&mut self) -> Result<Option<String>, Problem> {
        let mut line = String::new();
        self.number += 1;
        while self.taken < self.block.len() || self.decode_block()? {
            let rest = &self.block[self.taken..];
            let Some(first) = rest.bytes().next() else { continue };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.taken += 1;
                continue;
            }
            let stop = memchr::memchr3(b'\n', b'\r', 0, rest.as_bytes()).unwrap_or(rest.len());
            line.push_str(&rest[..stop]);
            self.taken += stop + 1;
            match rest.as_bytes().get(stop) {
                _ if line.len() > self.max_line_bytes => return Err(record_too_long(self.number)),
                Some(0) => return Err(Problem::at(self.number, msg!("tables-nul"))),
                Some(&ending) => {
                    self.after_return = ending == b'\r';
                    return Ok(Some(line + "\n"));
                }
                None => {}
            }
        }
        // DOS marked the end of a file with Ctrl-Z, and `copy a+b` still does.
        Ok(Some(line.trim_end_matches('\u{1A}').to_owned()).filter(|line| !line.is_empty()))
    }

    /// False at the end of the file.
    fn decode_block(&mut self) -> Result<bool, Problem> {
        if let Some(DecoderResult::Malformed(..)) = self.outcome {
            let encoding = encoding_name(self.decoder.encoding());
            return Err(Problem::at(self.number, msg!("tables-undecodable", encoding)));
        } else if self.outcome.is_none() {
            return Ok(false);
        }
        self.block.clear();
        let bytes = self.file.fill_buf()?;
        let is_last = bytes.is_empty();
        let (outcome, read) = self.decoder.decode_to_string_without_replacement(bytes, &mut self.block, is_last);
        self.file.consume(read);
        self.outcome = Some(outcome).filter(|outcome| !(is_last && *outcome == DecoderResult::InputEmpty));
        self.taken = 0;
        Ok(true)
    }
}

pub(super) fn record_too_long(line: u64) -> Problem {
    Problem::at(line, msg!("tables-record-too-long", megabytes = MAX_RECORD_BYTES >> 20))
}
