//! The words of an opening-hours text.

/// Minutes from one midnight to the next.
pub const MIDNIGHT: u16 = 24 * 60;

/// A set of weekdays. The lowest bit is Monday.
pub type Days = u8;
pub const EVERY_DAY: Days = 0x7F;
const WEEKEND: Days = 0x60;
/// Holidays are no day of the ordinary week.
const HOLIDAYS: Days = 0;

/// Far longer than any week. It bounds the work of comparing each rule with the others.
const MAX_TEXT_BYTES: usize = 4096;
const RANGE_MARKS: [&str; 6] = ["-", "至", "到", "~", "–", "—"];
const ENGLISH_DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const CHINESE_DAYS: [&[&str]; 7] = [&["一"], &["二"], &["三"], &["四"], &["五"], &["六"], &["日", "天"]];
const ALL_DAY: Token = Token::Open(Span { opens: 0, closes: MIDNIGHT });

/// Longer phrases stand before the shorter ones that they start with.
const PHRASES: [(&[&str], Option<Token>); 9] = [
    (
        &["全天关闭", "全天不开放", "全天休息", "不营业", "不开放", "休息", "店休", "关闭", "closed", "off"],
        Some(Token::Closed),
    ),
    (&["24/7", "全天24小时", "24小时", "全天"], Some(ALL_DAY)),
    (&["每天", "每日", "daily"], Some(Token::Days(EVERY_DAY))),
    (&["工作日"], Some(Token::Days(EVERY_DAY & !WEEKEND))),
    (&["周末", "双休日"], Some(Token::Days(WEEKEND))),
    (
        &["法定节假日", "节假日", "元旦节", "元旦", "春节", "清明节", "劳动节", "端午节", "中秋节", "国庆节", "ph"],
        Some(Token::Days(HOLIDAYS)),
    ),
    (&[";"], Some(Token::Break)),
    (&["营业时间", "营业", "开放", "全年无休", "全年", "01/01-12/31", "1/1-12/31", "午市", "晚市", "早市"], None),
    (&[",", "、", ":", "。", "及", "和", "/"], None),
];

/// Minutes from the start of a day. `closes` is after `opens`, and may be in the next day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub opens: u16,
    pub closes: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Days(Days),
    /// A date with its year, or a range of them.
    Date,
    Open(Span),
    Closed,
    Break,
    /// Marks a text that names its days as OpenStreetMap does.
    OpenStreetMap,
}

/// `None` when any part of `text` is not understood.
pub fn read(text: &str) -> Option<Vec<Token>> {
    if text.len() > MAX_TEXT_BYTES {
        return None;
    }
    let narrow = |c: char| match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        '\n' => ';',
        _ => c,
    };
    let text: String = text.chars().map(|c| narrow(c).to_ascii_lowercase()).collect();
    let mut cursor = Cursor(text.trim_start());
    let mut tokens = Vec::new();
    while !cursor.0.is_empty() {
        if let Some(span) = cursor.attempt(Cursor::span) {
            tokens.push(Token::Open(span));
        } else if let Some(days) = cursor.attempt(|cursor| cursor.days(Cursor::chinese_day)) {
            tokens.push(Token::Days(days));
        } else if let Some(days) = cursor.attempt(|cursor| cursor.days(Cursor::english_day)) {
            tokens.extend([Token::Days(days), Token::OpenStreetMap]);
        } else if cursor.attempt(Cursor::dates).is_some() {
            tokens.push(Token::Date);
        } else if cursor.attempt(Cursor::last_entry).is_none() {
            tokens.extend(PHRASES.iter().find(|(phrases, _)| cursor.eat(phrases).is_some())?.1);
        }
    }
    Some(tokens)
}

/// What is left to read. It never starts with a space.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    /// Moves on only if `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        let value = read(&mut trial)?;
        *self = trial;
        Some(value)
    }

    fn eat(&mut self, phrases: &[&str]) -> Option<()> {
        self.0 = phrases.iter().find_map(|phrase| self.0.strip_prefix(phrase))?.trim_start();
        Some(())
    }

    fn number(&mut self, digits: std::ops::RangeInclusive<usize>) -> Option<u16> {
        let length = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let (number, rest) = self.0.split_at(length);
        self.0 = rest.trim_start();
        number.parse().ok().filter(|_| digits.contains(&length))
    }

    fn time(&mut self) -> Option<u16> {
        let hours = self.number(1..=2)?;
        self.eat(&[":"])?;
        let minutes = self.number(2..=2).filter(|&minutes| minutes < 60)?;
        Some(hours * 60 + minutes)
    }

    fn span(&mut self) -> Option<Span> {
        let opens = self.time().filter(|&opens| opens < MIDNIGHT)?;
        self.eat(&RANGE_MARKS)?;
        let next_day = self.eat(&["次日凌晨", "次日", "翌日", "凌晨"]).is_some();
        let closes = self.time()?;
        // 10:00-10:00 may be all day, or a form that nobody filled in.
        if closes == opens && !next_day && opens != 0 {
            return None;
        }
        let closes = if closes <= opens { closes + MIDNIGHT } else { closes };
        (closes - opens <= MIDNIGHT && (closes >= MIDNIGHT || !next_day)).then_some(Span { opens, closes })
    }

    /// A day, or a range of them, which may run over the weekend.
    fn days(&mut self, day: fn(&mut Self) -> Option<usize>) -> Option<Days> {
        let first = day(self)?;
        let last = self.attempt(|cursor| cursor.eat(&RANGE_MARKS).and_then(|()| day(cursor))).unwrap_or(first);
        Some((0..=(last + 7 - first) % 7).fold(0, |days, offset| days | 1 << ((first + offset) % 7)))
    }

    fn chinese_day(&mut self) -> Option<usize> {
        self.eat(&["周", "星期", "礼拜", "週", "每周"])?;
        CHINESE_DAYS.iter().position(|names| self.eat(names).is_some())
    }

    fn english_day(&mut self) -> Option<usize> {
        let (word, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_alphabetic).count());
        self.0 = rest.trim_start();
        ENGLISH_DAYS.iter().position(|name| word.len() >= 2 && name.starts_with(word))
    }

    /// `2026-02-10`, or a range of such dates. Dates without a year are seasons, which have no one ordinary week.
    fn dates(&mut self) -> Option<()> {
        let date = |cursor: &mut Self| {
            cursor.number(4..=4)?;
            (0..2).try_for_each(|_| cursor.eat(&["-", "/", "."]).and_then(|()| cursor.number(1..=2)).map(drop))
        };
        date(self)?;
        self.attempt(|cursor| cursor.eat(&RANGE_MARKS).and_then(|()| date(cursor)));
        Some(())
    }

    /// The time of last orders, which does not move the closing time.
    fn last_entry(&mut self) -> Option<u16> {
        self.eat(&["最晚进入", "最晚点单", "最晚点餐", "最后点单", "最后点餐"])?;
        self.time()
    }
}
