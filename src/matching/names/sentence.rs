//! Finds the name, and the landmark that it should be near, in a whole sentence.

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::is_common;
use crate::domain::text::pattern;

/// How close to a landmark the place must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closeness {
    /// The nearest, however far.
    Nearest,
    /// The nearest, if it is within reach.
    Near,
}

/// What a sentence asks for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub name: String,
    pub closeness: Option<Closeness>,
    /// `None` with a closeness means "near me", which only the row's other cells can place.
    pub landmark: Option<String>,
}

const COURTESY: &str = "请问|请你|请|麻烦你|麻烦您|麻烦|劳驾|你好|您好|能不能|能否|可不可以|可以|你能|能|帮我们|帮我|帮忙|给我|替我|\
    我们?(?:最近|今天|明天|今晚|晚上|中午|周末)?想要?|我们要|我要|我需要|想要?|告诉我|有没有";
const VERB: &str = "查询|查找|查看|查一查|查查|查|搜索|搜一搜|搜搜|搜|找一找|找找|寻找|找到|找|看一看|看看|看|了解|知道|问问|问|推荐|导航到|导航去|去吃|去|吃|喝";
const FACT: &str = "详细信息|基本信息|详细地址|信息|资料|详情|地址|位置|联系电话|联系方式|电话号码|电话|营业时间|人均消费|人均价格|人均|价格|评分|评价|口碑";
const QUESTION: &str = "在哪里|在哪儿|在哪|在什么地方|怎么走|怎么去|怎么样|好不好吃|好吃吗|是哪一?[家个间]店?|是多少|是什么|多少钱|多少|有哪些|\
    几点[开关]门|几点营业|开门了?吗|可以吗|好吗|行吗|谢谢你|谢谢|多谢|感谢|吗|呢";
const WHICH: &str = "(?:[那哪这]一?|一)[家个间]";

/// A polite opening, such as 请帮我查. Most need a verb, since 想你 and 请客 can begin a name.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let sure =
        "请问|麻烦问|帮我|帮忙|告诉我|有没有|查询|查找|搜索|导航到|导航去|[查找搜看问]一?下|查查|找找|[找查]一[家个]";
    let lead = format!("(?:(?:{COURTESY}) ?)+(?:{VERB})|(?:(?:{COURTESY}) ?)*(?:{sure})");
    pattern(&format!("(?:{lead})(?:{VERB})?(?:一下|下 )?(?:{WHICH})?[ :]*"))
});
static CLOSING: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?:(?:这家店?)?[ 的和及与、还有]*(?:{FACT})|{QUESTION}|这家店|[ ,.。!?~])+$")));
static ENGLISH_OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let lead =
        "please|can you|could you|help me|find me|find|look up|search for|show me|where is|where's|what is|which is";
    pattern(&format!("(?i-u)^(?:(?:{lead}),? )+(?:the |an? )?|,? please[.?!]?$"))
});
/// As in a pasted list. A digit after it would make it a decimal.
static LIST_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\(?[0-9]{1,3}[.、)] ?([^0-9 ])"));
static STANDPOINT: LazyLock<Regex> =
    LazyLock::new(|| pattern("^我们?(?:现在|目前|正|就)?住?在(.+?)(?:附近|这边|这里)?$"));
static FILLER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        "^(?:的|是|有没有|有什么|有|找?{WHICH}| )+|(?:的|在|有没有|{WHICH}(?:分店|门店|店)?|的(?:分店|门店|店)|[ ,(-])+$"
    ))
});

/// 门店 after a name is any of its shops, but 东门店 is one of them.
static ANY_BRANCH: LazyLock<Regex> = LazyLock::new(|| pattern("^(.+[^东南西北前后正大校城 ]) ?(?:门店|分店|店铺)$"));

/// Each has a `landmark`, and the name `before` or `after` it. The first that gives a name is taken.
static PHRASINGS: LazyLock<Vec<(Closeness, Regex)>> = LazyLock::new(|| {
    use Closeness::{Near, Nearest};
    let from = "(?:距离|离|距|靠近|挨着)";
    let around = "(?:附近|周边|周围|旁边|一带)";
    let travel = "(?:出发|步行|走路|走|开车|打车|骑车|过去)+";
    let beside = "(?:边上|对面|门口|楼下|隔壁|跟前|那边|旁|边)";
    [
        (Nearest, format!("^(?<before>|.*[ ,])(?:从|跟|和|与|到)(?<landmark>.+?)(?:{travel}|的?距离|离得)最近(?<after>.*)$")),
        (Nearest, format!("^(?<before>.*?){from}(?<landmark>.+?){around}?(?:{travel}|直线距离|距离)?最近(?<after>.*)$")),
        (Nearest, "^(?<before>.*?)最(?:靠近|接近)(?<landmark>[^的]+)(?<after>.*)$".into()),
        (Near, format!("^(?<before>.*?){from}(?<landmark>.+?)(?:比较近|较近|很近|不远|近一?点儿?|近)(?<after>的.*|\\)?)$")),
        (Nearest, format!("^(?:(?<before>.+)[ ,(在])?(?<landmark>.*?){around}?最近(?<after>\\)?|的(?:{WHICH})?(?:分店|门店|店)?\\)?)$")),
        (Nearest, format!("^(?<landmark>.*?){around}?[ ,]*最近(?<after>(?:的|一家).+)$")),
        (Near, format!("^(?<before>.+?)[ ,(]+(?:{around}|靠近|地标) ?:(?<landmark>[^)]+)\\)?$")),
        (Near, format!("^(?<before>.+)[ ,(在](?<landmark>.+?)(?:{around}|{beside})(?:的?(?:{WHICH})?|的(?:{WHICH})?(?:分店|门店|店))\\)?$")),
        (Near, format!("^(?:位于|在)?(?<landmark>[^(]*?){around}(?<after>[^)]{{2}}.*)$")),
        (Near, format!("^(?:位于|在)?(?<landmark>[^(]{{2,}}?){beside}(?<after>(?:[的 ]|{WHICH}).+)$")),
        (Near, "^(?<before>.*?)(?:靠近|邻近|临近|紧邻|挨着|[ (]近)(?<landmark>[^的)]+[^的)店])\\)?(?<after>的.*)?$".into()),
        (Nearest, "^(?i-u:(?:the )?(?:nearest|closest) )(?<after>.+?)(?i-u: (?:to|from|near) (?:the )?)(?<landmark>.+)$".into()),
        (Nearest, "^(?<before>.+?)(?i-u: (?:nearest|closest)(?: to)? (?:the )?)(?<landmark>.+)$".into()),
        (Near, "^(?<before>.+?)(?i-u: (?:near|close to|next to) (?:the )?)(?<landmark>.+)$".into()),
    ]
    .into_iter()
    .map(|(closeness, text)| (closeness, pattern(&text)))
    .collect()
});

/// Reads tidied, simplified text.
pub fn read(text: &str) -> Request {
    let (asked, standpoint) = main_clause(&LIST_NUMBER.replace(text, "$1"));
    let mut request = relation(&asked).unwrap_or(Request { name: asked, ..Request::default() });
    if request.landmark.is_none() && standpoint.is_some() {
        request.closeness.get_or_insert(Closeness::Near);
        request.landmark = standpoint;
    }
    // A short text such as 想吃烤鱼 is a name: without 想吃, only a dish would be left.
    let was_a_name = request.closeness.is_none() && text.chars().count() < 6 && is_common(&request.name);
    if was_a_name || !request.name.chars().any(char::is_alphanumeric) {
        return Request { name: text.to_owned(), ..Request::default() };
    }
    request
}

/// What is asked for, without courtesies and asides, and where the writer says they are.
fn main_clause(text: &str) -> (String, Option<String>) {
    let text = ENGLISH_OPENING.replace_all(text, "");
    let mut kept = Vec::new();
    let mut standpoint = None;
    let mut asked = false;
    for clause in text.split([',', '。', '!', '?', ';']).map(str::trim) {
        if let Some(found) = STANDPOINT.captures(clause).filter(|_| clause != text && !clause.contains('的')) {
            standpoint = found.get(1).map(|place| place.as_str().to_owned());
            continue;
        }
        // Only a long clause has a preamble: a short one with such words inside is a name.
        let opening = OPENING.find(clause).filter(|found| found.start() == 0 || clause.chars().count() > 12);
        let body = opening.map_or(clause, |found| clause.get(found.end()..).unwrap_or_default());
        // In 东门附近有没有面馆 the question stands between the landmark and the name.
        let preamble = opening
            .and_then(|found| clause.get(..found.start()))
            .filter(|text| ["附近", "周边", "周围", "旁边"].iter().any(|word| text.ends_with(word)));
        let body = format!("{}{}", preamble.unwrap_or_default(), CLOSING.replace(body, ""));
        let is_located = mentions_distance(&body) && relation(&format!("名 {body}")).is_some();
        if body.is_empty() || ["你好", "您好", "请问", "麻烦了"].contains(&&*body) || (asked && !is_located) {
            continue;
        }
        if opening.is_some() || (is_located && relation(&body).is_some()) {
            kept.retain(|earlier: &String| {
                mentions_distance(earlier) && relation(&format!("名 {earlier}")).is_some() && !is_located
            });
            asked = true;
        }
        kept.push(body);
    }
    (kept.join(" "), standpoint)
}

/// A quick check that saves running the patterns on most keywords.
fn mentions_distance(text: &str) -> bool {
    text.contains(['近', '旁', '边', '周', '带', '远', '对', '门', '楼', '隔', '跟', '邻', '挨'])
        || ["near", "clos", "next"].iter().any(|word| text.to_ascii_lowercase().contains(word))
}

fn relation(text: &str) -> Option<Request> {
    if !mentions_distance(text) {
        return None;
    }
    PHRASINGS.iter().find_map(|(closeness, phrasing)| {
        let found = phrasing.captures(text)?;
        let part = |name| FILLER.replace_all(found.name(name).map_or("", |part| part.as_str()), "").into_owned();
        let before = part("before");
        let after = part("after");
        let is_name = |text: &str| !["", "店", "分店", "门店", "家"].contains(&text.trim_end_matches(')'));
        let (name, rest) =
            if is_name(&after) { (after, before) } else { (Some(before).filter(|text| is_name(text))?, String::new()) };
        let landmark = found.name("landmark")?.as_str().trim_matches([' ', ',']);
        let is_here =
            ["", "我", "我们", "这", "这里", "这儿", "我这", "我这里", "我家", "me", "here"].contains(&landmark);
        // What stands before 离 when the name follows is a city, if anything.
        let name = if rest.is_empty() || rest.chars().count() > 4 {
            name
        } else {
            format!("{} {name}", rest.trim_start_matches('在'))
        };
        let name = ANY_BRANCH.replace(&name, "$1").into_owned();
        Some(Request { name, closeness: Some(*closeness), landmark: (!is_here).then(|| landmark.to_owned()) })
    })
}
