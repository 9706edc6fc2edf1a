//! The search clients against invented replies of every known shape.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::domain::failure::Service;
use crate::domain::privacy::mask_mobiles;
use crate::services::gateway::RetryPolicy;

fn read(provider: Provider, status: u16, body: &Value) -> Result<Vec<Page>, Fault> {
    provider.read(&Reply { status, body: body.to_string().into(), ..Reply::default() }, &|_| true)
}

fn excerpt(text: &str) -> String {
    page::clean("https://food.example/1", "", text).unwrap().excerpt
}

#[test]
fn each_provider_gives_the_same_pages() {
    let page =
        Page { url: "https://food.example/1".into(), title: "海边小馆".into(), excerpt: "鱼很新鲜".into() };
    let bocha = |page| json!({"code": 200, "data": {"webPages": {"value": [page]}}});
    let plain = json!({"results": [{"title": page.title, "url": page.url, "content": page.excerpt}], "unresponsive_engines": [["x", "slow"]]});
    let replies = [
        (
            Provider::Bocha,
            bocha(json!({"name": page.title, "url": page.url, "snippet": "鱼", "summary": page.excerpt})),
        ),
        (
            Provider::Bocha,
            bocha(json!({"name": page.title, "url": page.url, "snippet": page.excerpt, "summary": null})),
        ),
        (Provider::Tavily, plain.clone()),
        (Provider::Searxng, plain),
    ];
    for (provider, body) in replies {
        assert_eq!(read(provider, 200, &body), Ok(vec![page.clone()]), "{body}");
    }
}

#[test]
fn finding_nothing_is_an_answer() {
    assert_eq!(read(Provider::Bocha, 200, &json!({"code": 200, "data": {}})), Ok(vec![]));
    assert_eq!(read(Provider::Searxng, 200, &json!({"results": [], "unresponsive_engines": []})), Ok(vec![]));
}

#[test]
fn irrelevant_pages_are_no_answer_while_the_useful_engines_are_blocked() {
    let is_blocked = |answering: &str, blocked: &str, is_relevant: bool| {
        let result = json!({"url": "https://tools.example/", "title": "Install", "engine": answering});
        let body = json!({"results": [result], "unresponsive_engines": [[blocked, "CAPTCHA"]]}).to_string().into();
        let read = Provider::Searxng.read(&Reply { status: 200, body, ..Reply::default() }, &|_| is_relevant);
        matches!(read, Err(Fault::Refused { kind: FailureKind::Blocked, .. }))
    };
    assert!(is_blocked("bing", "baidu", false));
    assert!(!is_blocked("bing", "baidu", true));
    assert!(!is_blocked("sogou", "baidu", false));
    assert!(!is_blocked("bing", "wikipedia", false));
}

#[test]
fn errors_mean_what_each_provider_means_by_them() {
    let cases = [
        (Provider::Bocha, 403, json!({"code": "403"}), Some(FailureKind::Quota)),
        (Provider::Bocha, 403, json!("<html>"), Some(FailureKind::Setup)),
        (Provider::Bocha, 200, json!({"code": "403"}), Some(FailureKind::Quota)),
        (Provider::Bocha, 400, json!({"message": "The API KEY is missing"}), Some(FailureKind::Setup)),
        (Provider::Bocha, 200, json!({"code": 200, "data": null}), Some(FailureKind::BadReply)),
        (Provider::Bocha, 429, json!({}), None),
        (Provider::Tavily, 401, json!({"detail": {"error": "No."}}), Some(FailureKind::Setup)),
        (Provider::Tavily, 433, json!({}), Some(FailureKind::Quota)),
        (Provider::Tavily, 422, json!({"detail": [{"msg": "Too long."}]}), Some(FailureKind::Rejected)),
        (Provider::Searxng, 403, json!("Forbidden"), Some(FailureKind::Setup)),
        (
            Provider::Searxng,
            200,
            json!({"results": [], "unresponsive_engines": [["x", "CAPTCHA"]]}),
            Some(FailureKind::Blocked),
        ),
    ];
    for (provider, status, body, expected) in cases {
        let kind = match read(provider, status, &body).unwrap_err() {
            Fault::Refused { kind, .. } | Fault::Temporary { kind, .. } => Some(kind),
            Fault::Throttled { .. } => None,
        };
        assert_eq!(kind, expected, "{provider} {status} {body}");
    }
}

#[test]
fn an_answer_starts_the_count_of_blocks_again() {
    let gateway = Arc::new(Gateway::for_tests(Service::Web, std::time::Duration::ZERO, RetryPolicy::default()));
    let web = WebSearch::new(Provider::Searxng, "http://127.0.0.1:1".into(), None, gateway);
    let is_outage = |engines: &[[&str; 2]]| {
        let body = json!({"results": [], "unresponsive_engines": engines}).to_string().into();
        let read = WebCall { web: &web, query: "面", has_relevant: &|_| true, cacheable: true }.read(&Reply {
            status: 200,
            body,
            ..Reply::default()
        });
        matches!(read, Err(Fault::Refused { kind: FailureKind::Outage, .. }))
    };
    let call = WebCall { web: &web, query: "面", has_relevant: &|_| true, cacheable: true };
    assert_eq!(call.cache_key().unwrap(), "searxng\nhttp://127.0.0.1:1\n面", "databases hold replies under this key");
    let blocked = [["x", "CAPTCHA"]];
    for _ in 0..2 {
        assert!(!is_outage(&[]) && (0..MAX_BLOCKS).all(|_| !is_outage(&blocked)));
    }
    assert!(is_outage(&blocked));
}

#[test]
fn a_base_url_may_already_name_the_endpoint() {
    let http = Client::new();
    for base in ["http://127.0.0.1:1", "http://127.0.0.1:1/v1", "http://127.0.0.1:1/v1/web-search"] {
        let request = Provider::Bocha.request(&http, base, "面").build().unwrap();
        assert_eq!(request.url().as_str(), "http://127.0.0.1:1/v1/web-search");
    }
}

#[test]
fn markup_goes_and_the_words_stay() {
    assert_eq!(excerpt("<p>鱼<em>很</em>鲜</p><SCRIPT>run()</script>汤&amp;饭<br/>好\0"), "鱼很鲜 汤&饭 好");
    assert_eq!(excerpt("**必点**[蒸鱼](https://x.example/a)![图](a.png)&lt;script&gt;run("), "必点蒸鱼");
    assert_eq!(excerpt("人均<80，电话138<b>0000</b>&#49;111"), "人均‹80，电话[mobile]");
}

#[test]
fn only_plain_web_urls_are_kept() {
    let kept = |url| page::clean(url, "", "").map(|page| page.url);
    assert_eq!(kept("HTTP://me:pw@Food.example/a b").as_deref(), Some("http://food.example/a%20b"));
    for url in [
        "javascript:run()",
        "ftp://food.example/",
        "/relative",
        "https://food.example/?tel=13800001111",
        "https://food.example/?tel=138 0000 1111",
        "https://food.example/%3138%30000%31111",
    ] {
        assert_eq!(kept(url), None, "{url}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_page_keeps_markup_or_a_mobile_number(
        text in r"([<>&;#\[\]()面🍜 \x00\u{200b}-]|</?b>|<script>|<!--|&lt|&amp;|&#0;|138|0000|１１１１){0,40}",
    ) {
        let body = json!({"results": [{"url": "https://food.example/1", "title": 7, "content": text}, null, text]});
        let pages = read(Provider::Tavily, 200, &body).unwrap();
        let excerpt = &pages[0].excerpt;
        prop_assert!(!excerpt.contains(['<', '>', '\0']));
        prop_assert_eq!(mask_mobiles(excerpt), excerpt.as_str());
    }
}
