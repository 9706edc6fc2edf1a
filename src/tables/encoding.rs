//! Which encoding a text file is in.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};
use memchr::{memchr_iter, memrchr2};

use super::MAX_RECORD_BYTES;
use super::error::{Fault, Problem};

/// How much of a file's start tells text from binary data.
const HEAD_BYTES: u64 = 8 << 10;
const BLOCK_BYTES: u64 = 64 << 10;
/// How much text that is not UTF-8 is weighed to tell GBK from other encodings.
const SAMPLE_BYTES: usize = 32 << 10;
/// Letter frequencies say little about fewer different characters than this.
const DETECTABLE_CHARACTERS: usize = 100;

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
    let zeros = memchr_iter(0, head).count();
    let is_utf8 = std::str::from_utf8(head).map_or_else(|error| error.error_len().is_none(), |_| true);
    // Almost any bytes decode as UTF-16, so a stray zero in other text must not be enough.
    if zeros == 0 || (is_utf8 && zeros * 4 < head.len()) {
        return None;
    }
    let ascii_in = |encoding: &'static Encoding| {
        let (text, _) = encoding.decode_without_bom_handling(head);
        let is_usual = |c: &char| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FF}' | '\u{2010}'..='\u{2027}' | '\u{3000}'..='\u{9FFF}' | '！'..='～');
        if text.chars().filter(is_usual).count() * 10 < text.chars().count() * 9 {
            return 0;
        }
        // 一 is U+4E00, which is `N` in the other byte order: line ends are better evidence than letters.
        text.chars().map(|c| if c == '\n' || c == '\r' { 16 } else { usize::from(c.is_ascii()) }).sum()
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
    /// Whether any of those also makes sense as UTF-8.
    reads_as_utf8: bool,
    not_utf8: Tally,
    sample: Vec<u8>,
}

impl Survey {
    fn of(file: &mut File) -> Result<Self, Fault> {
        let (mut survey, mut block, mut number, mut after_return) = (Self::default(), Vec::new(), 1, false);
        loop {
            let at_end = file.take(BLOCK_BYTES).read_to_end(&mut block)? == 0;
            // An unfinished line waits for the next block, unless it is endless, as in minified JSON.
            let whole = match memrchr2(b'\n', b'\r', &block) {
                _ if at_end => block.len(),
                Some(last) => last + 1,
                None if block.len() < MAX_RECORD_BYTES => 0,
                // In UTF-8, a byte that does not continue a character starts one.
                None => block.iter().rposition(|byte| byte & 0xC0 != 0x80).filter(|&at| at > 0).unwrap_or(block.len()),
            };
            for line in block[..whole].split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
                survey.weigh(line, number);
                let completes_crlf = std::mem::replace(&mut after_return, line.ends_with(b"\r")) && line == b"\n";
                number += u64::from(after_return || (line.ends_with(b"\n") && !completes_crlf));
            }
            block.drain(..whole);
            if at_end {
                return Ok(survey);
            }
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
            self.reads_as_utf8 |= !jumble;
        }
    }

    fn verdict(&self) -> Result<&'static Encoding, Fault> {
        if self.not_utf8.count == 0 {
            let only_jumble = self.utf8.count == 0 && self.maybe_utf8.count > 0 && !self.reads_as_utf8;
            return Ok(if only_jumble { GB18030 } else { UTF_8 });
        }
        if self.utf8.count >= self.not_utf8.count {
            return Err(Problem::Undecodable("UTF-8").at(self.not_utf8.first));
        }
        // Very rarely, a short GBK line is Chinese in UTF-8 too.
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
        let mut bytes = self.sample.iter().copied();
        let characters: HashSet<_> =
            std::iter::from_fn(|| Some((bytes.find(|byte| !byte.is_ascii())?, bytes.next()))).collect();
        // The punctuation and the simplified characters of GB2312.
        let everyday =
            characters.iter().filter(|pair| matches!(pair, (0xA1 | 0xA3 | 0xB0..=0xF7, Some(0xA1..)))).count();
        if characters.len() < DETECTABLE_CHARACTERS && everyday * 10 >= characters.len() * 9 {
            return GBK;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.sample, false);
        detector.guess(None, Utf8Detection::Deny)
    }
}
