//! How alike two brands are.

use super::numerals::{in_digits, numbers};
use super::overlap::{common_prefix, is_homophone, is_subsequence, longest_common, shares_pair, surplus};
use super::vocabulary::{
    DOTS, ends_in_food, is_common, is_descriptor, is_distinctive, is_generic_suffix, is_place_like, mentions_dish,
    own_part,
};
use crate::domain::text::{fold, fold_char, is_han, sound, tidy};

/// The least alike first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Likeness {
    #[default]
    Unrelated,
    /// One is inside the other, or they share a long word.
    Faint,
    /// The same own name with other dishes (云边火锅, 云边烧烤), or one is cut short.
    Related,
    /// A homophone, another tagline, a sub-brand or an alias.
    Likely,
    /// A homophone in a long name, or a word such as 正宗 before the name.
    Close,
    /// Two ways of writing one chain.
    Same,
    /// The same but for a word such as 店 or 餐厅, or for how a number is written.
    Equal,
    Identical,
}

use Likeness::{Close, Equal, Faint, Identical, Likely, Related, Same, Unrelated};

impl Likeness {
    /// Whether this is so much more alike than `other` that it tells two places apart.
    pub fn outranks(self, other: Self) -> bool {
        self as u8 > other as u8 + 2
    }

    fn weaker(self) -> Self {
        match self {
            Identical | Equal => Close,
            Same | Close => Likely,
            Likely | Related => Related,
            Faint | Unrelated => self,
        }
    }
}

/// A brand and its taglines, folded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Brand {
    pub whole: String,
    /// The parts after dots, with which `whole` ends.
    taglines: Vec<String>,
    /// Its words in Latin letters, which folding runs together.
    words: Vec<String>,
}

impl Brand {
    pub fn new(text: &str) -> Self {
        if text.chars().all(|c| is_han(c) && !DOTS.contains(&c)) {
            return Self { whole: fold(text), ..Self::default() };
        }
        let mut text = tidy(text);
        if text.contains(['の', '\'', '’']) {
            text = text.replace('の', "的").replace(['\'', '’'], "");
        }
        let mut segments = text.split(DOTS).map(fold).filter(|segment| !segment.is_empty());
        let mut whole = segments.next().unwrap_or_default();
        let taglines: Vec<_> = segments.collect();
        whole.extend(taglines.iter().map(String::as_str));
        let words = text.split(|c| is_han(c) || !fold_char(c).is_some_and(|c| c.is_ascii()));
        let words = words.filter(|word| !word.is_empty()).map(fold);
        Self { whole, taglines, words: words.filter(|word| !word.is_empty()).collect() }
    }

    /// The brand without its taglines.
    pub fn first(&self) -> &str {
        &self.whole[..self.whole.len() - self.taglines.iter().map(String::len).sum::<usize>()]
    }

    /// How well a place's brand, `other`, matches this keyword's brand.
    pub fn likeness(&self, other: &Self) -> Likeness {
        let compare = |wanted: &str, offered: &str| compare(wanted, offered, (&self.words, &other.words));
        let whole = compare(&self.whole, &other.whole);
        let mine = &self.taglines;
        let theirs = &other.taglines;
        // In 云边·云杉路 the last part is a location, so it cannot be ignored as a tagline can.
        if whole >= Equal || (mine.is_empty() && theirs.is_empty()) || mine.iter().any(|part| is_place_like(part)) {
            return whole;
        }
        let taglines_agree = mine.iter().any(|mine| theirs.iter().any(|theirs| shares_pair(mine, theirs)));
        let ceiling = if self.first().is_ascii() && is_common(self.first()) {
            Unrelated
        } else if !is_distinctive(self.first()) {
            Related
        } else if mine.is_empty() || theirs.is_empty() || taglines_agree {
            Same
        } else {
            Likely
        };
        let firsts = match compare(self.first(), other.first()) {
            Identical => ceiling,
            inexact if ceiling == Related && inexact < Same => inexact.min(Faint),
            inexact => inexact.min(ceiling).weaker(),
        };
        whole.max(firsts)
    }
}

/// The Chinese and the Latin part of a folded name. Digits go with the letters that they touch.
pub fn scripts(name: &str) -> (String, String) {
    let mut han = String::new();
    let mut latin = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let (run, after) = rest.split_at(rest.find(|c: char| c.is_ascii() != first.is_ascii()).unwrap_or(rest.len()));
        let is_word = run.bytes().filter(u8::is_ascii_alphabetic).count() > 1;
        if is_word { &mut latin } else { &mut han }.push_str(run);
        rest = after;
    }
    (han, latin)
}

/// The Latin words of the keyword's brand, and of the place's.
type Words<'a> = (&'a [String], &'a [String]);

fn compare(wanted: &str, offered: &str, words: Words) -> Likeness {
    if wanted == offered {
        return if wanted.is_empty() { Unrelated } else { Identical };
    }
    if in_digits(wanted) == in_digits(offered) {
        return Equal;
    }
    let has_letters = |name: &str| name.bytes().any(|byte| byte.is_ascii_alphabetic());
    let mine = numbers(wanted);
    let theirs = numbers(offered);
    if !(mine.is_empty() || theirs.is_empty() || mine == theirs) {
        Unrelated
    } else if has_letters(wanted) || has_letters(offered) {
        compare_scripts(wanted, offered, words)
    } else {
        compare_chinese(wanted, offered)
    }
}

/// A brand may be written in Chinese, in Latin letters, or in both.
fn compare_scripts(wanted: &str, offered: &str, words: Words) -> Likeness {
    let (my_han, my_latin) = scripts(wanted);
    let (their_han, their_latin) = scripts(offered);
    let names_nothing = |part: &str| part.is_empty() || is_common(part);
    let han = compare_chinese(&my_han, &their_han);
    let latin = compare_latin(&my_latin, &their_latin, words);
    if my_latin.is_empty() && their_latin.is_empty() {
        return han;
    }
    let by_han = han.min(if names_nothing(&my_han) || names_nothing(&their_han) {
        if latin >= Likely { Same } else { Unrelated }
    } else if names_nothing(&my_latin) || latin >= Related {
        Equal
    } else if their_latin.is_empty() && !wanted.ends_with(&my_latin) {
        // Letters at the end may name a mall, as in 云边IFS. Elsewhere they are part of the brand.
        Same
    } else {
        Likely
    });
    let by_latin = latin.min(if names_nothing(&my_latin) || names_nothing(&their_latin) {
        Unrelated
    } else if my_han.is_empty() || is_descriptor(&my_han) || han >= Related {
        Equal
    } else if shares_pair(own_part(&my_han), &their_han) || names_nothing(&their_han) && !is_place_like(&my_han) {
        Likely
    } else {
        Faint
    });
    let by_pinyin = if my_han.is_empty() && spells(&my_latin, &their_han) { Same } else { Unrelated };
    by_han.max(by_latin).max(by_pinyin)
}

/// Latin names are compared by whole words, since unrelated words often begin alike.
fn compare_latin(wanted: &str, offered: &str, (my_words, their_words): Words) -> Likeness {
    /// A shorter name, such as an initial, is shared by many shops.
    const MIN_NAME_CHARS: usize = 3;
    const MIN_CHARS_FOR_TYPO: usize = 6;
    let split = |text: &str, words: &[String]| {
        let (common, own): (Vec<_>, Vec<_>) =
            words.iter().filter(|word| text.contains(*word)).cloned().partition(|word| is_common(word));
        (own, common.concat())
    };
    let (mine, my_common) = split(wanted, my_words);
    let (theirs, their_common) = split(offered, their_words);
    let my_own = own_part(&mine.concat()).to_owned();
    let their_own = own_part(&theirs.concat()).to_owned();
    let length = my_own.len().min(their_own.len());
    if wanted == offered && !wanted.is_empty() {
        Identical
    } else if length < MIN_NAME_CHARS {
        Unrelated
    } else if my_own == their_own {
        if my_common.contains(&their_common) || their_common.contains(&my_common) { Same } else { Likely }
    } else if length >= MIN_CHARS_FOR_TYPO
        && (strsim::damerau_levenshtein(&my_own, &their_own) == 1 || theirs.starts_with(&mine))
    {
        Likely
    } else if theirs.starts_with(&mine) || mine.starts_with(&theirs) {
        Faint
    } else {
        Unrelated
    }
}

/// Whether `latin` is the pinyin of `han` without its dishes: yunbian for 云边火锅.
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

fn compare_chinese(wanted: &str, offered: &str) -> Likeness {
    if !wanted.chars().any(|c| offered.contains(c)) {
        Unrelated
    } else if wanted == offered {
        Identical
    } else if is_homophone(wanted, offered) {
        if own_part(offered).chars().count() > 2 { Close } else { Likely }
    } else {
        by_beginning(wanted, offered).max(by_content(wanted, offered))
    }
}

/// Compares names that start alike. A name has its own word first and its dishes last: 云边, then 火锅.
fn by_beginning(wanted: &str, offered: &str) -> Likeness {
    let shared = common_prefix(wanted, offered);
    // The shared part may end inside a word, as in 饭店 and 饭馆, so it is also tried one character shorter.
    let stems = [Some(shared), shared.strip_suffix(|_| true)].into_iter().flatten();
    let likeness = |stem| Some(by_endings(stem, wanted.strip_prefix(stem)?, offered.strip_prefix(stem)?));
    stems.filter(|stem| stem.chars().count() > 1).filter_map(likeness).max().unwrap_or_default()
}

fn by_endings(stem: &str, mine: &str, theirs: &str) -> Likeness {
    let is_bare = |tail: &str| matches!(tail, "" | "店" | "馆");
    if is_bare(mine) && is_bare(theirs) {
        return Equal;
    }
    let (shorter, longer) = if mine.len() <= theirs.len() { (mine, theirs) } else { (theirs, mine) };
    let is_long = stem.chars().count() > 2;
    let both_describe = is_descriptor(mine) && is_descriptor(theirs);
    let both_end_in_food = ends_in_food(mine) && ends_in_food(theirs);
    let likeness = if is_generic_suffix(mine) && is_generic_suffix(theirs) {
        Equal
    } else if shorter.is_empty() && is_descriptor(longer) {
        Same
    } else if mine.is_empty() && is_long {
        // It may be a sub-brand.
        Likely
    } else if mine.is_empty() {
        Faint
    } else if theirs.is_empty() {
        // The keyword is longer. Extra dishes suggest a shortened listing; other words may be a branch.
        if mentions_dish(mine) || ends_in_food(mine) { Related } else { Faint }
    } else if is_subsequence(shorter, longer) && !is_bare(shorter) {
        if is_common(&surplus(longer, shorter)) { Same } else { Related }
    } else if both_describe && (is_generic_suffix(mine) || is_generic_suffix(theirs) || shares_pair(mine, theirs)) {
        Likely
    } else if both_describe || own_part(stem).chars().count() > 2 && both_end_in_food {
        Related
    } else if is_long && (is_descriptor(mine) || is_descriptor(theirs)) || both_end_in_food && shares_pair(mine, theirs)
    {
        Faint
    } else {
        Unrelated
    };
    if is_distinctive(stem) {
        likeness
    } else if likeness >= Same {
        Related
    } else if is_common(stem) || !(shorter.is_empty() || shares_pair(mine, theirs) || is_generic_suffix(shorter)) {
        // 王记烧烤 is not 王记面馆, while 王记烧烤 and 王记烧烤海鲜 may be one shop.
        Unrelated
    } else {
        likeness.min(Faint)
    }
}

/// One name within the other, or a long word of their own in both.
fn by_content(wanted: &str, offered: &str) -> Likeness {
    let (shorter, longer) = if wanted.len() <= offered.len() { (wanted, offered) } else { (offered, wanted) };
    let length = shorter.chars().count();
    if !shorter.chars().any(is_han) {
        return Unrelated;
    }
    if let Some((before, after)) = longer.split_once(shorter).filter(|(before, _)| !before.is_empty()) {
        let only_adorned = is_common(before) && (after.is_empty() || is_descriptor(after));
        return match (only_adorned, length > 2 && is_distinctive(shorter)) {
            (true, true) if length > 3 => Close,
            (true, true) => Likely,
            (true, false) if length > 3 => Related,
            (_, distinctive) if distinctive || length > 3 => Faint,
            _ => Unrelated,
        };
    }
    if own_part(longest_common(shorter, longer)).chars().count() > 2 { Faint } else { Unrelated }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dot_sets_off_a_tagline_even_one_that_is_a_chinese_character() {
        for dot in DOTS {
            let brand = Brand::new(&format!("云边{dot}老味道"));
            assert_eq!((brand.first(), brand.whole.as_str()), ("云边", "云边老味道"), "{dot}");
        }
    }
}
