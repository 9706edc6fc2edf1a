//! The numbers in a text, in digits or Chinese numerals.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::text::{pattern, simplify};

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"[0-9０-９]+(?:,[0-9]{3}(?-u:\b))*(?:[.．][0-9０-９]+)?[百千万萬]?";
    pattern(&format!("{digits}|[零〇一二两兩三四五六七八九十百千万萬]+(?:[点點][零一二三四五六七八九]+)?|半"))
});
/// Words that start with a numeral and count nothing.
const IDIOMS: &str = "一般 一起 一定 一直 一样 一点 一下 一些 一共 一致 一流 一如 十分 十足 千万 万一 万达 万象 百搭 百货 \
    三文 五花 四川 八宝";

/// Each number with where it stands. An estimate such as 七八十 gives both of its ends.
pub fn numbers_in(text: &str) -> Vec<(Range<usize>, f64)> {
    let is_idiom = |rest: &str| !rest.starts_with("十分钟") && IDIOMS.split(' ').any(|word| rest.starts_with(word));
    let found =
        NUMBER.find_iter(text).filter(|found| found.as_str().contains('点') || !is_idiom(&text[found.start()..]));
    let found = found.filter(|found| !is_part(&text[..found.start()], found.as_str(), &text[found.end()..]));
    found.flat_map(|found| values(found.as_str()).into_iter().map(move |value| (found.range(), value))).collect()
}

/// Whether `number` is only a part of an amount: 几十 is not 10, and 一个半 is neither 1 nor 0.5.
fn is_part(before: &str, number: &str, after: &str) -> bool {
    let is_added_half = number == "半" && before.ends_with(['个', '個', '点', '點']);
    let has_added_half = ["个半", "個半", "点半", "點半"].into_iter().any(|half| after.starts_with(half));
    before.ends_with(['几', '幾']) || is_added_half || has_added_half
}

fn values(written: &str) -> Vec<f64> {
    let written: String = simplify(written).nfkc().filter(|&letter| letter != ',').collect();
    if written == "半" {
        return vec![0.5];
    }
    if written.starts_with(|letter: char| letter.is_ascii_digit()) {
        let scale = written.chars().last().and_then(unit).unwrap_or(1.0);
        let number = written.trim_end_matches(|letter| unit(letter).is_some()).parse::<f64>();
        return number.map(|number| number * scale).into_iter().collect();
    }
    let (whole, decimals) = written.split_once('点').unwrap_or((&written, ""));
    let fraction = decimals.chars().rev().filter_map(digit).fold(0.0, |rest, digit| (digit + rest) / 10.0);
    let letters: Vec<char> = whole.chars().collect();
    let is_estimate = |pair: &[char]| pair.iter().all(|&letter| digit(letter) > Some(0.0));
    let without = |at: usize| integer(&[&letters[..at], &letters[at + 1..]].concat()) + fraction;
    match letters.windows(2).position(is_estimate) {
        Some(at) => vec![without(at + 1), without(at)],
        None => vec![integer(&letters) + fraction],
    }
}

/// A last digit counts in the unit below the one before it: 一百二 is 120, and 一百零二 is 102.
fn integer(letters: &[char]) -> f64 {
    let mut total = 0.0;
    let mut waiting = None;
    let mut last_unit = 10.0;
    for &letter in letters {
        match (letter, unit(letter)) {
            ('零' | '〇', _) => last_unit = 10.0,
            ('万', Some(unit)) => {
                total = f64::max(total + waiting.take().unwrap_or(0.0), 1.0) * unit;
                last_unit = unit;
            }
            (_, Some(unit)) => {
                total += waiting.take().unwrap_or(1.0) * unit;
                last_unit = unit;
            }
            (_, None) => waiting = digit(letter),
        }
    }
    total + waiting.unwrap_or(0.0) * last_unit / 10.0
}

fn digit(letter: char) -> Option<f64> {
    let letter = if letter == '两' { '二' } else { letter };
    "零一二三四五六七八九".chars().position(|known| known == letter).map(|value| value as f64)
}

fn unit(letter: char) -> Option<f64> {
    let mut units = "十百千万".chars().zip([10.0, 100.0, 1000.0, 10_000.0]);
    units.find_map(|(known, value)| (known == letter).then_some(value))
}
