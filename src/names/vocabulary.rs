//! The common words of restaurant names, which say what a place is but not which one.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::domain::region::Gazetteer;

/// Words for an eatery of any sort, longest first.
const HOUSES: &str = "restaurant 大酒楼 大饭店 专门店 专卖店 餐饮店 餐厅 餐馆 饭店 饭馆 饭庄 菜馆 酒楼 酒家 食府 小馆 餐饮 连锁 美食 \
    小店 店 馆 铺";
/// What is served, how, and in what sort of room.
const FOOD: &str = "火锅 烧烤 小吃 快餐 料理 咖啡 奶茶 甜品 蛋糕 面包 烘焙 西点 糕点 点心 海鲜 河鲜 湖鲜 自助 食堂 饭堂 超市 排档 大排档 \
    酒吧 酒馆 酒场 酒屋 啤酒 精酿 居酒屋 茶楼 茶室 茶饮 饮品 鲜果 果茶 水果 酸奶 冰淇淋 私房 私厨 小厨 厨房 家宴 家常 农家 土菜 小炒 热炒 \
    中餐 西餐 简餐 早餐 早点 早茶 夜宵 宵夜 便当 套餐 轻食 沙拉 素食 蔬食 寿司 刺身 铁板 烧鸟 披萨 比萨 汉堡 三明治 咖喱 牛排 鸡排 \
    拉面 米线 米粉 馄饨 水饺 饺子 包子 馒头 生煎 小笼 烧麦 年糕 豆腐 豆浆 凉皮 肉夹馍 盖浇 煲仔 香锅 干锅 地锅 麻辣 麻辣烫 冒菜 \
    酸菜 龙虾 小龙虾 牛蛙 螺蛳 黄焖 猪脚 排骨 肥肠 花甲 卤味 熟食 炭火 泥炉 手擀 手打 过桥 脆皮 打边炉 大厨 宴会 大堂 粉丝 杂粮 骨头 瓦罐 砂锅 麻花 抄手 云吞 肠粉 板面 刀削 盖饭 木桶 油条 \
    coffee cafe tea bar bistro bakery kitchen grill pizza burger burgers steak steakhouse sushi hotpot bbq noodles brunch";
const FOOD_CHARACTERS: &str =
    "面饭菜汤粉饺包饼粥糕茶酒奶鸡鸭鹅鱼虾蟹蛙牛羊猪肉蛋锅煲串烤烧炸炒蒸煮炖卤涮拌煎焖捞烩酱腊馅味餐厅吧屋坊房";
/// Praise and styles, which describe only together with a word for food.
const MANNER: &str = "正宗 传统 特色 精品 品质 创意 时尚 新派 经典 地道 秘制 手工 现做 老字号 老牌 清真 中国 中华 中式 西式 日式 韩式 港式 \
    泰式 意式 法式 美式 台式 广式 日本 韩国 泰国 越南 印度 意大利 东北 西北 江南 潮汕 客家 本帮 杭帮 淮扬 江浙 风味 融合 主题 音乐 花园 \
    庭院 景观 养生 滋补 and the";
const MANNER_CHARACTERS: &str = "老大小鲜香辣川湘粤鲁浙徽京闽";
/// Eateries as a class: nobody who types one of these alone means a name.
const KINDS: &str = "火锅 烧烤 烤肉 烤鸭 小吃 快餐 咖啡 咖啡厅 奶茶 甜品 海鲜 自助餐 酒吧 西 中 西餐 中餐 早餐 日料 日本料理 面 川 湘 粤 \
    川菜 湘菜 粤菜 素食 清真 茶 披萨 汉堡 吃的 吃饭的地方 cafe coffee coffeeshop";
/// Endings of the names of roads, buildings and areas.
const PLACE_ENDINGS: &str = "路 街 道 巷 弄 胡同 广场 中心 大厦 大楼 商场 百货 商城 城 站 机场 区 镇 村 苑 公园 园 桥 大学 学院 医院 寺 \
    号 号楼 层 mall plaza road";
/// A part of a brand's premises that is not its restaurant.
const ANNEXES: &str = "停车场 停车点 停车位 停车库 出入口 公司 办公室 办公楼 办事处 总部 仓库 配送中心 中央厨房 工厂 宿舍 培训中心 公交站 \
    充电站 卫生间 洗手间 甜品站 取餐点 自提点 外送 外卖 宅急送";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Manner,
    Food,
}

/// Every common word with its class, and every mere beginning of one with `None`.
static LEXICON: LazyLock<HashMap<String, Option<Word>>> = LazyLock::new(|| {
    let mut lexicon = HashMap::new();
    let mut add = |word: &str, class| {
        for (at, _) in word.char_indices().skip(1) {
            lexicon.entry(word.split_at(at).0.to_owned()).or_default();
        }
        lexicon.insert(word.to_owned(), Some(class));
    };
    for area in Gazetteer::major().areas() {
        add(&area.name, Word::Manner);
        add(&area.short_name(), Word::Manner);
    }
    let lists =
        [(MANNER, MANNER_CHARACTERS, Word::Manner), (HOUSES, "", Word::Food), (FOOD, FOOD_CHARACTERS, Word::Food)];
    for (words, characters, class) in lists {
        words.split_whitespace().chain(characters.split_inclusive(|_| true)).for_each(|word| add(word, class));
    }
    lexicon
});

/// `text` without the last word, if that only says "restaurant".
pub fn without_house(text: &str) -> &str {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| HOUSES.split_whitespace().collect());
    WORDS.iter().find_map(|word| text.strip_suffix(word)).unwrap_or(text)
}

/// Whether folded `text` says no more than "restaurant".
pub fn is_house(text: &str) -> bool {
    without_house(without_house(text)).is_empty()
}

/// Whether folded `text` is a class of eatery, such as 火锅店.
pub fn is_kind(text: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KINDS.split_whitespace().collect());
    is_house(text) || WORDS.contains(text) || WORDS.contains(without_house(text))
}

/// Whether folded `text` is made of common words alone, such as 正宗牛肉面馆.
pub fn is_common(text: &str) -> bool {
    last_common_word(text).is_some()
}

/// Whether folded `text` is common words that end in food, so that it can trail a brand without naming a place.
pub fn is_descriptor(text: &str) -> bool {
    last_common_word(text) == Some(Word::Food)
}

/// A folded name without the common words that it ends in.
pub fn own_part(text: &str) -> &str {
    text.char_indices().map(|(at, _)| text.split_at(at)).find(|(_, rest)| is_common(rest)).map_or(text, |(own, _)| own)
}

/// Whether the folded start of a name could tell one business from another. 王记 and 老李 cannot.
pub fn is_distinctive(text: &str) -> bool {
    let own = own_part(text);
    let mut letters = own.chars();
    match (letters.next(), letters.next(), letters.next()) {
        (None, ..) => false,
        // One character and a dish can be a brand, but not one character and 店.
        (Some(first), None, _) => text.chars().count() > 1 && !first.is_ascii() && without_house(text) != own,
        (Some(first), Some(second), None) => {
            !(first.is_ascii_alphabetic() || "老小阿".contains(first) || "记氏家姐哥嫂州县".contains(second))
        }
        _ => true,
    }
}

/// Whether folded `text` ends as the names of branches, roads and buildings do.
pub fn is_place_like(text: &str) -> bool {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| PLACE_ENDINGS.split_whitespace().collect());
    let is_named = |stem: &str| !is_common(stem) && !stem.ends_with(|c| FOOD_CHARACTERS.contains(c) || c == '老');
    text.strip_suffix('店').is_some_and(|stem| !stem.is_empty() && is_named(stem) && !is_descriptor(text))
        || (WORDS.iter().any(|ending| text.ends_with(ending))
            && !["味道", "地道", "之道"].iter().any(|word| text.ends_with(word)))
}

/// The words in a folded name that mark a car park, an office or a hatch.
pub fn annex_words(name: &str) -> impl Iterator<Item = &'static str> {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| ANNEXES.split_whitespace().collect());
    WORDS.iter().copied().filter(move |word| name.contains(word))
}

/// The class of the last word, if `text` can be cut into common words.
fn last_common_word(text: &str) -> Option<Word> {
    // Bit n says that the first n bytes are common words. Nothing longer than the bits is a mere description.
    if text.is_empty() || text.len() >= u128::BITS as usize {
        return None;
    }
    let (mut reached, mut last) = (1_u128, None);
    for (start, _) in text.char_indices() {
        if reached >> start == 0 {
            return None;
        }
        if reached & (1 << start) == 0 {
            continue;
        }
        let rest = text.get(start..)?;
        for (at, c) in rest.char_indices() {
            let end = at + c.len_utf8();
            let Some(word) = rest.get(..end).and_then(|piece| LEXICON.get(piece)) else { break };
            if word.is_some() {
                reached |= 1 << (start + end);
            }
            if end == rest.len() {
                last = last.max(*word);
            }
        }
    }
    last
}

/// Whether the last word of folded `text` is one for food or for an eatery.
pub fn ends_in_food(text: &str) -> bool {
    text.char_indices().rev().take(4).any(|(at, _)| text.get(at..).is_some_and(|end| is_descriptor(end) && end != "店"))
}

/// The lines of a word list, without blank lines and comments.
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}
