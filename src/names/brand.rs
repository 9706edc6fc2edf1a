//! How alike two brands are, from 0 to 1.

use super::name::DOTS;
use super::vocabulary::{ends_in_food, is_common, is_descriptor, is_distinctive, is_house, is_place_like, own_part};
use crate::domain::text::{fold, is_han, sound};

/// The same but for a word such as 店 or 餐厅.
pub const EQUAL: f64 = 0.92;
/// Two ways of writing one chain.
pub const SAME: f64 = 0.85;
/// Enough for a match when no other place comes near.
pub const CLOSE: f64 = 0.8;
/// Enough when the branch agrees.
pub const LIKELY: f64 = 0.75;
/// Enough when the branch has the very same name.
pub const POSSIBLE: f64 = 0.6;
/// Enough when the door or the phone is the same.
pub const FAINT: f64 = 0.45;

/// A brand and its taglines, folded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Brand {
    pub whole: String,
    /// The parts between dots. The first is the brand proper.
    pub segments: Vec<String>,
}

impl Brand {
    pub fn new(text: &str) -> Self {
        let segments: Vec<_> = text.split(DOTS).map(fold).filter(|segment| !segment.is_empty()).collect();
        Self { whole: segments.concat(), segments }
    }

    pub fn first(&self) -> &str {
        self.segments.first().map_or("", String::as_str)
    }

    /// How well `other`, a place's brand, answers this one, a keyword's.
    pub fn likeness(&self, other: &Self) -> f64 {
        let whole = compare(&self.whole, &other.whole);
        let (mine, theirs) = (self.segments.get(1..).unwrap_or_default(), other.segments.get(1..).unwrap_or_default());
        // What looks like a road or a mall is no tagline, and has to be found.
        if whole >= 0.9 || (mine.is_empty() && theirs.is_empty()) || mine.iter().any(|tagline| is_place_like(tagline)) {
            return whole;
        }
        let taglines_agree = mine.iter().any(|mine| theirs.iter().any(|theirs| shares_pair(mine, theirs)));
        let ceiling = match (mine.is_empty() || theirs.is_empty(), is_distinctive(self.first())) {
            (_, false) => 0.7,
            (true, true) => 0.86,
            (false, true) if taglines_agree => SAME,
            (false, true) => 0.78,
        };
        let firsts = compare(self.first(), other.first()) * ceiling;
        // An owner's or a group's name may stand before the brand.
        let is_among = |first: &str, rest: &[String]| rest.iter().any(|part| part == first) && is_distinctive(first);
        let inner = if is_among(self.first(), theirs) || is_among(other.first(), mine) { 0.76 } else { 0.0 };
        whole.max(firsts).max(inner)
    }
}

/// The Chinese and the Latin part of a folded name. Digits go with the letters that they touch.
pub fn scripts(name: &str) -> (String, String) {
    let (mut han, mut latin) = (String::new(), String::new());
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let (run, after) = rest.split_at(rest.find(|c: char| c.is_ascii() != first.is_ascii()).unwrap_or(rest.len()));
        let is_word = run.bytes().filter(u8::is_ascii_alphabetic).count() > 1;
        if is_word { &mut latin } else { &mut han }.push_str(run);
        rest = after;
    }
    (han, latin)
}

fn compare(wanted: &str, offered: &str) -> f64 {
    if wanted.is_empty() || offered.is_empty() {
        return 0.0;
    }
    if wanted == offered {
        return 1.0;
    }
    let has_letters = |name: &str| name.bytes().any(|byte| byte.is_ascii_alphabetic());
    let likeness = if has_letters(wanted) || has_letters(offered) {
        compare_scripts(wanted, offered)
    } else {
        compare_words(wanted, offered)
    };
    let (mine, theirs) = (numbers(wanted), numbers(offered));
    if mine.is_empty() || theirs.is_empty() || mine == theirs { likeness } else { likeness.min(0.3) }
}

/// A brand may be written in Chinese, in Latin letters, or in both.
fn compare_scripts(wanted: &str, offered: &str) -> f64 {
    let ((my_han, my_latin), (their_han, their_latin)) = (scripts(wanted), scripts(offered));
    let names_nothing = |part: &str| part.is_empty() || is_common(part);
    let (han, latin) = (compare_words(&my_han, &their_han), compare_words(&my_latin, &their_latin));
    if my_latin.is_empty() && their_latin.is_empty() {
        return han;
    }
    let by_han = match () {
        () if names_nothing(&my_han) || names_nothing(&their_han) => han.min(if latin >= LIKELY { 0.9 } else { 0.3 }),
        () if names_nothing(&my_latin) || latin >= POSSIBLE => han.min(0.95),
        // Letters after a Chinese name may be a mall's as well as the brand's.
        () if their_latin.is_empty() && wanted.ends_with(&my_latin) => han.min(0.78),
        () if their_latin.is_empty() => han.min(0.9),
        () => han.min(0.76),
    };
    let by_latin = match () {
        () if names_nothing(&my_latin) || names_nothing(&their_latin) => 0.0,
        () if my_han.is_empty() || is_descriptor(&my_han) || han >= POSSIBLE => latin.min(0.95),
        () if names_nothing(&their_han) && !is_place_like(&my_han) => latin.min(0.78),
        () => latin.min(0.55),
    };
    let by_pinyin = if my_han.is_empty() && spells(&my_latin, &their_han) { SAME } else { 0.0 };
    by_han.max(by_latin).max(by_pinyin)
}

/// Whether `latin` is the pinyin of the name proper in `han`.
fn spells(latin: &str, han: &str) -> bool {
    let mut rest = latin;
    for (spelled, (at, c)) in han.char_indices().enumerate() {
        match sound(c).and_then(|syllable| rest.strip_prefix(syllable)) {
            Some(after) => rest = after,
            None => {
                return spelled > 1 && (rest.is_empty() || is_common(rest)) && han.get(at..).is_some_and(is_descriptor);
            }
        }
    }
    han.chars().count() > 1 && (rest.is_empty() || is_common(rest))
}

fn compare_words(wanted: &str, offered: &str) -> f64 {
    if wanted.is_empty() || offered.is_empty() {
        return 0.0;
    }
    if wanted == offered {
        return 1.0;
    }
    if !wanted.chars().any(|c| offered.contains(c)) {
        return 0.0;
    }
    if is_homophone(wanted, offered) {
        return if own_part(offered).chars().count() > 2 { 0.82 } else { 0.76 };
    }
    by_beginning(wanted, offered).max(by_content(wanted, offered))
}

/// Names put what is their own first, and what they serve after it.
fn by_beginning(wanted: &str, offered: &str) -> f64 {
    let mut shared: usize =
        wanted.chars().zip(offered.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    let mut best = 0.0_f64;
    // The shared part may end inside a word, as in 饭店 and 饭馆, so it is also tried one character shorter.
    for _ in 0..2 {
        let (Some((stem, mine)), Some(theirs)) = (wanted.split_at_checked(shared), offered.get(shared..)) else {
            break;
        };
        if stem.chars().count() < 2 {
            break;
        }
        best = best.max(by_endings(stem, mine, theirs));
        shared -= stem.chars().next_back().map_or(0, char::len_utf8);
    }
    best
}

fn by_endings(stem: &str, mine: &str, theirs: &str) -> f64 {
    let is_bare = |tail: &str| matches!(tail, "" | "店" | "馆");
    if is_bare(mine) && is_bare(theirs) {
        return 0.95;
    }
    let (shorter, longer) = if mine.len() <= theirs.len() { (mine, theirs) } else { (theirs, mine) };
    let is_long = stem.chars().count() > if stem.is_ascii() { 5 } else { 2 };
    let both_describe = || is_descriptor(mine) && is_descriptor(theirs);
    let likeness = match () {
        () if is_house(mine) && is_house(theirs) => EQUAL,
        () if shorter.is_empty() && is_descriptor(longer) => 0.88,
        // The place may be a line of the chain. What the keyword has to spare is likelier a branch.
        () if mine.is_empty() && is_long => 0.76,
        () if mine.is_empty() => {
            if theirs.chars().count() < 4 {
                0.55
            } else {
                0.4
            }
        }
        () if theirs.is_empty() => {
            if ends_in_food(mine) {
                0.7
            } else {
                0.55
            }
        }
        () if is_subsequence(shorter, longer) && !is_bare(shorter) => {
            if is_common(&without(longer, shorter)) {
                SAME
            } else {
                0.7
            }
        }
        () if both_describe() && (is_house(mine) || is_house(theirs) || shares_pair(mine, theirs)) => 0.76,
        () if both_describe() => 0.62,
        () if is_long && (is_descriptor(mine) || is_descriptor(theirs)) => 0.5,
        () => 0.3,
    };
    match () {
        () if is_distinctive(stem) => likeness,
        () if likeness >= SAME => 0.7,
        () if is_common(stem) => likeness.min(0.4),
        () => likeness.min(0.5),
    }
}

/// One name within the other, or much the same characters in another order.
fn by_content(wanted: &str, offered: &str) -> f64 {
    let (shorter, longer) = if wanted.len() <= offered.len() { (wanted, offered) } else { (offered, wanted) };
    let length = shorter.chars().count();
    if shorter.is_ascii() {
        let is_slip = length > 5 && longer.is_ascii() && strsim::damerau_levenshtein(wanted, offered) == 1;
        return if is_slip || longer.strip_prefix("the") == Some(shorter) { 0.78 } else { 0.0 };
    }
    if let Some((before, after)) = longer.split_once(shorter).filter(|(before, _)| !before.is_empty()) {
        let only_adorned = is_common(before) && (after.is_empty() || is_descriptor(after));
        return match (only_adorned, length > 2 && is_distinctive(shorter)) {
            (true, true) => CLOSE,
            (true, false) if length > 3 => 0.7,
            (_, distinctive) if distinctive || length > 3 => 0.55,
            _ => 0.3,
        };
    }
    let common = shorter.chars().filter(|c| longer.contains(*c)).count();
    if length > 2 && common == length && shares_pair(shorter, longer) && 2 * length > longer.chars().count() {
        0.5
    } else {
        0.2
    }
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

fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect()
}

/// Every two neighbouring characters.
pub fn pairs(text: &str) -> impl Iterator<Item = &str> {
    let ends = text.char_indices().map(|(at, c)| at + c.len_utf8()).skip(1);
    text.char_indices().zip(ends).filter_map(|((start, _), end)| text.get(start..end))
}

fn shares_pair(one: &str, other: &str) -> bool {
    pairs(one).any(|pair| other.contains(pair))
}

fn is_subsequence(shorter: &str, longer: &str) -> bool {
    let mut rest = longer.chars();
    shorter.chars().all(|c| rest.any(|other| other == c))
}

/// What `longer` has beside its subsequence `shorter`.
fn without(longer: &str, shorter: &str) -> String {
    if longer.contains(shorter) {
        return longer.replacen(shorter, "", 1);
    }
    let mut wanted = shorter.chars().peekable();
    longer.chars().filter(|c| wanted.next_if_eq(c).is_none()).collect()
}
