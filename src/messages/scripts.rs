//! The wording that the page's scripts fill in.

use std::collections::BTreeMap;

use super::{Locale, Message, catalog};

/// The messages whose ids start with one of `prefixes`, each as its wording for many and for a `$count` of one.
/// Fluent writes an argument that it is not given as `{$name}`, which the scripts replace.
pub fn script_wording(locale: Locale, prefixes: &[&str]) -> BTreeMap<&'static str, [String; 2]> {
    let ids = catalog::ENGLISH.iter().flat_map(|file| file.lines()).filter_map(|line| Some(line.split_once(" =")?.0));
    let forms = |id| {
        [vec![], vec![("count".into(), Message::from(&1_u64))]].map(|given| locale.show(Message::coded(id, given)))
    };
    ids.filter(|id| prefixes.iter().any(|prefix| id.starts_with(prefix))).map(|id| (id, forms(id))).collect()
}
