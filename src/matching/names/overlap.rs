//! What two pieces of folded text have in common.

use crate::domain::text::{is_han, sound};

/// Whether `part` is in `text` without cutting a number in two.
pub fn holds(text: &str, part: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    !part.is_empty()
        && text.contains(part)
        && text.match_indices(part).any(|(at, _)| {
            let before = text.get(..at).unwrap_or_default();
            let after = text.get(at + part.len()..).unwrap_or_default();
            !(part.starts_with(digit) && before.ends_with(digit) || part.ends_with(digit) && after.starts_with(digit))
        })
}

/// The share of `wanted` that occurs in `texts`, in pieces of two characters or more.
pub fn share_found(wanted: &str, texts: &[&str]) -> f64 {
    let mut rest = wanted;
    let mut found = 0;
    while let Some(first) = rest.chars().next() {
        let prefixes = rest.char_indices().skip(1).filter_map(|(at, c)| rest.get(..at + c.len_utf8()));
        let piece = prefixes.take_while(|piece| texts.iter().any(|text| text.contains(piece))).last();
        let piece = piece.filter(|piece| texts.iter().any(|text| holds(text, piece)));
        found += piece.map_or(0, |piece| piece.chars().count());
        rest = rest.get(piece.map_or(first.len_utf8(), str::len)..).unwrap_or_default();
    }
    found as f64 / wanted.chars().count().max(1) as f64
}

pub fn common_prefix<'a>(one: &'a str, other: &str) -> &'a str {
    let length = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    one.get(..length).unwrap_or_default()
}

/// The first of the longest pieces that both hold.
pub fn longest_common<'a>(one: &'a str, other: &str) -> &'a str {
    let tails = |text: &'a str| text.char_indices().rev().filter_map(move |(at, _)| text.get(at..));
    let pieces = tails(one)
        .flat_map(|mine| other.char_indices().filter_map(move |(at, _)| Some(common_prefix(mine, other.get(at..)?))));
    pieces.max_by_key(|piece| piece.chars().count()).unwrap_or_default()
}

/// Whether both hold the same two neighbouring characters.
pub fn shares_pair(one: &str, other: &str) -> bool {
    longest_common(one, other).chars().count() > 1
}

/// Whether `longer` has all the characters of `shorter`, in their order.
pub fn is_subsequence(shorter: &str, longer: &str) -> bool {
    let mut rest = longer.chars();
    shorter.chars().all(|c| rest.any(|other| other == c))
}

/// What `longer` has beside its subsequence `shorter`.
pub fn surplus(longer: &str, shorter: &str) -> String {
    if longer.contains(shorter) {
        return longer.replacen(shorter, "", 1);
    }
    let mut wanted = shorter.chars().peekable();
    longer.chars().filter(|c| wanted.next_if_eq(c).is_none()).collect()
}

/// Whether the two differ in one character only, and that one sounds the same.
pub fn is_homophone(one: &str, other: &str) -> bool {
    let mut differences = one.chars().zip(other.chars()).filter(|(a, b)| a != b);
    one.len() == other.len()
        && differences.next().is_some_and(|(a, b)| sound_alike(a, b))
        && differences.next().is_none()
}

/// Southern speech, and the keyboards made for it, do not tell zh from z or -ng from -n.
fn sound_alike(one: char, other: char) -> bool {
    let blurred = |c: char| {
        let syllable = sound(c).filter(|_| is_han(c))?;
        let syllable = syllable.strip_suffix('g').unwrap_or(syllable);
        let (initial, rest) = syllable.split_at_checked(1)?;
        Some((initial, rest.trim_start_matches('h')))
    };
    blurred(one).is_some_and(|sound| Some(sound) == blurred(other))
}
