//! Reads the places of a table or a JSON file, one at a time.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::columns;
use super::feature::Feature;
use crate::domain::coordinates::{Datum, Position};
use crate::domain::place::Place;
use crate::domain::text::fold;
use crate::messages::Message;
use crate::reader::{Record, Role, Roles, Table, Tally, Values, centre, quoted, read_text};

/// Hands each place to `take`, which may refuse it. Returns what was wrong with single rows, each with its line.
/// Values that cannot be read are counted in the log.
pub(super) fn read(
    path: &Path,
    datum: Option<Datum>,
    take: impl FnMut(Place) -> Result<(), Message>,
) -> anyhow::Result<Vec<Message>> {
    let mut reader = Reader { datum, take, problems: Vec::new(), tally: Tally::default() };
    let warnings = if is_json(path) { reader.geojson(path).map(|()| Vec::new()) } else { reader.table(path) }?;
    for cause in warnings.into_iter().chain(reader.tally.take()) {
        tracing::warn!("{}", msg!("tables-in-file", path, cause));
    }
    Ok(reader.problems)
}

fn is_json(path: &Path) -> bool {
    let mut start = Vec::new();
    // A file that cannot be read is reported by the reader, which says why.
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
        && start.iter().filter(|byte| byte.is_ascii_graphic()).nth(1).is_none_or(|byte| b"\"}".contains(byte))
}

struct Reader<F> {
    datum: Option<Datum>,
    take: F,
    problems: Vec<Message>,
    tally: Tally,
}

#[derive(Deserialize)]
struct Collection<'a> {
    #[serde(borrow, alias = "elements")]
    features: Option<Vec<&'a RawValue>>,
}

impl<F: FnMut(Place) -> Result<(), Message>> Reader<F> {
    /// Returns the table's warnings.
    fn table(&mut self, path: &Path) -> anyhow::Result<Vec<Message>> {
        let (mut table, roles) = Table::of_places(path, self.datum)?;
        let header = table.header();
        if roles.of(Role::Keyword).is_none() {
            let found = Message::list(header.iter().map(|name| quoted(name).trim_matches('"').to_owned()));
            bail!(msg!("tables-places-need-name", path, found));
        }
        let unused = header.iter().enumerate().filter(|&(index, name)| roles.is_free(index) && !name.is_empty());
        let unused: Vec<_> = unused.map(|(_, name)| quoted(name)).collect();
        if !unused.is_empty() {
            tracing::info!("{}", msg!("tables-places-unused", path, names = Message::list(unused)));
        }
        let has_street = header.iter().any(|name| matches!(&fold(name)[..], "addrstreet" | "street"));
        let is_osm = roles.of(Role::OsmId).is_some() || (has_street && roles.of(Role::OsmKind).is_some());
        for record in table.by_ref() {
            let record = record?;
            let mut values = Values::new(&roles, &record.cells);
            let is_osm = is_osm || columns::is_osm_eatery(&values);
            let point = values.position(if is_osm { Datum::Wgs84 } else { Datum::Gcj02 });
            self.row(record.line, values, point, is_osm);
        }
        Ok(roles.warnings.into_iter().chain(table.warnings.take()).collect())
    }

    /// A feature collection, Overpass's elements, or features one after another.
    fn geojson(&mut self, path: &Path) -> anyhow::Result<()> {
        let text = read_text(path)?;
        let not_geojson = || msg!("tables-not-geojson", path);
        let mut line = 1;
        let mut counted = 0;
        // Features mostly have the same properties as the one before.
        let mut known: (Vec<String>, Roles) = (Vec::new(), Roles::default());
        for value in serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>() {
            let value = value.with_context(not_geojson)?;
            let Collection { features } = serde_json::from_str(value.get()).with_context(not_geojson)?;
            for raw in features.unwrap_or_else(|| vec![value]) {
                let start = raw.get().as_ptr().addr().saturating_sub(text.as_ptr().addr());
                line += text.get(counted..start).unwrap_or_default().matches('\n').count() as u64;
                counted = start;
                match serde_json::from_str(raw.get()) {
                    Ok(feature) if Feature::is_bare_element(&feature) => {}
                    Ok(feature) => self.feature(line, feature, &mut known),
                    Err(_) => self.problems.push(msg!("tables-left-out", line, cause = msg!("tables-not-a-feature"))),
                }
            }
        }
        Ok(())
    }

    fn feature(&mut self, line: u64, mut feature: Feature, (keys, roles): &mut (Vec<String>, Roles)) {
        let shape = feature.shape();
        let (names, cells) = feature.into_row();
        let record = [Record { line, cells }];
        if names != *keys {
            *roles = Roles::of_places(&names, &record, self.datum);
            *keys = names;
        }
        let mut values = Values::new(roles, &record[0].cells);
        // An export of ours has both systems, and its own GCJ-02 is exact where a converted one is not.
        let point = match shape {
            _ if roles.has_several_datums() => values.position(Datum::Gcj02),
            Some(shape) => centre(&shape)
                .and_then(|(lng, lat)| Position::new(lng, lat, self.datum.unwrap_or(Datum::Wgs84)))
                .map(Some)
                .ok_or_else(|| msg!("tables-bad-geometry")),
            None => values.position(Datum::Wgs84),
        };
        let is_osm = roles.of(Role::OsmKind).or(roles.of(Role::OsmId)).is_some();
        self.row(line, values, point, is_osm);
    }

    fn row(&mut self, line: u64, mut values: Values, point: Result<Option<Position>, Message>, is_osm: bool) {
        let place = columns::place(&mut values, point.clone().unwrap_or_default(), is_osm);
        match (place.ok_or_else(|| msg!("tables-no-name")).and_then(&mut self.take), point) {
            (Err(cause), _) => self.problems.push(msg!("tables-left-out", line, cause)),
            (_, Err(cause)) => self.problems.push(msg!("tables-kept-without-point", line, cause)),
            _ => {}
        }
        values.warnings.into_iter().for_each(|cause| self.tally.add(line, cause));
    }
}
