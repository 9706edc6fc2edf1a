//! Which column holds what, judged by its header and its first cells.

use std::cmp::Reverse;

use strum::IntoEnumIterator;

use super::angles::PointColumns;
use super::cells::is_blank;
use super::error::quoted;
use super::header_words::{SHOP_RANK, is_ours, mentions, starts_with_latitude};
use super::headers::{Header, Sample};
use super::{Record, Role, angles, cells, geometry};
use crate::domain::coordinates::Datum;
use crate::messages::Message;

type ColumnChoice = (Role, Option<usize>);

#[derive(Default)]
pub struct Roles {
    are_places: bool,
    /// A place file may have several columns of a role. The first that has a value counts.
    pub(super) columns: Vec<(Role, usize)>,
    pub(super) positions: Vec<PointColumns>,
    /// Whether the first rows' coordinates show the file to be about China.
    pub(super) is_in_china: bool,
    /// Whether the column that is headed like the name holds only the branch.
    pub(super) name_is_branch: bool,
    /// The city of rows that have none.
    pub(super) default_city: Option<String>,
    /// The chain of a list of branch names.
    pub(super) brand: Option<String>,
    /// Choices that the user should check.
    pub warnings: Vec<Message>,
}

impl Roles {
    /// In an export of ours, the user's own columns are not facts about the place.
    pub fn of_places(header: &[String], records: &[Record], datum: Option<Datum>) -> Self {
        let ours =
            |name: &String| name.split_once('_').filter(|_| is_ours(name)).map_or("", |(_, rest)| rest).to_owned();
        let ours: Vec<_> = header.iter().map(ours).collect();
        let is_export = ours.iter().any(|name| Header::new(name).known_as(Role::Keyword).is_some());
        Self::recognise(&Sample::new(if is_export { &ours } else { header }, records), &[], datum, true)
    }

    /// `chosen` are the user's choices, where `None` gives a role to no column.
    pub(super) fn recognise(sample: &Sample, chosen: &[ColumnChoice], datum: Option<Datum>, are_places: bool) -> Self {
        let columns = chosen.iter().filter_map(|&(role, index)| Some((role, index?))).collect();
        let mut roles = Self { are_places, columns, ..Self::default() };
        let is_closed = |role| chosen.contains(&(role, None));
        let is_open =
            |role| chosen.iter().all(|it| it.0 != role) && !(role == Role::Coordinates && is_closed(Role::Lng));
        let unwanted = [Role::Near, Role::Notes, Role::Brand];
        let is_wanted = |&role: &Role| if are_places { !unwanted.contains(&role) } else { role <= Role::Notes };
        for role in Role::iter().filter(is_wanted) {
            if role == Role::Branch && !is_closed(role) {
                roles.use_brand(sample, is_open(Role::Keyword));
            }
            let mut found =
                if roles.of(role).is_none() && is_open(role) { roles.candidates(sample, role) } else { continue };
            if let (false, Role::Keyword, [best, next, ..]) = (are_places, role, &found[..])
                && sample.headers[*next].known_as(Role::Branch).is_none()
            {
                let [best, next] = [best, next].map(|&index| quoted(&sample.names[index]));
                roles.warnings.push(msg!("tables-keyword-runner-up", best, next));
            }
            if role == Role::Lat {
                // A latitude goes with the longitude of its own datum.
                let datum = |index: usize| sample.headers.get(index).and_then(|header| header.datum);
                found.sort_by_key(|&lat| roles.all(Role::Lng).take_while(|&lng| datum(lng) != datum(lat)).count());
            }
            let known = found.iter().filter(|&&index| sample.headers[index].known_as(role).is_some()).count();
            found.truncate(if are_places { known.max(1) } else { 1 });
            roles.columns.extend(found.into_iter().map(|index| (role, index)));
        }
        roles.pair_coordinates(sample, datum);
        if !are_places {
            roles.warn_of_unused_hints(sample, &is_open);
        }
        roles
    }

    pub fn of(&self, role: Role) -> Option<usize> {
        self.all(role).next()
    }

    /// Whether the file has coordinates in several systems, as an export does.
    pub fn has_several_datums(&self) -> bool {
        self.positions.iter().any(|position| position.datum != self.positions[0].datum)
    }

    pub fn has_geometry(&self) -> bool {
        self.positions.first().is_some_and(|position| position.is_geometry)
    }

    pub(super) fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        self.columns.iter().filter(move |(taken, _)| *taken == role).map(|&(_, index)| index)
    }

    /// Whether the column has no role. A list's key may be its keyword too.
    pub fn is_free(&self, index: usize) -> bool {
        self.columns.iter().all(|&(role, taken)| taken != index || (role == Role::Id && !self.are_places))
    }

    /// The columns that could have `role`, best first.
    fn candidates(&self, sample: &Sample, role: Role) -> Vec<usize> {
        let known = |index: usize, role| sample.headers[index].known_as(role);
        let fits = |&index: &usize| {
            let header = &sample.headers[index];
            let values = || sample.values(index);
            let is_blank = || values().next().is_none();
            match role {
                _ if !self.is_free(index) && !matches!(role, Role::Alias | Role::Brand) => false,
                Role::Coordinates | Role::Address if header.is_location() => {
                    let holds_pairs = sample.holds_pairs(index) || (is_blank() && self.are_places);
                    (role == Role::Coordinates) == holds_pairs
                }
                Role::Coordinates if header.meaning.role == Some(Role::Address) => sample.holds_pairs(index),
                _ if header.meaning.role != Some(role) && known(index, role).is_none() => false,
                _ if !self.are_places && sample.belies(index, role) => false,
                Role::Address => !sample.holds_links(index),
                // 门店 over 1001, 1002 is the shop's number.
                Role::Keyword if header.meaning.rank != SHOP_RANK => true,
                Role::Keyword | Role::Branch | Role::Brand => is_blank() || !values().all(|v| cells::is_number(&v)),
                // `x` may be anything.
                Role::Lng | Role::Lat if header.meaning.role.is_none() => {
                    let is_angle =
                        |value: &str| angles::degrees(value).is_some_and(|v| v.abs() <= 180.0 && v.fract() != 0.0);
                    is_blank() || values().any(|value| is_angle(&value))
                }
                // These need digits: "Phone verified" has none, nor has 维度 as "dimension" rather than a typo for 纬度.
                Role::Lng | Role::Lat | Role::Phone => is_blank() || values().any(|v| v.contains(char::is_numeric)),
                _ => true,
            }
        };
        let mut found: Vec<_> = (0..sample.headers.len()).filter(fits).collect();
        found.sort_by_key(|&index| {
            let meaning = sample.headers[index].meaning;
            let by_words = (meaning.role == Some(role)).then_some((meaning.plain, meaning.rank));
            let position = known(index, role).unwrap_or(usize::MAX);
            // In a file of places, `name` beats `keyword`: that column holds the search that found the place.
            let first = if self.are_places { position } else { 0 };
            (known(index, Role::Branch).is_some(), first, Reverse(by_words), by_words.map_or(position, |_| 0))
        });
        found
    }

    /// Makes the brand the keyword where the name is only the branch's, as in a chain's 品牌 and 门店名称.
    fn use_brand(&mut self, sample: &Sample, may_move_keyword: bool) {
        let keyword = self.of(Role::Keyword);
        let best = |role| self.candidates(sample, role).first().copied();
        let Some(brand) = best(Role::Brand).filter(|&brand| self.is_free(brand) || keyword == Some(brand)) else {
            return;
        };
        let name = keyword.filter(|&name| name != brand);
        let branch = self.of(Role::Branch).or_else(|| best(Role::Branch));
        let branch = match (name, branch) {
            // Under `name`, as in OpenStreetMap and our exports, a place has its whole name.
            (Some(name), _) if self.are_places && matches!(&sample.headers[name].folded[..], "name" | "名称") => None,
            (Some(name), branch) => (branch.is_none() && may_move_keyword).then_some(name),
            (None, branch) => branch.or_else(|| best(Role::Keyword)),
        };
        let Some(branch) = branch else { return };
        let cell = |record: &Record, index: usize| cells::hint(record.cells.get(index)?);
        let pairs = sample.records.iter().filter_map(|record| cell(record, brand).zip(cell(record, branch)));
        let bare: Vec<_> = pairs.filter(|(brand, name)| cells::with_branch(brand, name) != *name).collect();
        let is_branch = |name: &str| name.ends_with('店') && !name.ends_with("饭店") && !name.ends_with("酒店");
        if self.of(Role::Branch).is_some()
            || sample.headers[branch].has_any(&["门店", "分店", "store", "outlet", "branch"])
            || bare.iter().filter(|(_, name)| is_branch(name)).count() * 2 > bare.len()
        {
            self.columns.retain(|(role, _)| !matches!(role, Role::Keyword | Role::Branch));
            self.columns.splice(..0, [(Role::Keyword, brand), (Role::Branch, branch)]);
            self.name_is_branch = true;
            self.warnings = Vec::new();
        } else if !bare.is_empty() && name.is_some() && !self.are_places {
            let name = quoted(&sample.names[branch]);
            self.warnings.push(msg!("tables-unused-brand", name, brand = brand + 1, branch = branch + 1));
        }
    }

    /// Pairs the longitude and latitude columns. A column with no partner loses its role.
    fn pair_coordinates(&mut self, sample: &Sample, given: Option<Datum>) {
        let [lngs, lats, both] =
            [Role::Lng, Role::Lat, Role::Coordinates].map(|role| self.all(role).collect::<Vec<_>>());
        self.columns.retain(|(role, _)| !matches!(role, Role::Lng | Role::Lat | Role::Coordinates));
        let apart = lngs.iter().zip(&lats).filter(|&(lng, lat)| lng != lat && !sample.holds_pairs(*lng));
        let together = lngs.iter().chain(&lats).chain(&both).filter(|&index| {
            sample.holds_pairs(*index) || (both.contains(index) && sample.values(*index).next().is_none())
        });
        let found = apart.map(|(&lng, &lat)| (lng, Some(lat))).chain(together.map(|&index| (index, None)));
        let is_datum =
            |header: &Header| matches!(&header.folded[..], "坐标系" | "坐标类型" | "datum" | "crs" | "coordtype");
        let datum_column = sample.headers.iter().position(is_datum);
        for (lng, lat) in found.take(if self.are_places { usize::MAX } else { 1 }) {
            let name = sample.names.get(lng).map_or("", String::as_str);
            let header = Header::new(name);
            let first = sample.values(lng).next().unwrap_or_default();
            let shape = geometry::read(&first).filter(|_| lat.is_none());
            let named = header.datum.or(shape.and_then(|(_, datum)| datum));
            let is_geometry = shape.is_some() && !(angles::pair(&first).is_some() && header.meaning.role.is_some());
            // A second pair of columns is there because it is in another system.
            let given = given.filter(|_| named.is_none() || self.positions.is_empty());
            if let Some((named, used)) = named.zip(given).filter(|(named, used)| named != used) {
                let name = quoted(name);
                self.warnings.push(msg!(
                    "tables-datum-overruled",
                    name,
                    named = named.to_string(),
                    used = used.to_string()
                ));
            }
            let stated = given.or(named);
            let datum_column = datum_column.filter(|_| stated.is_none() && self.positions.is_empty());
            let datum = stated.or_else(|| common_datum(sample, lng, datum_column?));
            self.positions.push(PointColumns {
                lng,
                lat,
                latitude_first: starts_with_latitude(name),
                is_geometry,
                datum,
                datum_column,
            });
            self.columns
                .extend(lat.map_or(vec![(Role::Coordinates, lng)], |lat| vec![(Role::Lng, lng), (Role::Lat, lat)]));
        }
        if let Some(position) = self.positions.first() {
            let points = sample.records.iter().filter_map(|record| position.angles(&record.cells)?.ok());
            let (near, far): (Vec<_>, Vec<_>) = points.partition(|&angles| angles::is_near_china(angles));
            self.is_in_china = near.len() > far.len();
        } else if let Some(lone) = lngs.iter().chain(&lats).chain(&both).next() {
            let warning = msg!("tables-lone-coordinate", number = lone + 1);
            self.warnings.push(if self.are_places { warning } else { warning.and(msg!("tables-name-both")) });
        }
    }

    fn warn_of_unused_hints(&mut self, sample: &Sample, is_open: &dyn Fn(Role) -> bool) {
        let has_warned = self.warnings.iter().any(|warning| warning.id() == Some("tables-lone-coordinate"));
        let needs_point = self.positions.is_empty() && !has_warned;
        let unused = (0..sample.headers.len()).filter(|&index| self.is_free(index) && !is_ours(&sample.names[index]));
        let mut warnings = Vec::new();
        for index in unused.filter(|&index| sample.values(index).next().is_some() && !sample.holds_links(index)) {
            let header = &sample.headers[index];
            let name = &sample.names[index];
            let looks_like = |role| match role {
                Role::Lng => needs_point && (sample.holds_pairs(index) || mentions(name, role)),
                _ if header.meaning.role == Some(role) => true,
                Role::Address if header.has_any(&["住所", "场所"]) => true,
                _ if self.of(role).is_some() => false,
                Role::City => mentions(name, role) || header.has_any(&["地区", "所在地", "region"]),
                Role::District => header.has_any(&["区县", "县区", "district"]),
                Role::Address => {
                    let is_street = |value: &str| value.contains(['路', '街', '巷', '道']) && value.contains('号');
                    mentions(name, role) || sample.mostly(index, is_street)
                }
                _ => mentions(name, role),
            };
            let hints = [Role::City, Role::District, Role::Address, Role::Near, Role::Phone, Role::Lng];
            if let Some(role) = hints.into_iter().find(|&role| is_open(role) && looks_like(role)) {
                let flag = <&str>::from(role);
                warnings.push(msg!("tables-unused-hint", name = quoted(name), number = index + 1, flag));
            }
        }
        self.warnings.extend(warnings);
    }
}

/// The datum of rows that name none in `column`: the one that all others name, else the default. `None` if no row names any.
fn common_datum(sample: &Sample, lng: usize, column: usize) -> Option<Datum> {
    let named = sample.records.iter().filter_map(|record| {
        let has_point = record.cells.get(lng).is_some_and(|cell| !is_blank(cell));
        let own = record.cells.get(column).and_then(|cell| Datum::named_in(cell));
        (has_point || own.is_some()).then_some(own)
    });
    let named: Vec<_> = named.collect();
    let first = *named.iter().flatten().next()?;
    Some(if named.iter().all(|own| *own == Some(first)) { first } else { Datum::default() })
}
