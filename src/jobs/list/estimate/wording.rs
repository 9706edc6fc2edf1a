//! The dry run as a person reads it.

use std::fmt;

use super::{CensusHint, Estimate, Forecast, Sample, UnusableRow};
use crate::messages::Message;

/// A length of time in its largest unit.
pub fn time(seconds: u64) -> Message {
    let time = match seconds {
        0..90 => msg!("estimate-seconds", count = seconds),
        90..5400 => msg!("estimate-minutes", count = (seconds + 30) / 60),
        _ => msg!("estimate-hours", count = (seconds + 1800) / 3600),
    };
    msg!("estimate-time", time)
}

impl Estimate {
    fn about_list(&self) -> Vec<Message> {
        let role = |(role, column): &(&str, String)| {
            msg!("estimate-column", column, role = Message::term("tables-role", role))
        };
        let ignored =
            if self.ignored_columns.is_empty() { msg!("estimate-none") } else { Message::list(&self.ignored_columns) };
        let mut lines = vec![
            msg!("estimate-headline"),
            msg!("estimate-list", name = &self.input, layout = &self.layout),
            msg!("estimate-recognised", columns = Message::phrases(self.recognised_columns.iter().map(role))),
            msg!("estimate-ignored", columns = ignored),
        ];
        for Sample { line, keyword, parts } in &self.samples {
            let parts = Message::clauses(parts.iter().map(|(label, text)| msg!("estimate-part", label, text)));
            lines.push(msg!("estimate-sample", line, keyword, parts));
        }
        let Self { rows, invalid_rows, distinct, already_done, lookups, .. } = self;
        lines.push(msg!("estimate-rows", rows, invalid_rows, distinct, already_done, lookups));
        lines.extend(
            self.load
                .filter(|load| load.added < *rows || load.removed + load.borrowed > 0)
                .map(|load| msg!("run-load", load = load.message())),
        );
        lines.extend(
            self.unusable_rows.iter().map(|UnusableRow { line, problem }| msg!("estimate-unusable", line, problem)),
        );
        lines
    }

    fn about_cost(&self) -> Vec<Message> {
        let Self { reused, web_searches, tokens, searches_for_judging_again: more, .. } = *self;
        let mut lines =
            vec![msg!("estimate-searches", new = self.searches_for_new_rows, refreshes = self.searches_for_refreshes)];
        lines.extend((reused > 0).then(|| msg!("estimate-reused", reused)));
        lines.extend((more > 0).then(|| msg!("estimate-judging-again", more)));
        lines.extend((web_searches > 0).then(|| msg!("estimate-web-searches", web_searches)));
        let forecast = self.forecast.as_ref();
        lines.extend(forecast.is_none_or(Forecast::ends_this_month).then(|| time(self.seconds)));
        lines.extend(forecast.map(Forecast::message));
        lines.push(match (tokens, self.model_cost > 0.0) {
            (0, _) => msg!("estimate-no-model"),
            (_, true) => msg!("estimate-model-cost", cost = format!("{:.4}", self.model_cost), tokens),
            (_, false) => msg!("estimate-model-tokens", tokens),
        });
        lines.push(match self.quota_left {
            None => msg!("estimate-no-cap"),
            Some(left) if self.fits_quota => msg!("estimate-fits", left),
            Some(left) => msg!("estimate-does-not-fit", left, yuan = format!("{:.2}", self.extra_searches_yuan)),
        });
        lines.extend(self.cheaper_censuses.iter().map(|CensusHint { city, brand, rows, up_to_places }| match brand {
            Some(brand) => {
                msg!("estimate-chain-census", rows, city = quoted(city), brand = quoted(brand), up_to_places)
            }
            None => msg!("estimate-district-census", rows, city = quoted(city), up_to_places),
        }));
        lines
    }
}

/// A cell's text as one word of a command that people may paste into a shell.
fn quoted(text: &str) -> String {
    if text.chars().all(char::is_alphanumeric) { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let warnings = self.warnings.iter().map(|warning| msg!("estimate-warning", warning));
        Message::lines(self.about_list().into_iter().chain(self.about_cost()).chain(warnings)).fmt(out)
    }
}
