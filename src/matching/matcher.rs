//! One row's candidates as they are gathered, and the questions that the search planner asks about them.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::contenders::Judged;
use super::entry::{Entry, MatchOptions};
use super::evidence::{Distances, Evidence, GeocodedHints, Strength};
use super::verdict::{Conclusion, Doubt, Judge};
use super::vetoes::Veto;
use crate::domain::coordinates::Point;
use crate::domain::place::{BusinessStatus, Place};
use crate::domain::query::Query;
use crate::domain::region::City;
use crate::domain::text::fold;
use crate::matching::names::address::AddressFit;
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::cut::Cut;
use crate::matching::names::fit::Synonym;
use crate::matching::names::keyword::{Parsed, parse_offline};
use crate::matching::names::vocabulary::DOTS;
use crate::matching::names::{index_keys, split_name};

/// So many branches among the places found make a large chain.
const LARGE_CHAIN: usize = 5;

/// What a match rests on, and so which places that were never seen could overturn it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// The whole name, and an address, a phone number or coordinates. Only a second listing of the shop could have both.
    NameAndCell,
    /// One of those, which another branch may share.
    NameOrCell,
    /// That no other place fits better, as when it is the only one or the nearest.
    Absence,
}

/// A row, the places found for it so far, and where its landmarks are.
#[derive(Clone, Debug, Default)]
pub struct Matcher {
    pub parsed: Parsed,
    /// Only places in this city are accepted.
    pub city: Option<City>,
    /// The city of the IP location, which only breaks ties.
    pub preferred: Option<City>,
    pub geocoded: GeocodedHints,
    pub options: MatchOptions,
    /// By place id, in place of `geocoded`, when a stored match is judged again.
    pub(super) stored_distances: HashMap<String, Distances>,
    entries: Vec<Entry>,
    /// The brand's aliases, and the names that bilingual listings gave it.
    synonyms: Vec<Synonym>,
}

impl Matcher {
    pub fn new(parsed: Parsed, city: Option<City>) -> Self {
        Self::with_options(parsed, city, MatchOptions::default())
    }

    /// A row among these places, with no search and no geocoding. [`finish`](Self::finish) gives each its probability.
    pub fn offline(query: &Query, places: impl IntoIterator<Item = Arc<Place>>, options: MatchOptions) -> Self {
        let mut matcher = Self::with_options(parse_offline(query), None, options);
        matcher.add(places);
        matcher
    }

    pub fn with_options(parsed: Parsed, city: Option<City>, options: MatchOptions) -> Self {
        let aliases = parsed.cuts.iter().flat_map(|cut| {
            let others = options.aliases.others(cut.brand.first());
            // An alias is not proof by itself, so something else has to agree.
            others.into_iter().map(|other| (Cut::new(other, cut.rest.clone()), Likeness::Likely))
        });
        Self { synonyms: aliases.collect(), parsed, city, options, ..Self::default() }
    }

    /// Takes in the places of one reply, and says how many of them are of the wanted brand.
    pub fn add(&mut self, places: impl IntoIterator<Item = impl Into<Arc<Place>>>) -> usize {
        let places: Vec<Arc<Place>> = places.into_iter().map(Into::into).collect();
        let ids: HashSet<_> = places.iter().map(|place| &place.id).collect();
        let mut new = ids.clone();
        for entry in &self.entries {
            new.remove(&entry.place.id);
        }
        self.entries.reserve_exact(new.len());
        for place in places.iter().filter(|place| new.remove(&place.id)) {
            self.entries.push(self.entry(place.clone()));
        }
        self.learn_synonyms();
        let in_reply = self.entries.iter().filter(|entry| ids.contains(&entry.place.id));
        in_reply.filter(|entry| entry.name.brand >= Likeness::Likely).count()
    }

    pub(super) fn entry(&self, place: Arc<Place>) -> Entry {
        Entry::new(&self.parsed, place, &self.synonyms, &self.options)
    }

    /// Learns from a listing such as Pinecone松果咖啡 that Pinecone and 松果咖啡 are one brand.
    fn learn_synonyms(&mut self) {
        let known = self.synonyms.len();
        for entry in self.entries.iter().filter(|entry| entry.name.brand >= Likeness::Same) {
            let learned = entry.name.other_script().map(|cut| (cut, Likeness::Equal));
            let learned = learned.filter(|synonym| !self.synonyms.contains(synonym));
            self.synonyms.extend(learned);
        }
        if self.synonyms.len() > known {
            self.synonyms.sort_by(|(a, _), (b, _)| (&a.brand.whole, &a.rest).cmp(&(&b.brand.whole, &b.rest)));
            let places = std::mem::take(&mut self.entries).into_iter().map(|entry| entry.place);
            self.entries = places.map(|place| self.entry(place)).collect();
        }
    }

    /// Accepts only places in `city`, also among those already found.
    pub fn limit_to(&mut self, city: City) {
        self.entries.retain(|entry| city.contains(&entry.place));
        self.city = Some(city);
        self.preferred = None;
    }

    /// Whether the name of `city` is a part of the brand or the branch of a place that answers the keyword.
    pub fn has_in_name(&self, city: &City) -> bool {
        let word = city.short_name();
        self.entries.iter().filter(|entry| entry.name.brand >= Likeness::Likely).any(|entry| {
            let in_brand = entry.name.cut.brand.whole.contains(&word) && entry.name.listed.whole.contains(&word);
            let in_branch = entry.name.branch >= Some(BranchFit::Area) && fold(&entry.place.name).contains(&word);
            in_brand || in_branch && !city.contains(&entry.place)
        })
    }

    /// Why there is no match as things stand. `None` when there is one.
    pub fn doubt(&self) -> Option<Doubt> {
        self.conclude().doubt
    }

    /// Whether a restaurant of the wanted brand has been found, at whatever branch.
    pub fn has_brand(&self) -> bool {
        self.ranked().iter().any(|one| one.is_like(Likeness::Same))
    }

    /// Whether there is a match that finding more places of the same name would not change.
    pub fn is_settled(&self) -> bool {
        self.conclude().matched_place().is_some_and(Judged::is_singled_out)
    }

    /// What the match rests on, if it is an open place of the same brand.
    pub fn proof(&self) -> Option<Proof> {
        let conclusion = self.conclude();
        let best = conclusion.matched_place().filter(|best| is_open_and_of_brand(best))?;
        let Evidence { branch, address, .. } = best.evidence;
        let by_cells = best.evidence.by_cells();
        Some(match branch {
            _ if conclusion.by_distance || !best.is_singled_out() => Proof::Absence,
            Some(BranchFit::Exact) if by_cells >= Strength::Good => Proof::NameAndCell,
            None if best.entry.name.literal && address.fit >= AddressFit::Door => Proof::NameAndCell,
            Some(BranchFit::Exact) if !self.parsed.has_cells() || by_cells >= Strength::Weak => Proof::NameOrCell,
            None | Some(BranchFit::Named) if by_cells >= Strength::Strong => Proof::NameOrCell,
            _ => Proof::Absence,
        })
    }

    /// Whether the match rests on no more than a district, a business area or scattered words.
    pub fn is_thinly_matched(&self) -> bool {
        let is_thin = |best: &Judged| best.is_singled_out() && best.evidence.support() <= (Strength::Weak, false);
        self.conclude().matched_place().is_some_and(is_thin)
    }

    /// The index keys of the wanted brand, its own first. A place's key may be longer or shorter than these.
    pub fn brand_keys(&self) -> Vec<String> {
        let cuts = self.parsed.cuts.iter().chain(self.synonyms.iter().map(|(cut, _)| cut));
        let mut seen = HashSet::default();
        cuts.flat_map(|cut| index_keys(cut.brand.first())).filter(|key| seen.insert(key.clone())).collect()
    }

    /// What to search for under the brand's other name: the one that a bilingual listing gave, else its first alias.
    pub fn alias_words(&self) -> Option<String> {
        let learned = self.synonyms.iter().find(|(cut, most)| *most > Likeness::Likely && !cut.brand.whole.is_ascii());
        let learned = learned.map(|(cut, _)| (cut.brand.whole.as_str(), cut));
        let listed = || {
            let mut cuts = self.parsed.cuts.iter();
            cuts.find_map(|cut| Some((*self.options.aliases.others(cut.brand.first()).first()?, cut)))
        };
        let (name, cut) = learned.or_else(listed)?;
        Some(if cut.rest.is_empty() { self.parsed.with_branch(name) } else { format!("{name} {}", cut.rest) })
    }

    /// Metres from `centre` to the nearest open place of the wanted brand.
    pub fn nearest_open(&self, centre: Point) -> Option<f64> {
        let of_brand = self.ranked().into_iter().filter(|one| is_open_and_of_brand(one) && one.evidence.answers_name());
        of_brand.filter_map(|one| Some(one.entry.place.location?.metres_to(centre))).min_by(f64::total_cmp)
    }

    /// The wanted brand as the source writes it.
    pub fn listed_brand(&self) -> Option<String> {
        let (brand, _) = split_name(&self.ranked().iter().find(|one| one.is_like(Likeness::Likely))?.entry.place.name);
        brand.split(DOTS).next().map(str::to_owned)
    }

    /// The branch, mall or road that no candidate's text accounts for.
    pub fn unexplained_branch(&self) -> Option<String> {
        let ranked = self.ranked();
        let best =
            ranked.iter().find(|one| one.is_like(Likeness::Likely)).filter(|one| one.evidence.branch.is_some())?;
        self.parsed.branch_to_locate(&best.entry.name.cut)
    }

    pub(super) fn conclude(&self) -> Conclusion<'_> {
        let (parsed, geocoded, preferred) = (&self.parsed, &self.geocoded, self.preferred.as_ref());
        Judge { parsed, geocoded, preferred, ranked: &self.ranked() }.conclude()
    }

    pub(super) fn judge<'a>(&self, entry: &'a Entry) -> Judged<'a> {
        let is_own = |number| {
            self.entries.iter().all(|other| other.place.id == entry.place.id || !other.phones.contains(number))
        };
        let stored = self.stored_distances.get(&entry.place.id).copied();
        let distances = stored.unwrap_or_else(|| self.geocoded.distances_to(&entry.place));
        let mut evidence = Evidence::new(&self.parsed, entry, distances, entry.phones.iter().any(is_own));
        self.weigh_against_others(entry, &mut evidence);
        Judged { entry, evidence, veto: Veto::of(&self.parsed, entry, &evidence) }
    }

    /// Lowers evidence that the other places found show to mean little.
    fn weigh_against_others(&self, entry: &Entry, evidence: &mut Evidence) {
        if evidence.brand == Likeness::Unrelated {
            return;
        }
        let name = &entry.name;
        let names = || self.entries.iter().map(|other| &other.name);
        // If a place is called 云边东门, the keyword 云边东门 does not mean the 东门 branch of 云边.
        if !self.parsed.names_branch()
            && !name.cut.rest.is_empty()
            && evidence.branch.is_some()
            && names().any(|other| other.brand == Likeness::Identical && other.cut.rest.is_empty())
        {
            evidence.brand = evidence.brand.min(Likeness::Faint);
            evidence.branch = Some(BranchFit::Other);
        }
        // A large chain has several branches on one road, so there another name means another branch.
        if name.merely_shares_road(&self.parsed, &entry.place)
            && names().filter(|other| other.brand >= Likeness::Same && !other.is_annex).count() >= LARGE_CHAIN
        {
            evidence.branch = evidence.branch.min(Some(BranchFit::Partly));
        }
    }

    /// Best first, in an order that does not depend on the source's.
    pub(super) fn ranked(&self) -> Vec<Judged<'_>> {
        let mut ranked: Vec<_> = self.entries.iter().map(|entry| self.judge(entry)).collect();
        let is_kind = self.parsed.is_kind();
        ranked.sort_by_cached_key(|one| {
            let evidence = one.evidence;
            let place = &one.entry.place;
            // Between the branches of a chain, small differences in spelling say less than being open or close by.
            let brand = evidence.brand.min(Likeness::Same);
            let fit = (one.is_like(Likeness::Faint), brand, one.veto.is_none(), evidence.support());
            Reverse((
                one.is_singled_out(),
                (!is_kind).then_some(fit),
                one.entry.status == BusinessStatus::Open,
                self.preferred.as_ref().is_none_or(|city| city.contains(place)),
                Reverse(evidence.distance.map_or(i64::MAX, |metres| metres.round() as i64)),
                (one.entry.name.literal, evidence.brand),
                place.rating.map(|rating| (rating * 100.0) as i64),
                Reverse(place.id.as_str()),
            ))
        });
        ranked
    }
}

fn is_open_and_of_brand(one: &Judged) -> bool {
    one.is_like(Likeness::Same) && one.entry.status == BusinessStatus::Open
}
