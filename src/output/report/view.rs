//! The data of the components that the page and the report share. `page/components/types.js` describes it to the scripts.

mod activity;
mod overview;
mod rows;

use std::path::Path;

use serde_json::{Value, json};

pub use self::activity::{Activity, ChangeLog};
pub use self::overview::Overview;
pub use self::rows::{Reader, ShownPlace, ShownRow};
use crate::messages::{Locale, script_wording};

/// The page's own messages, and the vocabularies whose codes it is handed.
const WORDING: &str = "page- label- status- decided-by- business-status- event- fact- answer- difference- channel-";

/// What `build` gives in each language, by the language's code.
pub fn in_both_languages(build: impl Fn(Locale) -> Value) -> Value {
    [Locale::En, Locale::Zh].map(|locale| (locale.to_string(), locale.scope(|| build(locale)))).into_iter().collect()
}

/// The scripts' messages, in both languages.
pub fn wording() -> Value {
    in_both_languages(|locale| json!(script_wording(locale, &WORDING.split(' ').collect::<Vec<_>>())))
}

/// The shortest way of calling a list that tells it from the other `names`. A report is handed on, and need not tell
/// where the list was kept.
pub fn title_of<'a>(name: &str, names: impl IntoIterator<Item = &'a String>) -> String {
    let others: Vec<_> = names.into_iter().filter(|other| *other != name).map(|other| titles(other)).collect();
    let own = titles(name);
    let is_own = |at: &usize| others.iter().all(|other| other[*at] != own[*at]);
    own[(0..own.len()).find(is_own).unwrap_or(0)].clone()
}

/// The file; the file with its sheet; and both with the folder.
fn titles(name: &str) -> [String; 3] {
    let path = Path::new(name);
    let text = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    if !path.is_absolute() {
        return [name; 3].map(Into::into);
    }
    let (last, folder) = (text(path.file_name()), text(path.parent().and_then(Path::file_name)));
    let (file, whole) = match last.rsplit_once('#').filter(|(file, _)| file.contains('.')) {
        Some((file, sheet)) => (file.into(), format!("{file} ({sheet})")),
        None => (last.clone(), last.clone()),
    };
    [file, whole.clone(), format!("{folder}/{whole}")]
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_title_says_no_more_than_tells_its_list_apart() {
        let names = ["/a/one.xlsx#Sheet", "/a/two.xlsx#East", "/a/two.xlsx#West", "/a/#3.csv", "/b/#3.csv", "one"];
        let names = names.map(String::from);
        let expected = ["one.xlsx", "two.xlsx (East)", "two.xlsx (West)", "a/#3.csv", "b/#3.csv", "one"];
        assert_eq!(names.each_ref().map(|name| title_of(name, &names)), expected);
    }
}
