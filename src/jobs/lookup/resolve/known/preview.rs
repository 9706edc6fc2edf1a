//! What can be said of a query without any call, for a dry run.

use std::sync::LazyLock;

use regex::Regex;

use super::Finding;
use crate::domain::failure::DatabaseError;
use crate::domain::query::Query;
use crate::domain::text::pattern;
use crate::jobs::lookup::resolve::Resolver;
use crate::matching::parse_offline;
use crate::messages::Message;
use crate::services::gateway::Context;

/// The list of districts takes a call, so a dry run knows them by their form.
static DISTRICT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\p{Han}+?市)?(\p{Han}{2,3}?[区县])"));

#[derive(Debug)]
pub struct Preview {
    /// How the keyword was understood, as labelled parts.
    pub parts: Vec<(Message, String)>,
    /// The brand, if the row says which of its branches is meant.
    pub chain: Option<String>,
    /// Whether it has both a branch's name and a cell to confirm it, so that any reply which holds that branch settles it.
    pub is_confirmable: bool,
    /// The district that its cells name.
    pub district: Option<String>,
    /// Whether today's known places settle it.
    pub is_known: bool,
}

impl Resolver {
    pub async fn preview(&self, query: &Query) -> Result<Preview, DatabaseError> {
        let parsed = parse_offline(query);
        let (parts, words) = (parsed.parts(), parsed.brand_words());
        // The last word of `海边小馆 东门店` is its branch.
        let before_branch = words.rsplit_once(' ').filter(|(_, last)| last.ends_with('店')).map(|(brand, _)| brand);
        let says_which = parsed.names_branch() || query.address.is_some() || query.location.is_some();
        let is_confirmable = (parsed.names_branch() || before_branch.is_some()) && parsed.has_cells();
        let chain = before_branch.or(says_which.then_some(&words)).map(str::to_owned);

        let cells = [&query.district, &query.city, &query.address].into_iter().flatten();
        let district =
            cells.filter_map(|cell| DISTRICT.captures(cell)?.get(1)).map(|name| name.as_str().to_owned()).next();

        let city = parsed.district.clone().or_else(|| parsed.city.clone());
        let matcher = self.rules.matcher(parsed, city);
        let is_known = match &self.rules.known {
            Some(known) => matches!(known.look(&matcher, &Context::default()).await?, Finding::Settled(_)),
            None => false,
        };
        Ok(Preview { parts, chain, is_confirmable, district, is_known })
    }
}
