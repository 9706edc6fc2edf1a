//! A list as it is compared: its rows, and the distinct shops that they describe.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::domain::coordinates::{Datum, Point};
use crate::domain::failure::DatabaseError;
use crate::domain::layout::ListLayout;
use crate::domain::place::{Place, split_status_mark};
use crate::domain::query::{Query, canonical};
use crate::domain::region::City;
use crate::domain::row::{Cells, ListRow, Question};
use crate::domain::text::fold;
use crate::jobs::list::load::datum::Votes;
use crate::jobs::survey::Survey;
use crate::matching::names::vocabulary::is_place_like;
use crate::matching::parse_offline;
use crate::messages::Message;
use crate::reader::{List, ListOptions, Row};
use crate::store::{Input, Store};

const ROWS_PER_READ: usize = 1000;

#[derive(Default)]
pub struct Side {
    pub columns: Vec<String>,
    pub layout: ListLayout,
    pub rows: Vec<SideRow>,
    pub warnings: Vec<Message>,
    pub(super) shops: Vec<Shop>,
    /// The shop that each place id or distinct query stands for.
    by_key: HashMap<String, usize>,
    lacks_datum: bool,
}

pub struct SideRow {
    pub line: u64,
    pub keyword: String,
    pub cells: Cells,
    /// Why it cannot be compared.
    pub problem: Option<Message>,
    /// That it is the place that it is matched to, else 1.
    pub(super) confidence: f64,
    pub(super) shop: Option<usize>,
}

/// What some rows say of one shop, as a question for the matcher and as a candidate for other rows' questions.
pub(super) struct Shop {
    pub query: Query,
    /// Its id is this shop's position in its side.
    pub listing: Arc<Place>,
    pub city: Option<City>,
    pub rows: Vec<usize>,
    /// The place that its rows are matched to.
    pub place_id: Option<String>,
    /// The places that a person turned down for it.
    pub rejected: Vec<String>,
    /// It gives a name and at most a city, as any branch of a chain might.
    pub is_bare: bool,
}

impl Side {
    pub fn read(path: &Path, options: &ListOptions) -> anyhow::Result<Self> {
        let mut list = List::open(path, options)?;
        let (mut side, mut survey) = (Self::default(), Survey::new(list.layout(), None));
        for row in list.by_ref() {
            let Row { line, cells, keyword, query, .. } = row?;
            let problem = query.as_ref().err().cloned();
            let lookup = query.ok().map(|query| Question { id: String::new(), query });
            let row = ListRow { line, keyword, cells: Cells(cells), lookup, problem, ..ListRow::default() };
            survey.add(std::slice::from_ref(&row));
            side.add(row, None, Vec::new());
        }
        let read = list.layout();
        let (columns, warnings) = (read.columns.clone(), read.warnings.clone());
        Ok(Self { columns, warnings, layout: survey.finish(read), lacks_datum: read.lacks_datum, ..side })
    }

    /// A row with a sure match is compared as its place.
    pub async fn of_list(store: &Store, list: &Input) -> Result<Self, DatabaseError> {
        let mut side = Self { columns: list.columns.clone(), layout: list.layout.clone(), ..Self::default() };
        let (mut connection, mut last) = (store.reader().await?, None);
        loop {
            let mut page = connection.rows_after(list.id, last.as_ref(), ROWS_PER_READ).await?;
            let Some(stored) = page.last() else { break };
            last = Some(stored.row.clone());
            page.retain(|stored| stored.row.removed_at.is_none());
            let (keys, ids): (Vec<_>, Vec<_>) =
                page.iter().map(|stored| (stored.row.key.clone(), stored.shown.answer.place_id.clone())).unzip();
            let places = connection.places(&ids.into_iter().flatten().collect::<Vec<_>>()).await?;
            let decisions = connection.decisions(&keys).await?;
            let mut rejected: HashMap<_, _> = decisions.into_iter().map(|it| (it.row_key, it.rejected)).collect();
            for stored in page {
                let answer = &stored.shown.answer;
                let place = answer.place_id.as_ref().filter(|_| !answer.is_guess()).and_then(|id| places.get(id));
                let rejected = rejected.remove(&stored.row.key).filter(|_| place.is_none()).unwrap_or_default();
                side.add(stored.row, place.map(|place| (place, answer.confidence.unwrap_or(1.0))), rejected);
            }
        }
        connection.check_is_current(list).await?;
        Ok(side)
    }

    /// A row for each place, in their order.
    pub fn of_places<'a>(places: impl Iterator<Item = &'a Place>) -> Self {
        let mut side = Self::default();
        places.for_each(|place| side.add(ListRow::default(), Some((place, 1.0)), Vec::new()));
        side
    }

    fn add(&mut self, row: ListRow, matched: Option<(&Place, f64)>, rejected: Vec<String>) {
        let ListRow { line, keyword, cells, problem, lookup, .. } = row;
        let place = matched.map(|(place, _)| place);
        let query = place.map(query_of).or(lookup.map(|it| Query { notes: None, ..it.query }));
        let shop = query.map(|query| self.shop(query, place, rejected));
        if let Some(shop) = shop {
            self.shops[shop].rows.push(self.rows.len());
        }
        let confidence = matched.map_or(1.0, |(_, confidence)| confidence);
        self.rows.push(SideRow { line, keyword, cells, problem, confidence, shop });
    }

    /// The position of the shop that this describes, which is added if it is new.
    fn shop(&mut self, query: Query, place: Option<&Place>, rejected: Vec<String>) -> usize {
        let (parsed, position) = (parse_offline(&query), self.shops.len());
        let has_branch = parsed.names_branch()
            || parsed.cuts.iter().any(|cut| is_place_like(&cut.rest))
            || parsed.name.head.ends_with('店') && is_place_like(&fold(&parsed.name.head));
        let is_bare = place.is_none() && !has_branch && !parsed.has_cells() && parsed.landmark.is_none();
        let key = place.map_or_else(|| query.lookup_id(&rejected.join(" ")), |place| place.id.clone());
        let known = if is_bare { position } else { *self.by_key.entry(key).or_insert(position) };
        if known == position {
            let listing = Place {
                id: position.to_string(),
                name: bracketed(&query.keyword),
                alias: place.and_then(|place| place.alias.clone()),
                address: query.address.clone(),
                phone: query.phone.clone(),
                location: query.location,
                city: parsed.city.as_ref().map(|city| city.name.clone()),
                district: query.district.clone(),
                ..Place::default()
            };
            let (listing, place_id) = (Arc::new(listing), place.map(|place| place.id.clone()));
            self.shops.push(Shop { query, listing, city: parsed.city, rows: Vec::new(), place_id, rejected, is_bare });
        }
        known
    }

    /// Whether a row is matched to it.
    pub(super) fn has_place(&self, place_id: &str) -> bool {
        self.by_key.contains_key(place_id)
    }

    /// The positions of the shops whose name no other shop of this side has.
    fn positions_by_name(&self) -> HashMap<String, Point> {
        let mut points = HashMap::new();
        for Shop { query, .. } in &self.shops {
            points.entry(fold(&query.keyword)).and_modify(|point| *point = None).or_insert(query.location);
        }
        points.into_iter().filter_map(|(name, point)| Some((name, point?))).collect()
    }

    fn convert(&mut self, datum: Datum) {
        for shop in &mut self.shops {
            shop.query.location = shop.query.location.map(|typed| typed.read_as(datum));
            Arc::make_mut(&mut shop.listing).location = shop.query.location;
        }
        self.warnings.push(msg!("compare-other-datum", datum = datum.to_string()));
    }
}

/// Where a side names no datum, and its shops lie one datum's shift from their namesakes, reads it in that datum.
pub fn align_datums(a: &mut Side, b: &mut Side) {
    let points = [a.positions_by_name(), b.positions_by_name()];
    for (side, own, other) in [(a, &points[0], &points[1]), (b, &points[1], &points[0])] {
        let mut votes = Votes::default();
        for (typed, place) in own.iter().filter_map(|(name, typed)| Some((*typed, *other.get(name)?))) {
            votes.count(typed, place);
        }
        if let Some(datum) = votes.other_datum().filter(|_| side.lacks_datum) {
            side.convert(datum);
        }
    }
}

fn query_of(place: &Place) -> Query {
    let Place { name, city, district, address, phone, location, .. } = place.clone();
    let keyword = split_status_mark(&name).0.into();
    Query { keyword, city, address, phone, location, district, ..Query::default() }
}

/// `青禾小馆 云杉路店` as a source would list it, with its branch in brackets.
fn bracketed(keyword: &str) -> String {
    let spaced = canonical(keyword);
    let parts = spaced.rsplit_once([' ', '-', '·', '_', '—']).filter(|_| !spaced.contains(['(', '[', '【']));
    match parts.filter(|(_, branch)| is_place_like(&fold(branch))) {
        Some((brand, branch)) if !fold(brand).is_empty() => format!("{brand}({branch})"),
        _ => keyword.into(),
    }
}
