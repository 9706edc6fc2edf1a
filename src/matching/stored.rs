//! Judges stored matches, with no search and no geocoding.

use super::entry::MatchOptions;
use super::evidence::{Distances, FAR};
use super::matcher::Matcher;
use super::verdict::{Doubt, SURE_ENOUGH};
use crate::domain::place::{Extent, Spot};
use crate::domain::query::Query;
use crate::domain::region::City;
use crate::domain::text::fold;
use crate::domain::verdict::{Candidate, DecidedBy, Status, Verdict};
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::{Parsed, parse_offline};

/// A match by the rules with today's probabilities, or `ambiguous` if today's rules object to it. Any other verdict is
/// returned unchanged.
pub fn judge_again(query: &Query, stored: &Verdict, options: MatchOptions) -> Verdict {
    let Some(place) = stored.shared_place().filter(|_| stored.decided_by == DecidedBy::Rules) else {
        return stored.clone();
    };
    let mut parsed = parse_offline(query);
    // The stored place is in the city that was meant, whether the row named it or the IP location did.
    let city = place.city.as_deref().map(City::named);
    parsed.city_words.extend(city.iter().flat_map(|city| [fold(&city.name), city.short_name()]));
    let mut matcher = Matcher::with_options(parsed, None, options);
    matcher.preferred = city;
    let distances = stored.candidates.iter().map(|one| (one.place.id.clone(), stored_distances(&matcher.parsed, one)));
    matcher.stored_distances = distances.collect();
    let was_measured = stored.candidates.first().is_some_and(|best| best.distance.is_some());
    if let Some(point) = place.location.filter(|_| was_measured && measures_from_landmark(&matcher.parsed)) {
        matcher.geocoded.landmark = Some(Spot { name: String::new(), point, extent: Extent::Point });
    }
    matcher.add(stored.candidates.iter().map(|one| one.place.clone()));
    let reason = matcher.conclude().reason;
    let result = matcher.finish(Vec::new());
    let assessment = result.assess(place);
    let holds = match result.verdict.place() {
        Some(matched) => matched.id == place.id,
        // A name in Latin letters may have been matched through a bilingual listing that was not kept.
        None if result.parsed().has_latin_name() && assessment.likeness < Likeness::Same => assessment.veto.is_none(),
        // One stored distance does not say all that the geocoder did, so the lack of evidence is then no objection.
        None => {
            let has_objection = assessment.veto.is_some() || result.doubt == Some(Doubt::CloseCall);
            was_measured && !has_objection && assessment.likeness >= Likeness::Related
        }
    };
    let candidates = result.candidates_with(place, holds);
    let confidence = candidates.first().map_or(0.0, |best| best.score);
    let holds = holds && confidence >= SURE_ENOUGH;
    let (status, reason) = match (holds, result.verdict.place(), assessment.veto) {
        (true, ..) => (Status::Matched, stored.reason.clone()),
        (false, other, veto) => {
            let objection = veto.or(other.map(|other| msg!("match-rules-chose", name = other.name))).unwrap_or(reason);
            (Status::Ambiguous, msg!("reason-no-longer-holds", name = place.name).and(objection))
        }
    };
    Verdict { status, confidence, decided_by: DecidedBy::Rules, reason, candidates }
}

fn measures_from_landmark(parsed: &Parsed) -> bool {
    parsed.asks_by_distance() || parsed.landmark.is_some() && parsed.location.is_none()
}

/// Puts a candidate's one stored distance back where it came from.
fn stored_distances(parsed: &Parsed, candidate: &Candidate) -> Distances {
    // How wide the spot was is not stored, so it is taken as whichever speaks for the match.
    let measure = candidate.distance.map(|metres| (metres, if metres > FAR { Extent::Stretch } else { Extent::Point }));
    match () {
        () if measures_from_landmark(parsed) => Distances { landmark: measure, ..Distances::default() },
        () if parsed.location.is_some() => Distances::default(),
        () if parsed.address.is_some() => Distances { address: measure, ..Distances::default() },
        () => Distances { branch: measure, ..Distances::default() },
    }
}
