//! What a person writes to settle a lookup.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::domain::terminal::printable;
use crate::domain::text::{pattern, simplify};
use crate::messages::Message;

/// What stands before the id in a link: in the address of a place's page, and in the link that opens it.
const BEFORE_ID: [&str; 2] = ["amap.com/place/", "amap.com/marker?poiid="];
const LONGEST_QUOTE: usize = 60;
const NUMERALS: &str = "一二三四五六七八九";

/// 2, 第2个, 选二, and the 2.0 that a spreadsheet may have made of 2.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^(?:选择?|候选|#)? ?第? ?([0-9]+|[{NUMERALS}])(?:\.0)? ?[个家号项条]?$")));

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// From 1.
    Candidate(usize),
    /// An id as typed, with or without its source, or a candidate's name.
    Place(String),
    /// The place that the row was shown to be matched to.
    Confirm,
    None,
    Undo,
    /// The lookup stays as it is.
    Unsure,
}

impl FromStr for Choice {
    type Err = Message;

    fn from_str(typed: &str) -> Result<Self, Message> {
        // A Chinese keyboard types full-width digits and letters.
        let plain: String = typed.trim().nfkc().collect();
        let words = simplify(plain.trim_end_matches(['。', '.', '!'])).to_lowercase();
        if let Some(found) = NUMBER.captures(&words) {
            let numeral = NUMERALS.chars().position(|numeral| found[1].starts_with(numeral)).map(|index| index + 1);
            let number = numeral.or_else(|| found[1].parse().ok()).ok_or_else(|| not_a_choice(typed))?;
            return Ok(if number == 0 { Self::None } else { Self::Candidate(number) });
        }
        Ok(match words.as_str() {
            "none" | "none of these" | "无" | "没有" | "都不是" | "都不对" | "都没有" | "均不是" | "以上都不是" => {
                Self::None
            }
            "yes" | "y" | "right" | "correct" | "ok" | "对" | "对的" | "是" | "正确" | "√" | "✓" | "✔" => {
                Self::Confirm
            }
            "no" | "n" | "wrong" | "错" | "错误" | "不对" | "否" | "不是" | "×" | "✗" => Self::None,
            "undo" | "撤销" => Self::Undo,
            "unsure" | "not sure" | "skip" | "?" | "不确定" | "不知道" | "不清楚" | "待定" | "跳过" => {
                Self::Unsure
            }
            "" => return Err(not_a_choice(typed)),
            _ => match BEFORE_ID.iter().find_map(|start| plain.split_once(start)) {
                Some((_, rest)) => {
                    Self::Place(format!("amap:{}", rest.split(['/', '?', '#', '&']).next().unwrap_or(rest)))
                }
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

pub fn not_a_choice(typed: &str) -> Message {
    msg!("choice-unreadable", typed = quoted(typed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_read_however_a_spreadsheet_or_keyboard_spelt_it() {
        let cases = [
            (Choice::Candidate(2), vec![" 2 ", "２", "2.0", "②", "第2个", "第二個", "选2", "選第２家。", "2号"]),
            (Choice::None, vec!["None", "0", "0.0", "无", "沒有", "都不是！", "No", "錯"]),
            (Choice::Unsure, vec!["不确定", "Not sure", "？"]),
            (Choice::Confirm, vec!["Yes", "對", "正确。", "√"]),
            (Choice::Undo, vec!["UNDO", "撤销"]),
            (
                Choice::Place("amap:B0TEST0001".into()),
                vec![
                    "https://www.amap.com/place/B0TEST0001?src=x",
                    "https://uri.amap.com/marker?poiid=B0TEST0001&src=x",
                ],
            ),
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
