//! The common words of restaurant names, which say what a place is but not which one.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::domain::region::Gazetteer;

/// What people put between a brand and its taglines.
pub const DOTS: [char; 11] = ['·', '•', '・', '‧', '∙', '丨', '|', '●', '◆', '★', '❤'];

/// A list's name, and the last character of the words wanted. `None` is the whole list.
type Selection = (&'static str, Option<char>);

/// The lists of `words.txt`, whole and by the last characters of their words.
static LISTS: LazyLock<HashMap<Selection, Vec<&str>>> = LazyLock::new(|| {
    let mut lists = HashMap::<_, Vec<_>>::default();
    let mut list = "";
    for line in entries(include_str!("words.txt")) {
        if let Some(name) = line.strip_prefix('[') {
            list = name.trim_end_matches(']');
            continue;
        }
        for word in line.split_whitespace() {
            for last in [None, word.chars().next_back()] {
                lists.entry((list, last)).or_default().push(word);
            }
        }
    }
    lists
});

/// The words of one list of `words.txt`.
pub fn words(list: &'static str) -> &'static [&'static str] {
    LISTS.get(&(list, None)).map_or(&[], Vec::as_slice)
}

/// What is left of `text` without each word of `list` that it ends in.
pub fn stems<'a>(text: &'a str, list: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
    let likely = text.chars().next_back().and_then(|last| LISTS.get(&(list, Some(last))));
    likely.into_iter().flatten().filter_map(move |word| text.strip_suffix(word))
}

pub fn words_in<'a>(text: &'a str, list: &'static str) -> impl Iterator<Item = &'static str> + use<'a> {
    let mut has_byte = [false; 256];
    for byte in text.bytes() {
        has_byte[usize::from(byte)] = true;
    }
    let holds = move |word: &&str| word.bytes().all(|byte| has_byte[usize::from(byte)]) && text.contains(word);
    words(list).iter().copied().filter(holds)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Style,
    Food,
}

type Node = (u32, Option<Word>);

/// The common words as a tree, last character first: from a node and a character to the next node, and the class of a
/// word that begins there. The root is 0.
static LEXICON: LazyLock<HashMap<(u32, char), Node>> = LazyLock::new(|| {
    let mut lexicon = HashMap::default();
    let mut add = |word: &str, class| {
        let mut node = 0;
        for (at, c) in word.char_indices().rev() {
            let unused = lexicon.len() as u32 + 1;
            let (next, beginning) = lexicon.entry((node, c)).or_insert((unused, None));
            if at == 0 {
                *beginning = Some(class);
            }
            node = *next;
        }
    };
    for area in Gazetteer::major().areas() {
        add(&area.name, Word::Style);
        add(&area.short_name(), Word::Style);
    }
    for (list, class) in [("style", Word::Style), ("generic", Word::Food), ("room", Word::Food), ("dish", Word::Food)] {
        for word in words(list) {
            add(word, class);
        }
    }
    lexicon
});

/// `text` without a last word that only means "restaurant": 云边 for 云边餐厅.
pub fn without_generic_suffix(text: &str) -> &str {
    stems(text, "generic").next().unwrap_or(text)
}

/// Whether folded `text` is empty or only means "restaurant", as 餐厅 and 饭店 do.
pub fn is_generic_suffix(text: &str) -> bool {
    without_generic_suffix(without_generic_suffix(text)).is_empty()
}

/// Whether folded `text` is a class of eatery, such as 火锅店.
pub fn is_kind(text: &str) -> bool {
    let stem = without_generic_suffix(text);
    without_generic_suffix(stem).is_empty() || [text, stem].iter().any(|text| stems(text, "kind").any(str::is_empty))
}

/// Whether folded `text` is made of common words alone, such as 正宗牛肉面馆.
pub fn is_common(text: &str) -> bool {
    bit(text.len()).is_some_and(|whole| common_endings(text).0 & whole != 0)
}

/// Whether folded `text` is common words that end in food, so that it can trail a brand without naming a place.
pub fn is_descriptor(text: &str) -> bool {
    bit(text.len()).is_some_and(|whole| common_endings(text).1 & whole != 0)
}

/// A folded name without the common words at its end: 云边 for 云边正宗牛肉面馆.
pub fn own_part(text: &str) -> &str {
    &text[..text.len() - common_endings(text).0.checked_ilog2().unwrap_or(0) as usize]
}

/// Whether the folded start of a name could tell one business from another. 王记 and 老李 cannot.
pub fn is_distinctive(text: &str) -> bool {
    let own = own_part(text);
    let mut letters = own.chars();
    match (letters.next(), letters.next(), letters.next()) {
        (None, ..) => false,
        // One character and a dish can be a brand, but not one character and 店.
        (Some(first), None, _) => text.chars().count() > 1 && !first.is_ascii() && without_generic_suffix(text) != own,
        (Some(first), Some(second), None) => {
            !(first.is_ascii_alphabetic() || "老小阿".contains(first) || "记氏家姐哥嫂州县".contains(second))
        }
        _ => true,
    }
}

/// Whether folded `text` ends as the names of branches, roads and buildings do.
pub fn is_place_like(text: &str) -> bool {
    let is_named = |stem: &str| !is_common(stem) && !stem.ends_with('老') && !ends_in_food_character(stem);
    text.strip_suffix('店').is_some_and(|stem| !stem.is_empty() && is_named(stem) && !is_descriptor(text))
        || (stems(text, "place ending").next().is_some()
            && !["味道", "地道", "之道"].iter().any(|word| text.ends_with(word)))
}

/// Bit n of the first says that the last n bytes of `text` are common words, and of the second that they end in food.
/// Nothing longer than the bits is a mere description.
fn common_endings(text: &str) -> (u128, u128) {
    let mut common = 0;
    let mut food = 0;
    let mut untried = 1_u128;
    while untried != 0 {
        let taken = untried.trailing_zeros() as usize;
        let mut node = 0;
        untried &= untried - 1;
        for (at, c) in text[..text.len() - taken].char_indices().rev() {
            let Some((&(next, word), bit)) = LEXICON.get(&(node, c)).zip(bit(text.len() - at)) else { break };
            node = next;
            if word.is_some() {
                common |= bit;
                untried |= bit;
                food |= if food >> taken & 1 == 1 || taken == 0 && word == Some(Word::Food) { bit } else { 0 };
            }
        }
    }
    (common, food)
}

fn bit(bytes: usize) -> Option<u128> {
    1_u128.checked_shl(bytes.try_into().ok()?)
}

/// Whether the last word of folded `text` is one for food or for an eatery.
pub fn ends_in_food(text: &str) -> bool {
    text.char_indices().rev().take(4).any(|(at, _)| text.get(at..).is_some_and(|end| is_descriptor(end) && end != "店"))
}

/// The lines of a word list, without blank lines and comments.
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub fn ends_in_dish(text: &str) -> bool {
    stems(text, "dish").next().is_some()
}

pub fn mentions_dish(text: &str) -> bool {
    words_in(text, "dish").next().is_some()
}

fn ends_in_food_character(text: &str) -> bool {
    let last = text.char_indices().next_back().and_then(|(at, _)| text.get(at..));
    last.is_some_and(|last| is_descriptor(last) && !is_generic_suffix(last))
}

/// Whether `rest`, following the name of an area, makes a road of it, as in 南京西路.
pub fn continues_road(rest: &str) -> bool {
    let rest = rest.strip_prefix(['东', '西', '南', '北', '中', '一', '二', '三', '大']).unwrap_or(rest);
    rest.starts_with(['路', '街', '道', '巷', '门', '桥']) || rest.starts_with("胡同")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_cut_before_the_longest_run_of_common_words_that_ends_it() {
        let rows = [
            ("云边正宗牛肉面馆", "云边", false, false),
            ("正宗牛肉面馆", "", true, true),
            ("牛肉面正宗", "", true, false),
            ("牛肉面云边", "牛肉面云边", false, false),
            ("", "", false, false),
        ];
        for (text, own, common, descriptor) in rows {
            assert_eq!((own_part(text), is_common(text), is_descriptor(text)), (own, common, descriptor), "{text}");
        }
        let long = "火锅".repeat(30);
        assert!(!is_common(&long));
        assert_eq!(own_part(&long), "火锅".repeat(9));
    }
}
