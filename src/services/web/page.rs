//! Makes a search result safe to cache, store and show to a model.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::domain::privacy::{mask_mobiles, safe_line};
use crate::domain::review::Page;
use crate::domain::text::pattern;

const MAX_URL_BYTES: usize = 600;
const MAX_TITLE_CHARS: usize = 150;
const MAX_EXCERPT_CHARS: usize = 1000;
/// Each round undoes one layer of escaping.
const ROUNDS: usize = 3;

/// Scripts, styles and comments with their content, which an excerpt may cut off; Markdown images; tags that break a line.
static BLOCKS: LazyLock<Regex> = LazyLock::new(|| {
    let hidden = r"<script.*?(?:</script *>|$)|<style.*?(?:</style *>|$)|<!--.*?(?:-->|$)|!\[[^\]]*\]\([^)]*\)";
    pattern(&format!(r"(?is){hidden}|</?(?:br|p|div|li|tr|td|h[1-6])(?:[ /][^<>]*)?>"))
});

/// Other tags, which often highlight a word in mid-sentence; Markdown links, whose text stays; and its emphasis.
static INLINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</?[A-Za-z!][^<>]*>|\[([^\]]*)\]\((?:https?:|/)[^)]*\)|\*\*|#{2,} "));

/// `None` unless the URL is `http(s)` and free of mobile numbers: masking one would break the link.
pub(super) fn clean(url: &str, title: &str, text: &str) -> Option<Page> {
    let mut url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.set_username("").and(url.set_password(None)).ok()?;
    let url = String::from(url);
    (url.len() <= MAX_URL_BYTES && mask_mobiles(&url) == url).then(|| Page {
        url,
        title: plain_text(title, MAX_TITLE_CHARS),
        excerpt: plain_text(text, MAX_EXCERPT_CHARS),
    })
}

fn plain_text(marked_up: &str, longest: usize) -> String {
    let mut text = marked_up.to_owned();
    for _ in 0..ROUNDS {
        if !text.contains(['<', '&', '[', '*', '#']) {
            break;
        }
        let decoded = html_escape::decode_html_entities(&text);
        text = INLINE.replace_all(&BLOCKS.replace_all(&decoded, " "), "$1").into_owned();
    }
    // Any angle bracket left is prose or half a tag. Replace it, so that it is never read as markup.
    safe_line(&text.replace(['<', '＜'], "‹").replace(['>', '＞'], "›"), longest)
}
