//! The roads of an address, in Chinese or English, each with its lane and house number.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::domain::text::{fold, pattern, sound};

/// A row of houses, such as 811-815, spans fewer numbers than this. 491-5 is a part of one house.
const MAX_NUMBER_RANGE: u32 = 30;
const SIDES: [char; 5] = ['东', '西', '南', '北', '中'];
/// Each ending, and the one that people use for it in short. Longest first.
const ENDINGS: [(&str, char); 10] = [
    ("大道", '路'),
    ("大街", '街'),
    ("公路", '路'),
    ("胡同", '巷'),
    ("路", '路'),
    ("街", '街'),
    ("巷", '巷'),
    ("弄", '弄'),
    ("道", '路'),
    ("条", '条'),
];

static CHINESE: LazyLock<Regex> = LazyLock::new(|| {
    let endings = ENDINGS.map(|(ending, _)| ending).join("|");
    // Development zones number their roads, and 2号大街 is no house number.
    let name = format!(r"(?<name>[0-9]{{1,3}}号(?:大街|大道|路)|[\p{{Han}}&&[^与号]]{{2,}}?(?:{endings})(?:辅路)?)");
    let section = r"(?<section>[东西南北中]?[0-9]段|[东西南北中]段)?";
    let number = r"(?:[甲乙丙丁] ?)?(?<low>[0-9]{1,6})(?: *[-~、—至] *(?<high>[0-9]{1,6}))?(?<after>号线|号口|[号米层楼幢栋室f])?";
    pattern(&format!(r"{name}(?:(?<side>[东西南北中])?{section} *(?:(?<lane>[0-9]{{1,5}})[弄巷])?(?:{number})?)"))
});
static ENGLISH: LazyLock<Regex> = LazyLock::new(|| {
    let side = "east|west|south|north|middle";
    let numbers = r"(?:(?:no\.? ?)?(?<low>[0-9]{1,6})(?:-(?<high>[0-9]{1,6}))?,? +)?(?:lane (?<lane>[0-9]{1,5}),? +)?";
    let name = format!(r"(?:(?<side>{side}) )?(?<name>[a-z']+(?: [a-z']+)??) (?:(?<inner>{side}) )?");
    let ending = r"(?:road|rd|street|st|avenue|ave|lu|jie|dadao)(?-u:\b)\.?";
    pattern(&format!(r"{numbers}{name}{ending}(?: \(?(?<outer>{side})\)?)?(?:,? no\.? ?(?<late>[0-9]{{1,6}}))?"))
});

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Road {
    /// As written, with its side and section.
    pub name: String,
    /// Without side and ending. It may begin with words that are not the road's, since nothing marks where that starts.
    pub stem: String,
    /// `None` in English, where Road may stand for any.
    ending: Option<char>,
    /// The 南 of 云杉南路 or 云杉大道南.
    side: Option<char>,
    section: Option<String>,
    /// A lane (弄) takes a number on the road, and has its own house numbers.
    pub lane: Option<u32>,
    /// The lowest and the highest house number.
    pub numbers: Option<(u32, u32)>,
}

/// The roads in lower-case `text`, and the text without them.
pub fn take_roads(text: &str) -> (Vec<Road>, String) {
    // These are malls, and have no house numbers.
    let not_roads = ["商业街", "步行街", "美食街", "街区", "街道"];
    let text = not_roads.iter().fold(text.to_owned(), |text, word| text.replace(word, " "));
    let mut roads = Vec::new();
    let rest = CHINESE.replace_all(&text, |found: &Captures| {
        let (road, left_over) = chinese(found);
        roads.push(road);
        left_over
    });
    let rest = ENGLISH.replace_all(&rest, |found: &Captures| {
        roads.push(english(found));
        " "
    });
    let rest = rest.into_owned();
    (roads, rest)
}

fn number(found: &Captures, name: &str) -> Option<u32> {
    found.name(name)?.as_str().parse().ok()
}

fn row_of_houses(found: &Captures) -> Option<(u32, u32)> {
    let low = number(found, "low").or_else(|| number(found, "late"))?;
    Some((low, number(found, "high").filter(|high| (low..low + MAX_NUMBER_RANGE).contains(high)).unwrap_or(low)))
}

/// The road, and the matched text that is not a part of it.
fn chinese(found: &Captures) -> (Road, String) {
    let text = |name| found.name(name).map_or("", |part| part.as_str());
    let (before, name) = split_estate(text("name").trim_end_matches("辅路"));
    let (stem, ending) = ENDINGS
        .iter()
        .find_map(|(ending, short)| Some((name.strip_suffix(ending).filter(|stem| stem.chars().count() > 1)?, *short)))
        .unwrap_or((name, '路'));
    let inner = stem.strip_suffix(SIDES).filter(|rest| rest.chars().count() > 1);
    let numbers = row_of_houses(found).filter(|_| matches!(text("after"), "" | "号"));
    let lane = number(found, "lane");
    // Without a number, the 东 after a road may begin the next word.
    let outer = if numbers.is_some() || lane.is_some() || !text("section").is_empty() { text("side") } else { "" };
    let (side, section) = match text("section") {
        "" => (outer, None),
        section => ("", Some([outer, section].concat())),
    };
    let left_over = match numbers {
        Some((low, high)) if low == high => format!("{before} {} ", text("high")),
        Some(_) => format!("{before} "),
        None => {
            format!("{before} {}{}{}", if outer.is_empty() { text("side") } else { "" }, text("low"), text("after"))
        }
    };
    let road = Road {
        name: fold(&[name, side, section.as_deref().unwrap_or_default()].concat()),
        stem: fold(inner.unwrap_or(stem)),
        ending: Some(ending),
        side: side.chars().next().or_else(|| inner.and_then(|_| stem.chars().next_back())),
        section,
        lane,
        numbers,
    };
    (road, left_over)
}

fn english(found: &Captures) -> Road {
    let side = ["side", "inner", "outer"].iter().find_map(|name| found.name(name)).map(|side| side.as_str());
    let mut sides = ["east", "west", "south", "north", "middle"].into_iter().zip(SIDES);
    Road {
        name: found[0].trim().to_owned(),
        stem: fold(&found["name"]),
        side: sides.find(|(word, _)| Some(*word) == side).map(|(_, side)| side),
        lane: number(found, "lane"),
        numbers: row_of_houses(found),
        ..Road::default()
    }
}

/// The village or estate before a road's name, or the 和 that joins it to another, and then the name.
fn split_estate(text: &str) -> (&str, &str) {
    let is_road = |rest: &&str| rest.chars().count() > 2 && !rest.starts_with(SIDES) && !rest.starts_with('大');
    let after_estate =
        text.rsplit_once(['城', '村', '苑', '区', '镇', '园', '厦']).filter(|(estate, _)| estate.chars().count() > 1);
    let name = after_estate.map(|(_, rest)| rest).filter(is_road).unwrap_or(text);
    let name = name.strip_prefix('和').filter(|rest| is_road(rest) && !rest.starts_with('平')).unwrap_or(name);
    (text.strip_suffix(name).unwrap_or_default(), name)
}

impl Road {
    /// The road with its lane and house number, if it has either.
    pub fn with_number(&self) -> Option<String> {
        self.position()?;
        if self.ending.is_none() {
            return Some(self.name.clone());
        }
        let lane = self.lane.map(|lane| format!("{lane}弄"));
        let number = self.numbers.map(|(low, _)| format!("{low}号"));
        Some([Some(self.name.clone()), lane, number].into_iter().flatten().collect())
    }

    /// Its numbers on the road itself.
    pub fn position(&self) -> Option<(u32, u32)> {
        self.lane.map(|lane| (lane, lane)).or(self.numbers)
    }

    /// Whether the two may be one road. A side or a section that only one of them gives is ignored.
    pub fn may_be(&self, other: &Self) -> bool {
        fn agree<T: PartialEq + Copy>(one: Option<T>, other: Option<T>) -> bool {
            one.is_none() || other.is_none() || one == other
        }
        let (shorter, longer) = if self.stem.len() <= other.stem.len() { (self, other) } else { (other, self) };
        let same_stem = if self.stem.is_ascii() == other.stem.is_ascii() {
            // 新云杉路 is not 云杉路, but in 望潮云杉路 the extra word is a neighbourhood.
            longer.stem.strip_suffix(&shorter.stem).is_some_and(|before| before.chars().count() != 1)
        } else {
            self.in_pinyin() == other.in_pinyin()
        };
        same_stem
            && agree(self.ending, other.ending)
            && agree(self.side, other.side)
            && agree(self.section.as_ref(), other.section.as_ref())
    }

    /// Whether only one of the two gives a side, as 云杉路 and 云杉东路 do.
    pub fn differs_in_side(&self, other: &Self) -> bool {
        self.side != other.side
    }

    fn in_pinyin(&self) -> String {
        fold(&self.stem.chars().map(|c| sound(c).map_or_else(|| c.to_string(), str::to_owned)).collect::<String>())
    }
}
