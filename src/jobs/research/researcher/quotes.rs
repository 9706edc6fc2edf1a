//! Finds a model's quote in the page that it cites.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::domain::review::Page;
use crate::domain::text::{pattern, simplify};
use crate::matching::names::{Mention, PlaceMentions};

/// A negation at the end of a text, with the words that carry it on to what follows: 不, 没那么, 算不上, not very.
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    let chinese = "(?:[不没未无勿]|(?:^|[^特分区个级告差类])别|没多|并非|绝非|难以|难言)\
        (?:[有是太很算够大上会再能要用必敢想可啥点吃买去得]|怎么|那么|这么|什么|多么|特别|非常|十分|真的|觉得|感觉|认为|见得|值得|建议|推荐|一点|任何|想象中?的?)*";
    let english = r"(?:\b(?:not|no|never|hardly|cannot|without)|n['’]t)";
    let carriers = "a|an|the|at all|be|very|so|too|that|as|really|quite|exactly|particularly|recommend|order|worth";
    pattern(&format!(r#"(?i)(?:{chinese}|{english}(?: (?:{carriers}))*)[ "“「]*$"#))
});
/// These end like a negation, and deny nothing that follows.
const AFFIRMATIONS: [&str; 8] = ["不得不", "不能不", "无不", "要不", "店不大", "店面不大", "地方不大", "量不大"];
const SENTENCE_ENDS: [char; 7] = ['。', '！', '？', '；', '!', '?', ';'];
const COMMAS: [char; 2] = ['，', ','];

/// The page that a claim's `source` names, and where its `quote` stands there. Two searches can excerpt one URL differently.
///
/// `None` too for a quote about another branch, with which a page about this one may compare it.
pub(super) fn cited<'a>(
    claim: &Value,
    pages: &'a [Page],
    mentions: &PlaceMentions,
) -> Option<(&'a Page, Range<usize>)> {
    let source = claim["source"].as_str()?.trim().trim_end_matches('/');
    let quote = claim["quote"].as_str()?.trim();
    let mut named = pages.iter().filter(|page| page.url.trim_end_matches('/') == source);
    let (page, range) = named.find_map(|page| Some((page, locate(&page.excerpt, quote)?)))?;
    (branch_at(&page.excerpt, &range, mentions) != Some(Mention::Elsewhere)).then_some((page, range))
}

/// The branch that the quote's own clauses name, else the nearest that its sentence names before them, else after them.
fn branch_at(text: &str, quote: &Range<usize>, mentions: &PlaceMentions) -> Option<Mention> {
    let ends_clause = |letter| SENTENCE_ENDS.contains(&letter) || COMMAS.contains(&letter);
    let mut earlier = text[..quote.start].rsplit(SENTENCE_ENDS).next().unwrap_or_default().rsplit(COMMAS);
    let start = quote.start - earlier.next().unwrap_or_default().len();
    let last = text[..quote.end].trim_end_matches(ends_clause).len().max(start);
    let end = text[last..].find(ends_clause).map_or(text.len(), |at| last + at);
    let later = text[end..].split(SENTENCE_ENDS).next().unwrap_or_default().split(COMMAS);
    [&text[start..end]].into_iter().chain(earlier).chain(later).find_map(|clause| mentions.bare_branch_in(clause))
}

/// Where `page` says `quote`, with no negation just before it.
///
/// Models retype spaces and punctuation, so only letters and digits must agree.
pub(super) fn locate(page: &str, quote: &str) -> Option<Range<usize>> {
    let wanted: Vec<char> = quote.chars().filter(|letter| letter.is_alphanumeric()).collect();
    // One character occurs in any page, and shows nothing.
    if wanted.len() < 2 {
        return None;
    }
    if let Some((start, _)) = page.match_indices(quote).find(|&(start, _)| !ends_in_negation(&page[..start])) {
        return Some(start..start + quote.len());
    }
    let letters: Vec<_> = page.char_indices().filter(|(_, letter)| letter.is_alphanumeric()).collect();
    let agrees =
        |run: &&[(usize, char)]| run.iter().zip(&wanted).all(|((_, one), other)| one.eq_ignore_ascii_case(other));
    let run = letters.windows(wanted.len()).filter(agrees).find(|run| !ends_in_negation(&page[..run[0].0]))?;
    let (&(start, _), &(end, last)) = run.first().zip(run.last())?;
    Some(start..end + last.len_utf8())
}

fn ends_in_negation(text: &str) -> bool {
    let text = AFFIRMATIONS.iter().fold(simplify(text), |text, word| text.replace(word, "，"));
    NEGATION.is_match(&text)
}
