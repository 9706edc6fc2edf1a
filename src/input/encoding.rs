//! Which encoding a text file is in.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

use super::MAX_RECORD_BYTES;
use super::error::{Fault, Problem};

/// How much of a file's start tells text from binary data.
const HEAD_BYTES: u64 = 8 << 10;
/// How much text that is not UTF-8 is weighed to tell GBK from other encodings.
const SAMPLE_BYTES: usize = 32 << 10;

/// The byte-order mark decides, then `label`, then the content. Leaves `file` at its start.
pub fn detect(file: &mut File, label: Option<&str>) -> Result<&'static Encoding, Fault> {
    let named = label.map(by_label).transpose()?;
    let head = head(file)?;
    if head.starts_with(b"\xFF\xFE\0\0") || head.starts_with(b"\0\0\xFE\xFF") {
        return Err(Problem::OtherFormat("UTF-32 text").into());
    }
    if let Some(encoding) = Encoding::for_bom(&head).map(|(marked, _)| marked).or(named).or_else(|| utf16(&head)) {
        return Ok(encoding);
    }
    if is_binary(&head) {
        return Err(Problem::Binary.into());
    }
    let survey = Survey::of(file)?;
    file.rewind()?;
    survey.verdict()
}

/// The first bytes of a file. Leaves `file` at its start.
pub fn head(file: &mut File) -> Result<Vec<u8>, Fault> {
    let mut head = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    file.rewind()?;
    Ok(head)
}

/// The name that users know. GB18030 is the superset that every GBK file is read with.
pub fn name(encoding: &'static Encoding) -> &'static str {
    if encoding == GB18030 || encoding == GBK { "GBK/GB18030" } else { encoding.name() }
}

/// Takes the labels of the web, and those that Windows and Python use.
fn by_label(label: &str) -> Result<&'static Encoding, Problem> {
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
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(standard).or_else(|| known(&squeezed)).ok_or_else(|| Problem::UnknownEncoding(label.to_owned()))
}

/// UTF-16 without a mark shows in its line ends and other ASCII, each of which has a zero byte on one side.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    if !head.contains(&0) {
        return None;
    }
    let ascii_in = |encoding: &'static Encoding| {
        let (text, _) = encoding.decode_without_bom_handling(head);
        // The head may end inside a character.
        let text = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
        if text.contains(|c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace())) {
            return 0;
        }
        // 一 is U+4E00, which is `N` in the other byte order: line ends are better evidence than letters.
        let weight = |c: char| if c == '\n' || c == '\r' { 16 } else { usize::from(c.is_ascii()) };
        let evidence: usize = text.chars().map(weight).sum();
        // A stray zero in a UTF-8 file also makes one ASCII character.
        if evidence * 16 >= head.len() && std::str::from_utf8(head).map_or(true, |_| evidence > 1) {
            evidence
        } else {
            0
        }
    };
    let (little, big) = (ascii_in(UTF_16LE), ascii_in(UTF_16BE));
    (little.max(big) > 0).then_some(if little >= big { UTF_16LE } else { UTF_16BE })
}

/// One stray control character is left to the decoder, which knows its line.
fn is_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0E..=0x19 | 0x1C..=0x1F)).count();
    head.starts_with(b"%PDF-") || (controls > 2 && controls * 50 > head.len())
}

/// Lines of one kind.
#[derive(Default)]
struct Tally {
    count: u64,
    first: u64,
}

impl Tally {
    fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first = line;
        }
        self.count += 1;
    }
}

/// What a pass over the whole file found. Megabytes of ASCII say nothing about the lines after them.
#[derive(Default)]
struct Survey {
    /// Lines that are UTF-8 beyond reasonable doubt.
    utf8: Tally,
    /// Lines that are valid UTF-8, but might be so by chance.
    maybe_utf8: Tally,
    /// Whether all of those make nonsense as UTF-8 and sense as GBK.
    doubt_is_latin: bool,
    not_utf8: Tally,
    sample: Vec<u8>,
}

impl Survey {
    fn of(file: &mut File) -> Result<Self, Fault> {
        let mut reader = BufReader::with_capacity(64 << 10, file);
        let (mut survey, mut line, mut number, mut after_return) = (Self::default(), Vec::new(), 1, false);
        loop {
            let block = reader.fill_buf()?;
            if block.is_empty() {
                survey.weigh(&line, number);
                return Ok(survey);
            }
            for piece in block.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
                if std::mem::replace(&mut after_return, piece.ends_with(b"\r")) && piece == b"\n" {
                    continue;
                }
                line.extend_from_slice(piece);
                if line.len() > MAX_RECORD_BYTES && piece.len() < line.len() && !piece.ends_with(b"\n") {
                    // One endless line, as in minified JSON, is weighed in parts that end on a whole character.
                    let whole = line.iter().rposition(u8::is_ascii).map_or(line.len(), |last| last + 1);
                    let whole = std::str::from_utf8(&line)
                        .err()
                        .filter(|e| e.error_len().is_none())
                        .map_or(whole, |e| e.valid_up_to());
                    survey.weigh(&line[..whole], number);
                    line.drain(..whole);
                }
                if after_return || piece.ends_with(b"\n") {
                    survey.weigh(&line, number);
                    line.clear();
                    number += 1;
                }
            }
            let consumed = block.len();
            reader.consume(consumed);
        }
    }

    fn weigh(&mut self, line: &[u8], number: u64) {
        if line.is_ascii() {
            return;
        }
        let Ok(text) = std::str::from_utf8(line) else {
            self.not_utf8.add(number);
            self.sample.extend(line.iter().take(SAMPLE_BYTES.saturating_sub(self.sample.len())));
            return;
        };
        if text.chars().filter(|c| ('\u{3000}'..='\u{9FFF}').contains(c)).nth(1).is_some() {
            self.utf8.add(number);
        } else {
            self.maybe_utf8.add(number);
            // A few common characters in GBK are also UTF-8, for a jumble of Greek, Cyrillic and phonetic signs.
            let jumble = text.chars().all(|c| c.is_ascii() || ('\u{250}'..'\u{800}').contains(&c))
                && line.iter().all(|byte| !(0x80..=0xA0).contains(byte));
            self.doubt_is_latin |= !jumble;
        }
    }

    fn verdict(&self) -> Result<&'static Encoding, Fault> {
        if self.not_utf8.count == 0 {
            let only_jumble = self.utf8.count == 0 && self.maybe_utf8.count > 0 && !self.doubt_is_latin;
            return Ok(if only_jumble { GB18030 } else { UTF_8 });
        }
        if self.utf8.count >= self.not_utf8.count {
            return Err(Problem::Undecodable("UTF-8").at(self.not_utf8.first));
        }
        // About one short GBK line in 100,000 is Chinese in UTF-8 too.
        if self.utf8.count * 10_000 > self.not_utf8.count {
            return Err(Problem::MixedEncodings { this: "UTF-8", others: "not" }.at(self.utf8.first));
        }
        match self.likeliest() {
            guess if guess == GBK => Ok(GB18030),
            guess => Err(Problem::ForeignEncoding(guess.name().to_lowercase()).at(self.not_utf8.first)),
        }
    }

    /// Nearly any bytes are valid GBK, Big5 and Latin-1 among them, so being valid is not enough.
    fn likeliest(&self) -> &'static Encoding {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.sample, false);
        detector.guess(Some(b"cn"), Utf8Detection::Deny)
    }
}
