//! What a row asks for, in parts.

use super::address::Address;
use super::branch::{without_particles, without_shop};
use super::brand::scripts;
use super::cut::{Cut, cuts_at_gaps};
use super::locality::{city_of_address, city_of_district, district_in, glued_city, named_district, take_city};
use super::name::Name;
use super::phone::{own_numbers, same_number};
use super::sentence::{self, Closeness};
use super::vocabulary::{
    DOTS, ends_in_dish, is_common, is_descriptor, is_distinctive, is_kind, is_place_like, without_generic_suffix,
    words_in,
};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::region::{City, Gazetteer};
use crate::domain::text::{fold, fold_char, simplify, tidy};
use crate::messages::Message;

/// A row, parsed into name, location and hints.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// The whole keyword, folded: a name can look like a sentence.
    pub literal: String,
    /// The keyword's traditional characters, each after its simplified form.
    traditional: Vec<(char, char)>,
    pub name: Name,
    pub cuts: Vec<Cut>,
    /// Set when the keyword itself asks by distance.
    pub closeness: Option<Closeness>,
    /// From the keyword, else the `near` cell.
    pub landmark: Option<String>,
    /// A city that the keyword or the address plainly names.
    pub city: Option<City>,
    /// A district of the row's city that the keyword names in full.
    pub district: Option<City>,
    /// The district of the row's own cell. It is evidence, and no limit to the search, since a shop may be on a border.
    pub district_cell: Option<City>,
    /// A city at the start or end of the name or landmark. It may be part of the name, as in 重庆小面.
    pub possible_city: Option<City>,
    /// The folded names of the row's city and province.
    pub city_words: Vec<String>,
    pub address: Option<Address>,
    /// The district that the address begins with, if the source knows it.
    pub address_district: Option<City>,
    pub phones: Vec<String>,
    pub location: Option<Point>,
}

/// Parses a row whose city cell, if it has one, names `given`.
pub fn parse(query: &Query, gazetteer: &Gazetteer, given: Option<&City>) -> Parsed {
    let typed = tidy(&query.keyword);
    let text = simplify(&typed);
    let request = sentence::read(text.replace(['“', '”', '"', '「', '」', '《', '》'], " ").trim());
    let mut address = query.address.as_deref().map(Address::new).filter(|address| !fold(&address.text).is_empty());
    let mut landmark = request.landmark.or_else(|| query.near.as_deref().and_then(near_cell));

    let (mut city, name) = match take_city(&request.name, gazetteer, given) {
        Some((city, rest)) => (Some(city), rest),
        None => (None, request.name),
    };
    if let Some((named, rest)) = landmark.as_deref().and_then(|landmark| take_city(landmark, gazetteer, given)) {
        city.get_or_insert(named);
        // 杭州市图书馆 needs its city, so only a word of its own is dropped.
        landmark = landmark.map(|whole| if whole.contains([' ', '的']) { rest } else { whole });
    }
    let mut possible_city = None;
    // The nearest branch may be in the next district, so a row with a landmark is not limited to one.
    let district = named_district(&name, gazetteer, given.or(city.as_ref())).filter(|_| landmark.is_none());
    // Drop the 的 of 滨江区的云边小馆东门店, or 东门店 would be read as part of the brand.
    let name = match &district {
        Some(district) if name.ends_with(['店', ')']) => {
            name.replacen(&format!("{}的", district.name), &district.name, 1)
        }
        _ => name,
    };
    let parts = Name::new(&name);
    let district_cell = query.district.as_deref().and_then(|cell| gazetteer.district(cell, given.or(city.as_ref())));
    if let Some(area) = query.district.as_deref().filter(|_| given.is_none()).and_then(|cell| gazetteer.find(cell)) {
        city = city.or_else(|| gazetteer.find(area.parent.as_deref()?)).or(Some(area));
    }
    if let Some(district) = &district_cell {
        // Towns repeat the names of roads, so the geocoder is told the district.
        let bare = address.as_ref().filter(|address| address.areas.is_empty());
        let whole = bare.map(|address| Address::new(&format!("{}{}", district.name, address.text)));
        address = whole.filter(|whole| whole.areas.len() == 1).or(address);
    }
    if given.is_none() && city.is_none() {
        city = city_of_district(&name, gazetteer).or_else(|| city_of_address(&address.as_ref()?.text, gazetteer));
        let texts = [
            landmark.as_ref(),
            address.as_ref().map(|address| &address.text),
            parts.branch.as_ref(),
            parts.hotel.as_ref(),
            Some(&parts.head),
        ];
        let mut pieces = texts.into_iter().flatten().flat_map(|text| text.split(' ').rev());
        possible_city = pieces.find_map(|word| glued_city(word, gazetteer)).filter(|_| city.is_none());
    }
    let known_city = given.or(city.as_ref());
    let likely_city = known_city.or(possible_city.as_ref());
    Parsed {
        literal: fold(&text),
        traditional: text.chars().zip(typed.chars()).filter(|(simple, typed)| simple != typed).collect(),
        cuts: cuts_at_gaps(&parts),
        name: parts,
        closeness: request.closeness,
        landmark,
        city_words: likely_city.map(|city| city_words(city, gazetteer)).unwrap_or_default(),
        address_district: address.as_ref().and_then(|address| district_in(&address.areas, gazetteer, known_city)),
        city,
        district,
        district_cell,
        possible_city,
        address,
        phones: query.phone.as_deref().map(own_numbers).unwrap_or_default(),
        location: query.location,
    }
}

/// Parses a row knowing only the largest cities, without asking any service.
pub fn parse_offline(query: &Query) -> Parsed {
    let gazetteer = Gazetteer::major();
    let given = query.city.as_deref().map(|name| {
        gazetteer.find(name).or_else(|| gazetteer.find_enclosing(name)).unwrap_or_else(|| City::named(name))
    });
    let parsed = parse(query, &gazetteer, given.as_ref());
    let district_cell = query.district.as_deref().map(City::district_named);
    Parsed { city: given.or(parsed.city.clone()), district_cell, ..parsed }
}

fn near_cell(cell: &str) -> Option<String> {
    let text = simplify(&tidy(cell));
    let text = ["靠近", "邻近", "临近", "near "].iter().find_map(|word| text.strip_prefix(word)).unwrap_or(&text);
    let text = ["附近", "旁边", "周边", "对面", "旁"].iter().find_map(|word| text.strip_suffix(word)).unwrap_or(text);
    Some(text.trim().to_owned()).filter(|text| !fold(text).is_empty())
}

fn city_words(city: &City, gazetteer: &Gazetteer) -> Vec<String> {
    let province = city.adcode.as_deref().and_then(|code| gazetteer.spelled(&format!("{}0000", code.get(..2)?)).next());
    let whole = city.parent.as_deref().map_or_else(|| city.clone(), City::named);
    [Some(&whole), province].into_iter().flatten().flat_map(|area| [fold(&area.name), area.short_name()]).collect()
}

impl Parsed {
    /// The parts, labelled for a person.
    pub fn parts(&self) -> Vec<(Message, String)> {
        let landmark_label = if self.closeness == Some(Closeness::Nearest) { "nearest_to" } else { "near" };
        let parts = [
            ("name", Some(self.name.head.clone())),
            ("branch", self.name.branch.clone()),
            ("hotel", self.name.hotel.clone()),
            (landmark_label, self.landmark.clone()),
            ("city", self.city.as_ref().map(|city| city.name.clone())),
            ("district", self.district.as_ref().or(self.district_cell.as_ref()).map(|district| district.name.clone())),
            ("possible_city", self.possible_city.as_ref().map(|city| city.name.clone())),
            ("address", self.address.as_ref().map(|address| address.text.clone())),
            ("phone", Some(self.phones.join(", ")).filter(|phones| !phones.is_empty())),
            ("coordinates", self.location.map(|point| point.to_string())),
        ];
        parts.into_iter().filter_map(|(label, value)| Some((Message::term("row-part", label), value?))).collect()
    }

    /// Whether the keyword describes a place instead of naming one.
    pub fn is_description(&self) -> bool {
        let head = &self.name.head;
        let describes_kind =
            || head.rsplit_once('的').is_some_and(|(_, last)| is_kind(&fold(last)) && last.chars().count() > 1);
        self.is_kind() || words_in(head, "describing").next().is_some() || describes_kind()
    }

    /// Whether the name is in Latin letters, so that the source may know it by a Chinese one.
    pub fn has_latin_name(&self) -> bool {
        let (_, latin) = scripts(&fold(self.name.head.split(DOTS).next().unwrap_or_default()));
        latin.len() > 2 && !is_common(&latin)
    }

    /// Whether the keyword itself asks for the nearest place, or a near one.
    pub fn asks_by_distance(&self) -> bool {
        self.closeness.is_some()
    }

    pub fn names_branch(&self) -> bool {
        self.name.branch.is_some() || self.name.hotel.is_some()
    }

    /// Whether the row has a number that could be one shop's own.
    pub fn has_phone(&self) -> bool {
        !self.phones.is_empty()
    }

    /// The row's numbers that the place has too.
    pub fn numbers_of(&self, place: &Place) -> Vec<String> {
        let theirs = place.phone.as_deref().filter(|_| self.has_phone()).map(own_numbers).unwrap_or_default();
        self.phones.iter().filter(|mine| theirs.iter().any(|theirs| same_number(mine, theirs))).cloned().collect()
    }

    pub fn says_where(&self) -> bool {
        self.address.is_some() || self.location.is_some()
    }

    /// Whether the row has an address, coordinates or a phone number.
    pub fn has_cells(&self) -> bool {
        self.says_where() || self.has_phone()
    }

    /// The branch, mall or road to geocode under this cut of the keyword.
    pub fn branch_to_locate(&self, cut: &Cut) -> Option<String> {
        let place = self.name.hotel.clone().unwrap_or_else(|| {
            let unbracketed = || without_particles(&cut.rest).find(|form| is_place_like(form)).unwrap_or(&cut.rest);
            let text = self.name.branch.as_deref().map_or_else(|| unbracketed().to_owned(), fold);
            if text.ends_with("酒店") { text } else { without_shop(&text).to_owned() }
        });
        (place.chars().count() > 1 && !self.city_words.contains(&place)).then_some(place)
    }

    /// Ever vaguer forms of the address cell to geocode.
    pub fn address_wordings(&self) -> Vec<String> {
        self.address.as_ref().map(Address::wordings).unwrap_or_default()
    }

    /// What to search for first: the name, then whatever says which branch.
    pub fn search_words(&self) -> String {
        self.with_branch(&self.name.head)
    }

    /// `name`, then whatever says which branch.
    pub fn with_branch(&self, name: &str) -> String {
        let named = self.name.branch.clone().or_else(|| self.name.hotel.clone());
        let place = named.or_else(|| self.address.as_ref().map(Address::street));
        place.map_or_else(|| name.to_owned(), |place| format!("{name} {place}"))
    }

    /// The name without taglines, for a search around a point.
    pub fn brand_words(&self) -> String {
        if let Some(kind) =
            self.name.head.rsplit('的').next().filter(|last| self.is_description() && is_kind(&fold(last)))
        {
            return kind.strip_suffix('店').filter(|rest| rest.chars().count() > 1).unwrap_or(kind).to_owned();
        }
        let mut segments = self.name.head.split(DOTS).map(str::trim).filter(|segment| !segment.is_empty());
        segments.next().filter(|first| is_distinctive(&fold(first))).unwrap_or(&self.name.head).to_owned()
    }

    /// The shortest words that name the brand (云边 for 云边火锅), for when the first search found nothing like it.
    ///
    /// Traditional characters are put back, since some shops are listed in them, and accents are dropped.
    pub fn simpler_words(&self) -> String {
        let brand = self.brand_words();
        let kept: Vec<_> = brand.split(' ').filter(|word| !is_place_like(&fold(word))).collect();
        let brand = if kept.is_empty() { brand.clone() } else { kept.join(" ") };
        let mut by_script = brand.split(' ').map(|word| scripts(&fold(word)));
        let mixed = by_script.find(|(han, latin)| !latin.is_empty() && is_distinctive(han));
        let name = mixed.map_or(brand, |(han, _)| han);
        let cuts = name.char_indices().skip(2).map(|(at, _)| name.split_at(at));
        let mut own = cuts.filter(|(own, rest)| !rest.is_ascii() && is_descriptor(rest) && is_distinctive(own));
        let as_typed = |c| self.traditional.iter().find(|(simple, _)| *simple == c).map_or(c, |(_, typed)| *typed);
        let plain = |c: char| fold_char(c).filter(|plain| plain.is_ascii() && !c.is_ascii()).unwrap_or(c);
        own.next().map_or(name.as_str(), |(own, _)| own).chars().map(plain).map(as_typed).collect()
    }

    /// Whether the name has a dish in it, or a word such as 餐厅. A single character counts only at its end.
    pub fn says_it_serves_food(&self) -> bool {
        let name = fold(&self.name.head);
        let mut words = words_in(&name, "dish").chain(words_in(&name, "generic"));
        words.any(|word| word.chars().count() > 1) || ends_in_dish(without_generic_suffix(&name))
    }

    pub fn is_kind(&self) -> bool {
        !self.names_branch() && is_kind(&fold(&self.name.head))
    }
}
