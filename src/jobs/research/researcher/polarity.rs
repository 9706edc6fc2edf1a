//! Whether a quote is on a question's subject, and can stand for a yes or for a no.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::domain::text::{is_han, pattern, simplify};

/// The end of a clause. Chinese writers also end one with a space.
static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[,，。;；!！?？~～…]|\.(?: |$)|[^\x00-\x7f：] |但是?| but "));
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[不没无未勿冇难缺]|(?:^|[^特分区个级告差类])别|木有|莫得|并非|禁止|严禁|谢绝|拒绝|取消|[撤拆][了掉]|麻烦|头疼|噩梦|n['’]t|(?-u:\b)(?:no|not|never|none|hardly|cannot|without|lacks?|hard to|difficult|impossible)(?-u:\b)",
    )
});
/// These hold a negative character and deny nothing.
static NOT_NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "不得不|差不多|不错|不少|不过|不仅|不但|不管|不论|不愧|不贵|不远|不小|不难|不麻烦|不用担心|不用愁|不[用要][钱费]|不收费|不[大多]\\W*$|没想到|没问题|没得说|没话说|\
         无论|无敌|无比|无限|无线|无烟|无障碍|无压力|难得|难怪|难忘|别的",
    )
});
/// A clause that only answers the one before it: 问了包间，说没有.
static BARE_DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    let lead = "可是|不过|结果|居然|竟然|现在|已经|店员|老板|服务员|被告知|回答|[说是都也并]";
    pattern(&format!(r"^(?:{lead})*(?:没有|没了|木有|不行|不可以|不让|不能)[了的啊哦]?\W*$"))
});
/// A question or a wish states nothing.
static NO_STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[吗?？]\W*$|有没有|是否|能否|不知道|不清楚|不确定|要是|如果|希望|就好了|i wish|if only")
});
/// "Only the hall" is a no to private rooms.
static RESTRICTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"[只仅]|都是|全是|(?-u:\b)only(?-u:\b)"));
/// The words of a question that are not its subject.
static ASKING: LazyLock<Regex> = LazyLock::new(|| {
    let english = "is|are|it|there|they|does|do|can|has|have|the|you|any|for|or not";
    let chinese = "有没有|有无|是否|能否|可以|需要|提供|方便|请问|这家|餐厅";
    pattern(&format!(r"{chinese}|[有吗能是的要呢]|[不没]\W*$|(?-u:\b)(?:{english})(?-u:\b)"))
});
static LATIN_WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[a-z]{3,}"));
/// Characters that a question shares with quotes on any subject.
const COMMON_LETTERS: &str = "好很不没太大店";
/// Words for one subject that share no character.
const SYNONYMS: [&str; 8] = [
    "排队 等位 等号 等了 取号 叫号",
    "宠物 狗 猫",
    "孩 儿童 宝宝 亲子 小朋友 娃",
    "网 wifi wi-fi",
    "露台 露天 户外 室外 外摆 院子",
    "贵 便宜 实惠 划算 价",
    "人均 消费 价 钱 元 块 花了 每人 每位 一人 一位 一个人 ¥ ￥",
    "招牌 特色 推荐 必点",
];

/// Whether the words at `quote` in `page` can mean `answer` to the question `ask`.
///
/// Whole clauses are read, so that a quote cannot cut 停车 out of 停车不方便. Of several, those that name the question's
/// subject count: 有包间，就是不太好找 is a yes to private rooms.
pub(super) fn allows(answer: bool, ask: &str, page: &str, quote: &Range<usize>) -> bool {
    let whole_ask = without_a_not_a(&plain(ask));
    let ask = ASKING.replace_all(&whole_ask, " ");
    let clauses = clauses_at(page, quote);
    let subjects = subjects(&ask);
    let names_subject = |clause: &String| subjects.iter().any(|subject| clause.contains(subject));
    let is_named = clauses.iter().any(names_subject);
    let is_on_subject = |clause: &String| if is_named { names_subject(clause) } else { is_related(&ask, clause) };
    if !clauses.iter().any(is_on_subject) {
        return !answer && clauses.iter().any(|clause| RESTRICTION.is_match(clause) && !NO_STATEMENT.is_match(clause));
    }
    let counts = |clause: &&String| is_on_subject(clause) || BARE_DENIAL.is_match(clause);
    let statements: Vec<_> = clauses.iter().filter(counts).filter(|clause| !NO_STATEMENT.is_match(clause)).collect();

    // In 不用排队吗 the negation belongs to the subject, and a quote that repeats it says yes.
    let own = NEGATION.find(&ask).map(|found| found.as_str());
    // 不收费 denies nothing, unless the question is 收费吗.
    let unless_asked = |found: &Captures| {
        let word = found[0].trim_end_matches(|letter: char| !letter.is_alphanumeric());
        let is_asked = !whole_ask.contains(word) && whole_ask.contains(word.trim_start_matches(['不', '无']));
        if is_asked { word.to_owned() } else { " ".to_owned() }
    };
    let is_negated = |clause: &&String| {
        let clause = own.map_or_else(|| (*clause).clone(), |own| clause.replacen(own, "", 1));
        NEGATION.is_match(&NOT_NEGATION.replace_all(&clause, &unless_asked))
    };
    let lacks_own = own.is_some_and(|own| !statements.iter().any(|clause| clause.contains(own)));
    let is_denied = lacks_own || statements.iter().any(is_negated);
    !statements.is_empty() && answer != is_denied
}

/// Whether the clauses at `quote` may be about what a question for a number or for words asks.
pub(super) fn is_on_subject(ask: &str, page: &str, quote: &Range<usize>) -> bool {
    // 人 would tie 人均 to 人很多, and 多 would tie it to anything.
    let ask =
        ["多少", "多久", "多长", "什么", "哪些", "几"].iter().fold(plain(ask), |ask, word| ask.replace(word, " "));
    let ask = ASKING.replace_all(&ask, " ").replace("人均", "消费均");
    clauses_at(page, quote).iter().any(|clause| is_related(&ask, clause))
}

/// 辣不辣 asks the same as 辣吗, and its 不 denies nothing.
fn without_a_not_a(ask: &str) -> String {
    ask.chars().fold(ask.to_owned(), |text, letter| text.replace(&format!("{letter}不{letter}"), &letter.to_string()))
}

/// Whether `clause` may be about the subject of `ask` in other words: 包厢 for 包间. Only Chinese can be judged.
fn is_related(ask: &str, clause: &str) -> bool {
    let is_shared = |letter: char| is_han(letter) && !COMMON_LETTERS.contains(letter) && clause.contains(letter);
    let has_one = |text: &str, words: &str| words.split(' ').any(|word| text.contains(word));
    !ask.chars().any(is_han)
        || ask.chars().any(is_shared)
        || SYNONYMS.into_iter().any(|words| has_one(ask, words) && has_one(clause, words))
}

fn plain(text: &str) -> String {
    simplify(text).to_lowercase()
}

/// The clauses that `quote` touches, and a bare denial just after them.
fn clauses_at(page: &str, quote: &Range<usize>) -> Vec<String> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for end in CLAUSE_END.find_iter(page).map(|found| found.end()).chain([page.len()]) {
        let clause = &page[start..end];
        if start >= quote.end {
            clauses.extend(Some(plain(clause)).filter(|next| BARE_DENIAL.is_match(next)));
            break;
        }
        clauses.extend((end > quote.start).then(|| plain(clause)));
        start = end;
    }
    clauses
}

/// Each pair of Chinese characters, and each Latin word.
fn subjects(ask: &str) -> Vec<String> {
    let letters: Vec<char> = ask.chars().collect();
    let pairs = letters.windows(2).filter(|pair| pair.iter().copied().all(is_han)).map(String::from_iter);
    pairs.chain(LATIN_WORD.find_iter(ask).map(|word| word.as_str().to_owned())).collect()
}
