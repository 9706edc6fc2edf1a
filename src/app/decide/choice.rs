//! What a person writes to settle a lookup.

use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

use crate::output::review::printable;

const PLACE_PAGE: &str = "amap.com/place/";
const LONGEST_QUOTE: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// From 1.
    Candidate(usize),
    /// An id as typed, with or without its source.
    Place(String),
    None,
    Undo,
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        // A Chinese keyboard types full-width digits and letters.
        let plain: String = typed.trim().nfkc().collect();
        // A spreadsheet may have made 2.0 of 2.
        let number = plain.strip_suffix(".0").unwrap_or(&plain);
        Ok(match plain.to_lowercase().as_str() {
            "none" | "无" | "無" => Self::None,
            "undo" | "撤销" | "撤銷" => Self::Undo,
            _ if number == "0" => Self::None,
            "" => return Err(not_a_choice(typed)),
            _ if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                Self::Candidate(number.parse().map_err(|_| not_a_choice(typed))?)
            }
            _ => match plain.split_once(PLACE_PAGE) {
                Some((_, rest)) => Self::Place(format!("amap:{}", rest.split(['/', '?', '#']).next().unwrap_or(rest))),
                // A local file's id is its own, however it is spelt.
                None => Self::Place(typed.trim().into()),
            },
        })
    }
}

/// The full id, if this could be one of Amap's. Words such as "maybe" must not cost a call.
pub fn amap_id(typed: &str) -> Option<String> {
    let typed = typed.nfkc().collect::<String>().to_uppercase();
    let id = typed.strip_prefix("AMAP:").map(str::trim_start);
    let looks_right = typed.starts_with('B') && typed.len() >= 8 && typed.contains(|c: char| c.is_ascii_digit());
    let id = id.or(looks_right.then_some(&typed))?;
    ((1..=32).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric())).then(|| format!("amap:{id}"))
}

pub fn quoted(typed: &str) -> String {
    format!("\"{}\"", printable(typed.trim()).chars().take(LONGEST_QUOTE).collect::<String>())
}

pub fn not_a_choice(typed: &str) -> String {
    format!("{} is not a choice. Write a candidate's number, a place id, none or undo", quoted(typed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_read_however_a_spreadsheet_or_keyboard_spelt_it() {
        let cases = [
            (Choice::Candidate(2), vec![" 2 ", "２", "2.0", "②"]),
            (Choice::None, vec!["None", "0", "0.0", "无"]),
            (Choice::Undo, vec!["UNDO", "撤销"]),
            (Choice::Place("amap:B0TEST0001".into()), vec!["https://www.amap.com/place/B0TEST0001?src=x"]),
        ];
        for (choice, spellings) in cases {
            for spelling in spellings {
                assert_eq!(spelling.parse(), Ok(choice.clone()), "{spelling}");
            }
        }
        assert!("9".repeat(40).parse::<Choice>().is_err());
    }

    #[test]
    fn only_what_looks_like_an_amap_id_is_one() {
        for typed in ["B0TEST0001", "amap:B0TEST0001", "b0test0001", "ａｍａｐ：Ｂ0TEST0001"] {
            assert_eq!(amap_id(typed).as_deref(), Some("amap:B0TEST0001"), "{typed}");
        }
        for typed in ["maybe", "Breakfast", "第二个", "1,2", "-1", "B0TEST0001|B0TEST0002", "amap:", "local:shops:7"]
        {
            assert_eq!(amap_id(typed), None, "{typed}");
        }
    }
}
