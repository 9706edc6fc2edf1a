//! What an edit of a row means for the place that it had. No search and no geocoding.

use super::contenders::Judged;
use super::entry::MatchOptions;
use super::evidence::{FAR, Strength};
use super::matcher::Matcher;
use super::names::address::AddressFit;
use super::names::branch::BranchFit;
use super::names::brand::Likeness;
use super::names::keyword::{Parsed, parse_offline};
use super::names::{same_business, same_name};
use crate::domain::decision::Decision;
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::region::{City, Gazetteer};
use crate::domain::row::ListRow;
use crate::domain::text::fold;

/// The parts of a query that can end a decision or set it aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    Keyword,
    City,
    Address,
    Coordinates,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Keyword, Self::City, Self::Address, Self::Coordinates];

    /// Its text in `query`.
    pub fn of(self, query: &Query) -> Option<String> {
        match self {
            Self::Keyword => Some(query.keyword.clone()),
            Self::City => query.city.clone(),
            Self::Address => query.address.clone(),
            Self::Coordinates => query.location.map(|point| point.to_string()),
        }
    }
}

/// What becomes of a decision when its row is edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Stays,
    /// This part now points away from the chosen place.
    SetAside(Part),
    /// The keyword now names another business.
    Ends,
}

fn judge<T>(query: &Query, place: &Place, look: impl FnOnce(&Parsed, &Judged) -> T) -> T {
    let matcher = Matcher::offline(query, [], MatchOptions::default());
    let entry = matcher.entry(place.clone().into()).with_address_compared(&matcher.parsed);
    look(&matcher.parsed, &matcher.judge(&entry))
}

/// `edited` are the parts that someone has changed between `before` and `after`. `place` is `None` for "none of these".
pub fn fate(before: &Query, after: &Query, edited: &[Part], place: Option<&Place>) -> Fate {
    let brand = |query: &Query| Place::named(&parse_offline(query).brand_words());
    if edited.contains(&Part::Keyword) {
        let known = [Some(brand(before)).filter(|brand| !brand.name.is_empty()), place.cloned()];
        if !known.iter().flatten().any(|known| same_business(known, &brand(after))) {
            // A file that was cut short can end in the middle of a name.
            return if before.keyword.starts_with(&after.keyword) { Fate::SetAside(Part::Keyword) } else { Fate::Ends };
        }
    }
    let Some(place) = place else { return Fate::Stays };
    // Someone may have chosen a place against the row's own address. Correcting a slip in that address changes nothing.
    let as_it_was = Place {
        name: before.keyword.clone(),
        city: before.city.clone(),
        address: before.address.clone(),
        location: before.location,
        ..Place::default()
    };
    let is_away = |part: &&Part| {
        points_away(**part, after, place) == Some(true) && points_away(**part, after, &as_it_was) != Some(false)
    };
    edited.iter().find(is_away).map_or(Fate::Stays, |part| Fate::SetAside(*part))
}

/// `None` if the query and the place have nothing to compare in this part.
pub fn points_away(part: Part, query: &Query, place: &Place) -> Option<bool> {
    match part {
        Part::Keyword => judge(query, place, |_, one| {
            let fit = one.evidence.branch.filter(|_| one.entry.name.label.is_some())?;
            Some(fit <= BranchFit::Other)
        }),
        Part::City => {
            let name = query.city.as_deref().filter(|_| place.city.is_some())?;
            // Without the source's list of areas, an unknown name may be the place's province or district.
            match Gazetteer::major().find(name) {
                Some(city) => Some(!city.contains(place)),
                None if [&place.city, &place.district].into_iter().flatten().any(|own| is_called(own, name)) => {
                    Some(false)
                }
                None => place.district.as_ref().map(|_| true),
            }
        }
        Part::Address => {
            let cell = Query { keyword: place.name.clone(), address: Some(query.address.clone()?), ..Query::default() };
            judge(&cell, place, |parsed, one| {
                let is_other_city = parsed.city.as_ref().is_some_and(|city| !city.contains(place));
                match one.evidence.address.fit {
                    _ if is_other_city => Some(true),
                    AddressFit::Unknown => one.evidence.in_district.filter(|is_inside| !is_inside).map(|_| true),
                    fit => Some(fit < AddressFit::Unknown),
                }
            })
        }
        Part::Coordinates => Some(query.location?.metres_to(place.location?) > FAR),
    }
}

/// Whether a city cell, such as `浙江杭州滨江`, names this area.
fn is_called(area: &str, cell: &str) -> bool {
    fold(cell).contains(&fold(&City::named(area).short_name()))
}

/// Sets the keys under which a decision is lent, from what its row says now.
pub fn set_lending(decision: &mut Decision, row: &ListRow, place: Option<&Place>) {
    let specific = row.lookup.as_ref().filter(|question| is_specific(&question.query, place));
    decision.lends_to_lookup = specific.map(|question| question.id.clone());
    decision.lends_to_cells = row.cells_key();
}

/// Whether a query says more than a chain's name and a city, so that equal ones mean one shop. `place` was chosen for it.
fn is_specific(query: &Query, place: Option<&Place>) -> bool {
    let parsed = parse_offline(query);
    // The last word of `海边小馆 东门店` is a branch. In `海边小馆东门店` only the place can tell.
    let ends_in_branch = parsed.name.head.rsplit_once(' ').is_some_and(|(_, last)| last.ends_with('店'));
    let names_its_branch = |place| judge(query, place, |_, one| one.evidence.branch >= Some(BranchFit::Named));
    parsed.has_cells()
        || parsed.names_branch()
        || parsed.landmark.is_some()
        || ends_in_branch
        || place.is_some_and(names_its_branch)
}

/// Whether every cell that differs between `before` and `after` agrees with `place`, to which `before` was matched.
/// A cleared cell agrees.
pub fn edits_agree(before: &Query, after: &Query, place: &Place) -> bool {
    let holds = |cell: Query, test: &dyn Fn(&Parsed, &Judged) -> bool| judge(&cell, place, test);
    let named = Query { keyword: place.name.clone(), city: place.city.clone(), ..Query::default() };
    let is_kept = |old: &Option<String>, new: &Option<String>, own: &Option<String>| {
        new.is_none() || old == new || new.as_deref().map(fold) == own.as_deref().map(fold)
    };
    let name = before.keyword == after.keyword
        || same_name(&after.keyword, &place.name)
        || holds(Query { keyword: after.keyword.clone(), ..named.clone() }, &|parsed, one| {
            let fits_branch = one.evidence.branch.is_none_or(|fit| fit >= BranchFit::Area);
            one.evidence.brand >= Likeness::Likely && fits_branch && parsed.landmark.is_none()
        });
    let city = is_kept(&before.city, &after.city, &place.city)
        || parse_offline(after).city.is_none_or(|city| city.contains(place));
    let district = is_kept(&before.district, &after.district, &place.district)
        || holds(after.clone(), &|_, one| {
            one.evidence.in_district != Some(false) || one.evidence.by_cells() >= Strength::Good
        });
    let address = is_kept(&before.address, &after.address, &place.address)
        || holds(Query { address: after.address.clone(), ..named.clone() }, &|_, one| {
            let is_building = one.evidence.address.fit >= AddressFit::Building;
            (is_building || one.evidence.by_cells() >= Strength::Weak) && one.evidence.in_district != Some(false)
        });
    let phone = is_kept(&before.phone, &after.phone, &place.phone)
        || holds(Query { phone: after.phone.clone(), ..named.clone() }, &|parsed, one| {
            !parsed.has_phone() || !one.entry.phones.is_empty()
        });
    let location = after.location.is_none()
        || before.location == after.location
        || holds(Query { location: after.location, ..named.clone() }, &|_, one| {
            one.evidence.by_cells() >= Strength::Good
        });
    name && city && district && address && phone && location && is_kept(&before.near, &after.near, &place.business_area)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::coordinates::Point;

    fn east() -> Place {
        Place {
            city: Some("杭州市".into()),
            district: Some("西湖区".into()),
            address: Some("云杉路18号".into()),
            location: Some(Point { lng: 120.2, lat: 30.2 }),
            ..Place::named("青禾小馆(东门店)")
        }
    }

    fn edited(part: Part, text: &str) -> Query {
        let mut query = Query { keyword: "青禾小馆".into(), city: Some("杭州".into()), ..Query::default() };
        match part {
            Part::Keyword => query.keyword = text.into(),
            Part::City => query.city = Some(text.into()),
            Part::Address => query.address = Some(text.into()),
            Part::Coordinates => query.location = Point::parse(text, crate::domain::coordinates::Datum::Gcj02),
        }
        query
    }

    #[test]
    fn a_decision_gives_way_only_to_an_edit_that_contradicts_it() {
        use Part::{Address, City, Coordinates, Keyword};
        let bare = edited(City, "杭州");
        for (part, text, expected) in [
            (Keyword, "青禾小馆(东门店)", Fate::Stays),
            (Keyword, "青禾小館 东门店", Fate::Stays),
            (Keyword, "离东门最近的青禾小馆", Fate::Stays),
            (Keyword, "青禾小馆(西门店)", Fate::SetAside(Keyword)),
            (Keyword, "赤岩火锅", Fate::Ends),
            (City, "杭州市", Fate::Stays),
            (City, "西湖区", Fate::Stays),
            (City, "浙江省", Fate::Stays),
            (City, "上海", Fate::SetAside(City)),
            (City, "义乌", Fate::SetAside(City)),
            (Address, "云杉路18号二楼", Fate::Stays),
            (Address, "老电影院对面", Fate::Stays),
            (Address, "白鹭湾路6号", Fate::SetAside(Address)),
            (Coordinates, "120.203,30.2", Fate::Stays),
            (Coordinates, "120.0,30.2", Fate::SetAside(Coordinates)),
        ] {
            assert_eq!(fate(&bare, &edited(part, text), &[part], Some(&east())), expected, "{text}");
        }
    }

    #[test]
    fn a_choice_against_the_rows_own_address_outlasts_a_slip_in_it() {
        let office = edited(Part::Address, "白鹭湾路6号");
        let fate = |text| fate(&office, &edited(Part::Address, text), &[Part::Address], Some(&east()));
        assert_eq!((fate("白鹭湾路6号3楼"), fate("望潮街200号")), (Fate::Stays, Fate::SetAside(Part::Address)));
    }

    #[test]
    fn a_chains_name_and_a_city_are_not_specific() {
        for (part, text, expected) in [
            (Part::Keyword, "青禾小馆", false),
            (Part::Keyword, "杭州青禾小馆", false),
            (Part::Keyword, "青禾小馆(东门店)", true),
            (Part::Keyword, "青禾小馆 东门店", true),
            (Part::Keyword, "青禾小馆东门店", true),
            (Part::Address, "云杉路18号", true),
        ] {
            assert_eq!(is_specific(&edited(part, text), Some(&east())), expected, "{text}");
        }
    }
}
