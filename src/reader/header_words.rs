//! What the words of a header say about a list's column.
//!
//! A header is a compound whose last telling word is its meaning, in Chinese as in English: 店铺地址 is an address,
//! 门店编号 is a number, 城市名称 is a city. It is *plain* when every word in it is known. Only plain headers prove
//! that a row is the header, because 外婆餐厅 and "Green Restaurant" end in a telling word too.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::Role;
use super::cells::clean;
use crate::domain::text::pattern;
use crate::messages::{Locale, Message};

/// The start of the name of every column that an export adds.
const OUR_PREFIX: &str = "enrich_";
pub const MAX_HEADER_CHARS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Word {
    Is(Role),
    /// A kind of business.
    Shop,
    Name,
    /// Coordinates or an address, as the cells show.
    Location,
    /// Something with no role.
    Other,
    /// "Contact": "contact name" is a person, but "contact phone" is just a phone.
    Contact,
    /// Changes nothing about the word beside it.
    Filler,
    /// An identifier, except after a word for telephone.
    Number,
    Unknown,
}

const VOCABULARY: [(Word, &str); 16] = [
    (Word::Is(Role::Keyword), "keyword keywords query 关键词 关键字 關鍵詞 關鍵字 搜索词 查询词 检索词"),
    (Word::Is(Role::City), "city cities town 城市 地市 地级市 市 省市 縣市"),
    (Word::Is(Role::Address), "address addresses addr street 地址 住址 店址"),
    (Word::Is(Role::Near), "near nearby landmark 附近 地标 地標 靠近 临近 周边"),
    (Word::Is(Role::Phone), "phone phones telephone tel mobile 电话 電話 手机 手機 座机 联系方式"),
    (Word::Is(Role::Lng), "lng lon long longitude 经度 經度"),
    (Word::Is(Role::Lat), "lat latitude 纬度 緯度 维度"),
    (Word::Is(Role::Coordinates), "coordinates coordinate coords 经纬度 經緯度 坐标 座標 坐標"),
    (Word::Is(Role::Notes), "notes note remark remarks comment memo 备注 備註 附注 说明"),
    (
        Word::Shop,
        "restaurant restaurants shop shops store stores merchant business venue place poi outlet eatery vendor \
         店 餐厅 餐廳 餐馆 餐館 饭店 飯店 饭馆 商铺 商鋪 店铺 店鋪 店舖 门店 門店 商户 商戶 商家 店家 商店",
    ),
    (Word::Name, "name names title 名称 名稱 名字 名 全称 全名 简称 标题"),
    (Word::Location, "location position 位置 地点 地點"),
    (
        Word::Other,
        "id code type category cuisine rating score price cost count url link date time status email mail ip web \
         website province district country region area owner manager user customer first last file dish tag hours \
         reviews index 编号 編號 编码 代码 序号 序號 类型 類型 类别 分类 品类 菜系 评分 星级 价格 人均 数 数量 评论 \
         链接 网址 日期 时间 状态 邮箱 邮件 省 省份 区 区县 区域 地区 商圈 国家 负责人 店长 姓名 用户 客户 \
         菜 菜品 文件 标签 等级 排名",
    ),
    (
        Word::Filler,
        "of search term target full detailed chinese english zh cn en gps gcj wgs bd amap baidu \
         所在 所在地 所属 详细 詳細 具体 完整 联系 聯繫 聯絡 目标 搜索 查询 待查 中文 英文 经营 信息 地理 的 高德 百度",
    ),
    (Word::Contact, "contact 联系人"),
    (Word::Number, "number no num 号 號 号码 號碼"),
];

static WORDS: LazyLock<HashMap<&str, Word>> = LazyLock::new(|| {
    VOCABULARY.iter().flat_map(|&(word, spellings)| spellings.split(' ').map(move |text| (text, word))).collect()
});

/// What one header cell says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Meaning {
    pub role: Option<Role>,
    /// Whether every word of it is known.
    pub plain: bool,
    /// Among columns of one role, the greatest wins.
    pub rank: u8,
}

/// The rank of a header that is only a kind of business, such as 餐厅.
pub const SHOP_RANK: u8 = 4;
/// The rank of "location", which is an address unless its cells are coordinates.
pub const LOCATION_RANK: u8 = 1;

impl Meaning {
    pub fn of(header: &str) -> Self {
        if header.chars().nth(MAX_HEADER_CHARS).is_some() {
            return Self::default();
        }
        let header = clean(header).nfkc().collect::<String>().replace(" of the ", " of ");
        if is_ours(&header) {
            return Self { role: None, plain: true, rank: 0 };
        }
        // Brackets are ignored, as in 店名(必填), unless the rest of the header means nothing.
        let (main, aside) = header.split_once(['(', '[', '【']).unwrap_or((&header, ""));
        match Self::of_words(&words(main)) {
            Self { role: None, plain: false, .. } if !aside.is_empty() => {
                let meaning = Self::of_words(&words(aside));
                Self { plain: meaning.plain && main.is_empty(), ..meaning }
            }
            // A cell that ends in 名称 is a header, never a restaurant's name.
            meaning => Self { plain: meaning.plain || main.trim_end().ends_with("名称"), ..meaning },
        }
    }

    fn of_words(words: &[Word]) -> Self {
        let mut telling: Vec<_> = words.iter().copied().filter(|&word| word != Word::Filler).collect();
        // A bilingual header, such as "店名 Name", repeats its meaning.
        telling.dedup();
        let has = |word| telling.contains(&word);
        let (role, rank) = match telling[..] {
            _ if has(Word::Is(Role::Lng)) && has(Word::Is(Role::Lat)) => (Some(Role::Coordinates), 3),
            [.., Word::Is(axis @ (Role::Lng | Role::Lat)), Word::Is(Role::Coordinates)] => (Some(axis), 3),
            [Word::Is(Role::Near), Word::Other | Word::Location] => (Some(Role::Near), 3),
            [.., Word::Other | Word::Contact | Word::Number, Word::Name]
            | [.., Word::Other, Word::Is(Role::Address | Role::Phone)] => (None, 0),
            [.., Word::Is(Role::Phone), Word::Number] => (Some(Role::Phone), 3),
            [.., Word::Is(Role::Keyword)] => (Some(Role::Keyword), 6),
            [.., Word::Is(role), Word::Name] | [.., Word::Is(role)] => (Some(role), 3),
            [.., Word::Shop, Word::Name] | [Word::Name, Word::Shop] => (Some(Role::Keyword), 5),
            [.., Word::Shop] => (Some(Role::Keyword), SHOP_RANK),
            [.., Word::Name] => (Some(Role::Keyword), 3),
            [.., Word::Location] => (Some(Role::Address), LOCATION_RANK),
            // Unknown words may follow a hint ("Address line 1", 电话2), but not the keyword: 餐厅面积 is no name.
            [Word::Is(role), Word::Unknown, ..] | [Word::Shop, Word::Is(role), Word::Unknown]
                if !matches!(role, Role::Keyword | Role::City) && !has(Word::Other) =>
            {
                (Some(role), 2)
            }
            _ => (None, 0),
        };
        // 城市餐厅 and "First Restaurant" consist of header words, but may be restaurants' names.
        let could_be_a_name = rank == SHOP_RANK && telling.len() > 1;
        let plain = !telling.is_empty() && !has(Word::Unknown) && !could_be_a_name;
        Self { role, plain, rank }
    }
}

pub fn is_ours(header: &str) -> bool {
    header.get(..OUR_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(OUR_PREFIX))
}

/// Whether it is the header of an export's row keys, in either language.
pub fn is_row_key(header: &str) -> bool {
    let names = [Locale::En, Locale::Zh].map(|locale| locale.show(Message::term("export-column", "row_key")));
    names.iter().any(|name| header.eq_ignore_ascii_case(&format!("{OUR_PREFIX}{name}")))
}

/// Whether any word of a header stands for `role`.
pub fn mentions(header: &str, role: Role) -> bool {
    header.chars().nth(MAX_HEADER_CHARS).is_none() && words(header).contains(&Word::Is(role))
}

/// Whether a header such as `lat,lng` puts the latitude first.
pub fn starts_with_latitude(header: &str) -> bool {
    words(header).into_iter().find(|word| matches!(word, Word::Is(Role::Lng | Role::Lat))) == Some(Word::Is(Role::Lat))
}

/// Cuts a header into words: Latin ones at spaces, marks and capitals, Chinese ones by the longest that is known.
fn words(header: &str) -> Vec<Word> {
    // Chinese headers are often spaced out to fill their cell: 地 址.
    static SPACING: LazyLock<Regex> = LazyLock::new(|| pattern(r"([^\x00-\x7F]) +"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let mut chinese: Vec<_> = WORDS.keys().copied().filter(|word| !word.is_ascii()).collect();
        chinese.sort_by_key(|word| Reverse(word.len()));
        pattern(&format!(r"[A-Z]*[a-z]+|[A-Z]+|[0-9]+|{}|[^\x00-\x7F]", chinese.join("|")))
    });
    let mut words = Vec::new();
    for text in WORD.find_iter(&SPACING.replace_all(header, "$1")).map(|found| found.as_str().to_ascii_lowercase()) {
        // One word, or two run together as in `shopname` and `PHONENUMBER`.
        let halves = |at| Some([*WORDS.get(text.get(..at)?)?, *WORDS.get(text.get(at..)?)?]);
        match (WORDS.get(&text[..]), (2..text.len()).find_map(halves)) {
            (Some(&word), _) => words.push(word),
            (_, Some(halves)) => words.extend(halves),
            // The digits of WGS84, GCJ-02 and BD09.
            _ if words.last() == Some(&Word::Filler) && matches!(&text[..], "84" | "02" | "09") => {}
            _ => words.extend(text.starts_with(char::is_alphanumeric).then_some(Word::Unknown)),
        }
    }
    words
}
