//! Which searches one row gets, and in what order.

use crate::domain::coordinates::Point;
use crate::domain::failure::Failure;
use crate::domain::place::{Extent, Place, PlaceKind, Spot};
use crate::jobs::lookup::resolve::known::{Attempt, Reuse};
use crate::matching::{Doubt, MatchResult, Matcher, Proof};
use crate::services::gateway::Context;
use crate::sources::{PlaceSource, Search, WIDEST_RADIUS};

/// Metres around a row's address or coordinates, or around the spot that a branch is named for.
const LOCAL_RADIUS: u32 = 2_000;
/// Each page is a paid search.
const MAX_PAGES: u32 = 4;

pub(super) struct SearchPlanner<'a> {
    pub source: &'a dyn PlaceSource,
    pub context: &'a Context,
    pub matcher: Matcher,
    searched: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct PageSummary {
    is_full: bool,
    /// The wanted brand fills so much of it that it may have more branches than were shown.
    is_crowded: bool,
    /// Its places came nearest first, so later pages hold nothing nearer.
    is_by_distance: bool,
}

impl<'a> SearchPlanner<'a> {
    pub fn new(source: &'a dyn PlaceSource, context: &'a Context, matcher: Matcher) -> Self {
        Self { source, context, matcher, searched: Vec::new() }
    }

    pub async fn run(mut self, known: Option<&Reuse>) -> Result<MatchResult, Failure> {
        self.locate_row().await?;
        // Other rows of the brand and area may wait until this one has searched.
        let mut _brand_lock = None;
        if let Some(known) = known {
            let Matcher { parsed, geocoded, .. } = &self.matcher;
            if parsed.possible_city.is_none() && geocoded.landmark.is_none() && geocoded.address.is_none() {
                self.prefer_ip_city().await?;
            }
            match known.try_settle(&self.matcher, self.context).await? {
                Attempt::Settled(result) => return Ok(*result),
                Attempt::Search(lock) => _brand_lock = lock,
            }
        }
        let parsed = &self.matcher.parsed;
        let point_of =
            |spot: &Option<Spot>, widest| spot.as_ref().filter(|spot| spot.extent <= widest).map(|spot| spot.point);
        let landmark = point_of(&self.matcher.geocoded.landmark, Extent::Stretch);
        let own_point = parsed.location.or(point_of(&self.matcher.geocoded.address, Extent::Point));
        match (landmark, own_point) {
            (Some(centre), _) if parsed.asks_by_distance() => self.find_nearest(centre).await?,
            (_, Some(centre)) if !parsed.asks_by_distance() => {
                self.search(self.around(self.matcher.parsed.brand_words(), centre, LOCAL_RADIUS)).await?;
                // The only place of this name near the point may have namesakes elsewhere, so search by text too.
                if !self.matcher.is_settled() && self.matcher.doubt() != Some(Doubt::CloseCall) {
                    let page = self.search(self.by_words(self.matcher.parsed.search_words())).await?;
                    self.find_by_alias().await?;
                    let lacks_brand = self.matcher.parsed.location.is_some() && !self.matcher.has_brand();
                    if self.matcher.doubt().is_some_and(|doubt| doubt == Doubt::NothingResembles || lacks_brand) {
                        self.find_misfiled(page).await?;
                    }
                }
            }
            (Some(centre), _) if !parsed.names_branch() => self.find_nearest(centre).await?,
            _ => self.find_by_name().await?,
        }
        Ok(self.matcher.finish(self.searched))
    }

    /// Searches under the brand's other name, if the source may list it so.
    async fn find_by_alias(&mut self) -> Result<Option<PageSummary>, Failure> {
        let is_needed =
            || !self.matcher.is_settled() && (self.matcher.parsed.has_latin_name() || !self.matcher.has_brand());
        let Some(words) = self.matcher.alias_words().filter(|_| is_needed()) else { return Ok(None) };
        self.search(self.by_words(words)).await.map(Some)
    }

    /// Searches with fewer words and no type filter, after a `page` that lacked the name.
    async fn find_misfiled(&mut self, page: PageSummary) -> Result<Option<PageSummary>, Failure> {
        let parsed = &self.matcher.parsed;
        let words = parsed.simpler_words();
        // Fewer words cannot help after a full page, nor can another type where the name says that it is a restaurant.
        let has_fewer_words = !page.is_full && !self.searched.contains(&words);
        if parsed.is_description() || !has_fewer_words && parsed.says_it_serves_food() {
            return Ok(None);
        }
        self.search(Search { any_type: true, ..self.by_words(words) }).await.map(Some)
    }

    async fn find_nearest(&mut self, centre: Point) -> Result<(), Failure> {
        self.close_in(self.matcher.parsed.brand_words(), centre).await?;
        if let Some(alias) = self.matcher.alias_words().filter(|_| self.matcher.parsed.has_latin_name()) {
            self.close_in(alias, centre).await?;
        }
        if self.matcher.doubt().is_some_and(found_no_fit) && !self.matcher.parsed.is_description() {
            // Perhaps it is filed under another type, or is farther off than a search around a point reaches.
            let words = self.matcher.parsed.simpler_words();
            let page = self.search(Search { any_type: true, ..self.by_words(words.clone()) }).await?;
            if page.is_crowded {
                // Some of a chain's branches, in no order of distance, cannot show which is nearest.
                self.search(Search { any_type: true, ..self.around(words, centre, WIDEST_RADIUS) }).await?;
            }
        }
        Ok(())
    }

    /// Searches around `centre` until no nearer branch can be left.
    async fn close_in(&mut self, words: String, centre: Point) -> Result<(), Failure> {
        let mut search = self.around(words, centre, WIDEST_RADIUS);
        for _ in 0..MAX_PAGES {
            let page = self.search(search.clone()).await?;
            let nearest = self.matcher.nearest_open(centre).map(|metres| metres.ceil() as u32 + 1);
            match nearest {
                _ if !page.is_full || self.matcher.parsed.is_description() => break,
                Some(_) if page.is_by_distance => break,
                // The source ranks by something else, so a nearer branch may be on any page: close in on it.
                Some(metres) if Some(metres) < search.radius => {
                    search = Search { radius: Some(metres), page: 0, ..search }
                }
                _ => search.page += 1,
            }
        }
        Ok(())
    }

    async fn find_by_name(&mut self) -> Result<(), Failure> {
        let words = self.matcher.parsed.search_words();
        let mut page = self.first_search(&words).await?;
        if self.matcher.preferred.is_some()
            && self.searched.len() == 1
            && self.matcher.doubt().is_some_and(found_no_fit)
        {
            self.context.note(msg!("match-searching-everywhere"));
            page = self.search(Search { keywords: words.clone(), ..Search::default() }).await?;
        }
        page = self.find_by_alias().await?.unwrap_or(page);
        if self.searched.len() == 1 && self.matcher.doubt() == Some(Doubt::NothingResembles) {
            page = self.find_misfiled(page).await?.unwrap_or(page);
        }
        let mut search = self.by_words(words);
        // A page of the whole city cannot show which branches of a large chain the row's district has.
        if let Some(district) = self.matcher.parsed.district_cell.clone().filter(|it| it.parent.is_some())
            && page.is_crowded
            && self.matcher.proof().is_none_or(|proof| proof == Proof::Absence)
        {
            search = Search { city: Some(district), may_leave_city: false, ..search };
            page = self.search(search.clone()).await?;
        }
        if self.matcher.doubt().is_some() && !self.matcher.parsed.asks_by_distance() {
            self.find_at_branch(page).await?;
        }
        // Read more pages to find the branch with the row's phone number, or to check that a weak match has no rival.
        let needs_more = |matcher: &Matcher, pages: u32| match matcher.doubt() {
            Some(doubt) => doubt == Doubt::ChainNameAlone && matcher.parsed.has_phone() && pages < MAX_PAGES,
            None => pages == 1 && matcher.is_thinly_matched(),
        };
        while page.is_crowded && needs_more(&self.matcher, search.page + 1) {
            search.page += 1;
            page = self.search(search.clone()).await?;
        }
        Ok(())
    }

    /// In 重庆小面, the city may be a location or part of the brand. Search nationwide first to find out.
    async fn first_search(&mut self, words: &str) -> Result<PageSummary, Failure> {
        let Some(city) = self.matcher.parsed.possible_city.clone().filter(|_| self.matcher.city.is_none()) else {
            self.prefer_ip_city().await?;
            return self.search(self.by_words(words.to_owned())).await;
        };
        let page = self.search(Search { keywords: words.to_owned(), ..Search::default() }).await?;
        if !self.matcher.has_in_name(&city) {
            self.matcher.limit_to(city);
        } else if !self.matcher.is_settled() {
            self.prefer_ip_city().await?;
        }
        let has_city = self.matcher.city.is_some() || self.matcher.preferred.is_some();
        let is_answered = self.matcher.is_settled() || !page.is_full && !self.matcher.doubt().is_some_and(found_no_fit);
        if is_answered || !has_city { Ok(page) } else { self.search(self.by_words(words.to_owned())).await }
    }

    /// Looks on the map for a branch that no candidate's name or address mentions.
    async fn find_at_branch(&mut self, page: PageSummary) -> Result<(), Failure> {
        if let Some(place) = self.matcher.unexplained_branch() {
            self.matcher.geocoded.branch = self.geocode(&place).await?;
        }
        let geocoded = &self.matcher.geocoded;
        let spots = [&geocoded.branch, &geocoded.address, &geocoded.landmark].into_iter().flatten();
        let centre = spots.filter(|spot| spot.extent != Extent::Region).map(|spot| spot.point).next();
        let may_be_unlisted = page.is_crowded && self.matcher.doubt() != Some(Doubt::CloseCall);
        if let Some((centre, brand)) = centre.zip(self.matcher.listed_brand()).filter(|_| may_be_unlisted) {
            self.search(self.around(brand, centre, LOCAL_RADIUS)).await?;
        }
        Ok(())
    }

    pub fn by_words(&self, keywords: String) -> Search {
        let city = self.matcher.city.clone().or_else(|| self.matcher.preferred.clone());
        Search { keywords, may_leave_city: self.matcher.city.is_none(), city, ..Search::default() }
    }

    fn around(&self, keywords: String, centre: Point, radius: u32) -> Search {
        let city = self.matcher.city.clone();
        Search { keywords, city, around: Some(centre), radius: Some(radius), ..Search::default() }
    }

    async fn search(&mut self, search: Search) -> Result<PageSummary, Failure> {
        let mut places = self.source.search(&search, self.context).await?;
        let is_full = self.source.has_more(&places);
        let rows = places.len();
        let is_by_distance = search.around.is_some_and(|centre| is_by_distance(&places, centre));
        // Only an address, a phone number or coordinates could show that an office or a hotel is a misfiled restaurant.
        if search.any_type && !self.matcher.parsed.has_cells() {
            places.retain(|place| (self.matcher.options.classify)(place) <= PlaceKind::MayServeFood);
        }
        let is_crowded = self.matcher.add(places) >= rows / 2 && is_full;
        self.searched.push(search.keywords);
        Ok(PageSummary { is_full, is_crowded, is_by_distance })
    }
}

fn found_no_fit(doubt: Doubt) -> bool {
    matches!(doubt, Doubt::NothingResembles | Doubt::Unconfirmed | Doubt::BranchAbsent)
}

fn is_by_distance(places: &[Place], centre: Point) -> bool {
    let metres = places.iter().filter_map(|place| Some(place.location?.metres_to(centre)));
    // Sources measure a little differently, so neighbours may swap.
    metres.is_sorted_by(|nearer, farther| *nearer <= farther * 1.01 + 5.0)
}
