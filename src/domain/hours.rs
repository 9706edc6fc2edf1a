//! Opening hours as weekly intervals.
//!
//! Reads Amap's weekly string and the common part of OpenStreetMap's `opening_hours`. Any word that is not
//! understood might change the meaning of the rest, so it makes the whole text uncertain.

#[cfg(test)]
mod tests;
mod tokens;

use tokens::{Days, EVERY_DAY, MIDNIGHT, Span, Token};

/// A time during which a place is open, within one day.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    /// 1 is Monday.
    pub weekday: u8,
    /// `HH:MM`.
    pub opens: String,
    /// `HH:MM`, at most `24:00`.
    pub closes: String,
}

/// The ordinary week that `text` describes, sorted and without overlaps. Empty when that is not certain.
pub fn weekly_intervals(text: &str) -> Vec<Interval> {
    let Some(week) = tokens::read(text).and_then(|tokens| week(&rules(&tokens)?)) else { return Vec::new() };
    let mut spans = Vec::new();
    for (day, shifts) in (0_u8..).zip(week) {
        for Span { opens, closes } in shifts {
            spans.push((day, opens, closes.min(MIDNIGHT)));
            if closes > MIDNIGHT {
                spans.push(((day + 1) % 7, 0, closes - MIDNIGHT));
            }
        }
    }
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let joins = next.0 == kept.0 && next.1 <= kept.2;
        if joins {
            kept.2 = kept.2.max(next.2);
        }
        joins
    });
    let clock = |minutes: u16| format!("{:02}:{:02}", minutes / 60, minutes % 60);
    spans
        .into_iter()
        .map(|(day, opens, closes)| Interval { weekday: day + 1, opens: clock(opens), closes: clock(closes) })
        .collect()
}

/// Some days, and their hours.
#[derive(Default)]
struct Rule {
    /// `None` when the rule names no day, and empty when it names only holidays.
    days: Option<Days>,
    /// Whether it holds only on certain dates.
    dated: bool,
    /// Whether a semicolon stands before it, which in OpenStreetMap makes it replace earlier rules for its days.
    replaces: bool,
    spans: Vec<Span>,
    closed: bool,
}

impl Rule {
    fn has_hours(&self) -> bool {
        self.closed || !self.spans.is_empty()
    }

    fn is_unclear_after(&self, earlier: &Self) -> bool {
        match (earlier.days, self.days) {
            _ if earlier.closed || self.closed => false,
            // In "周一 10:00-14:00；17:00-21:00" the evening may be Monday's or every day's.
            (Some(days), None) => days != EVERY_DAY,
            // In "10:00-14:00；周六 17:00-21:00" Saturday may or may not have the lunch too.
            (None, Some(days)) => days != 0 && !self.replaces,
            // Replacing a rule whole is a slip for a second shift more often than not.
            (Some(days), Some(again)) => self.replaces && days == again && days != 0,
            (None, None) => false,
        }
    }

    fn has_days(&self) -> bool {
        self.days.is_some() || self.dated
    }
}

/// The rules of the ordinary week.
fn rules(tokens: &[Token]) -> Option<Vec<Rule>> {
    let is_openstreetmap = tokens.contains(&Token::OpenStreetMap);
    let mut rules = Vec::new();
    let mut rule = Rule::default();
    for &token in tokens.iter().chain([&Token::Break]) {
        let starts_rule = matches!(token, Token::Days(_) | Token::Date | Token::Break);
        if starts_rule && rule.has_hours() {
            // Amap lists a dated exception's own rules after it, with nothing to mark where they end.
            let dated = rule.dated && !(is_openstreetmap && token == Token::Break);
            let replaces = is_openstreetmap && token == Token::Break;
            rules.push(std::mem::replace(&mut rule, Rule { dated, replaces, ..Rule::default() }));
        } else if token == Token::Break && rule.days.is_some() {
            return None;
        }
        match token {
            Token::Days(days) => rule.days = Some(rule.days.unwrap_or(0) | days),
            Token::Date => rule.dated = true,
            Token::Open(_) if rule.closed => return None,
            Token::Open(span) => rule.spans.push(span),
            // "14:00-17:00 休息" is a pause, not a closed day.
            Token::Closed if !rule.spans.is_empty() || !rule.has_days() => return None,
            Token::Closed => rule.closed = true,
            Token::Break | Token::OpenStreetMap => {}
        }
    }
    rules.retain(|rule| !rule.dated);
    Some(rules)
}

/// Each day's shifts, from Monday. `None` when the rules contradict each other.
fn week(rules: &[Rule]) -> Option<[Vec<Span>; 7]> {
    let mut week: [Vec<Span>; 7] = Default::default();
    let mut closed: Days = 0;
    for (index, rule) in rules.iter().enumerate() {
        if rules[..index].iter().any(|earlier| rule.is_unclear_after(earlier)) {
            return None;
        }
        let days = rule.days.unwrap_or(EVERY_DAY & !closed);
        if rule.closed {
            closed |= days;
        } else if days & closed != 0 && !rule.replaces {
            return None;
        }
        for (_, shifts) in week.iter_mut().enumerate().filter(|(day, _)| days & (1 << day) != 0) {
            if rule.closed || (rule.replaces && rule.days.is_some()) {
                shifts.clear();
            }
            for &span in &rule.spans {
                if shifts.contains(&span) {
                    continue;
                }
                // Shifts that overlap are alternatives whose conditions were lost, as in Amap's "today" field.
                if shifts.iter().any(|other| other.opens < span.closes && span.opens < other.closes) {
                    return None;
                }
                shifts.push(span);
            }
        }
    }
    Some(week)
}
