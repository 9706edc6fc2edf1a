//! The common words of restaurant names, which say what a place is but not which one.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::domain::region::Gazetteer;

/// What people put between a brand and its taglines.
pub const DOTS: [char; 11] = ['·', '•', '・', '‧', '∙', '丨', '|', '●', '◆', '★', '❤'];

/// The words of one list of `words.txt`.
pub fn words(list: &str) -> &'static [&'static str] {
    static LISTS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| {
        let mut lists: Vec<(&str, Vec<&str>)> = Vec::new();
        for line in entries(include_str!("words.txt")) {
            match (line.strip_prefix('['), lists.last_mut()) {
                (Some(name), _) => lists.push((name.trim_end_matches(']'), Vec::new())),
                (None, Some((_, words))) => words.extend(line.split_whitespace()),
                (None, None) => {}
            }
        }
        lists
    });
    LISTS.iter().find(|(name, _)| *name == list).map_or(&[], |(_, words)| words)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Style,
    Food,
}

/// Every common word with its class, and every mere beginning of one with `None`.
static LEXICON: LazyLock<HashMap<String, Option<Word>>> = LazyLock::new(|| {
    let mut lexicon = HashMap::new();
    let mut add = |word: &str, class| {
        for (at, _) in word.char_indices().skip(1) {
            lexicon.entry(word.split_at(at).0.to_owned()).or_default();
        }
        lexicon.insert(word.to_owned(), Some(class));
    };
    for area in Gazetteer::major().areas() {
        add(&area.name, Word::Style);
        add(&area.short_name(), Word::Style);
    }
    for (list, class) in [("style", Word::Style), ("house", Word::Food), ("room", Word::Food), ("dish", Word::Food)] {
        for word in words(list) {
            add(word, class);
        }
    }
    lexicon
});

/// `text` without the last word, if that only says "restaurant".
pub fn without_house(text: &str) -> &str {
    words("house").iter().find_map(|word| text.strip_suffix(word)).unwrap_or(text)
}

/// Whether folded `text` says no more than "restaurant".
pub fn is_house(text: &str) -> bool {
    without_house(without_house(text)).is_empty()
}

/// Whether folded `text` is a class of eatery, such as 火锅店.
pub fn is_kind(text: &str) -> bool {
    is_house(text) || [text, without_house(text)].iter().any(|text| words("kind").contains(text))
}

/// Whether folded `text` is made of common words alone, such as 正宗牛肉面馆.
pub fn is_common(text: &str) -> bool {
    last_common_word(text).is_some()
}

/// Whether folded `text` is common words that end in food, so that it can trail a brand without naming a place.
pub fn is_descriptor(text: &str) -> bool {
    last_common_word(text) == Some(Word::Food)
}

/// A folded name without the common words that it ends in.
pub fn own_part(text: &str) -> &str {
    text.char_indices().map(|(at, _)| text.split_at(at)).find(|(_, rest)| is_common(rest)).map_or(text, |(own, _)| own)
}

/// Whether the folded start of a name could tell one business from another. 王记 and 老李 cannot.
pub fn is_distinctive(text: &str) -> bool {
    let own = own_part(text);
    let mut letters = own.chars();
    match (letters.next(), letters.next(), letters.next()) {
        (None, ..) => false,
        // One character and a dish can be a brand, but not one character and 店.
        (Some(first), None, _) => text.chars().count() > 1 && !first.is_ascii() && without_house(text) != own,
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
        || (words("place ending").iter().any(|ending| text.ends_with(ending))
            && !["味道", "地道", "之道"].iter().any(|word| text.ends_with(word)))
}

/// The class of the last word, if `text` can be cut into common words.
fn last_common_word(text: &str) -> Option<Word> {
    // Bit n says that the first n bytes are common words. Nothing longer than the bits is a mere description.
    if text.is_empty() || text.len() >= u128::BITS as usize {
        return None;
    }
    let (mut reached, mut last) = (1_u128, None);
    for (start, _) in text.char_indices() {
        if reached >> start == 0 {
            return None;
        }
        if reached & (1 << start) == 0 {
            continue;
        }
        let rest = text.get(start..)?;
        for (at, c) in rest.char_indices() {
            let end = at + c.len_utf8();
            let Some(word) = rest.get(..end).and_then(|piece| LEXICON.get(piece)) else { break };
            if word.is_some() {
                reached |= 1 << (start + end);
            }
            if end == rest.len() {
                last = last.max(*word);
            }
        }
    }
    last
}

/// Whether the last word of folded `text` is one for food or for an eatery.
pub fn ends_in_food(text: &str) -> bool {
    text.char_indices().rev().take(4).any(|(at, _)| text.get(at..).is_some_and(|end| is_descriptor(end) && end != "店"))
}

/// The lines of a word list, without blank lines and comments.
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Whether the last word of folded `text` is a dish.
pub fn ends_in_dish(text: &str) -> bool {
    words("dish").iter().any(|dish| text.ends_with(dish))
}

/// Whether folded `text` has a dish anywhere in it.
pub fn mentions_dish(text: &str) -> bool {
    words("dish").iter().any(|dish| text.contains(dish))
}

fn ends_in_food_character(text: &str) -> bool {
    let last = text.char_indices().next_back().and_then(|(at, _)| text.get(at..));
    last.is_some_and(|last| is_descriptor(last) && !is_house(last))
}

/// Whether `rest`, following the name of an area, makes a road of it, as in 南京西路.
pub fn continues_road(rest: &str) -> bool {
    let rest = rest.strip_prefix(['东', '西', '南', '北', '中', '一', '二', '三', '大']).unwrap_or(rest);
    rest.starts_with(['路', '街', '道', '巷', '门', '桥']) || rest.starts_with("胡同")
}
