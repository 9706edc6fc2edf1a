//! When a model is worth asking, and how far its choice is believed.

use crate::agent::{Agent, Choice, Findings};
use crate::domain::coordinates::Point;
use crate::domain::place::{BusinessStatus, Place, Spot};
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, KEPT_CANDIDATES, Status, Verdict};
use crate::matching::{Doubt, MatchResult, Support};
use crate::names::landmark;

/// The row's address, phone or coordinates agree with the model.
const CONFIRMED_CONFIDENCE: f64 = 0.85;
/// The most that the model's word alone is worth.
const UNCONFIRMED_CONFIDENCE: f64 = 0.7;
const HELD_CONFIDENCE: f64 = 0.4;
/// A place scores less when its name is merely similar, or when it leaves a part of the keyword unexplained.
const FULL_FIT: f64 = 0.6;
/// A place scores less when its name shares no more than a word with the row's.
const LOOSE_FIT: f64 = 0.41;

/// Why a model could add nothing to `ruling`. `None` when it is worth asking.
pub(super) fn reason_not_to_ask(query: &Query, ruling: &MatchResult, agent: &Agent) -> Option<&'static str> {
    let has_whereabouts = query.address.is_some() || query.phone.is_some() || query.location.is_some();
    let has_lead = ruling.parsed.is_description() || ruling.parsed.has_latin_name() || has_whereabouts;
    match ruling.doubt {
        None => Some("the rules settled the row"),
        Some(_) if ruling.by_distance => Some("the distances are known"),
        Some(_) if is_blind_pick(query, ruling, agent) => Some("nothing in the row could tell the branches apart"),
        Some(Doubt::LandmarkUnknown) if ruling.parsed.landmark.is_none() => Some("the row names no landmark"),
        Some(Doubt::NothingResembles) if !has_lead && !agent.has_web_search() => {
            Some("nothing resembles the name, and the row holds no other lead")
        }
        Some(_) => None,
    }
}

/// Whether the row is a chain's name, with no words beside it that a model could weigh better than the rules.
/// They read an address, but not "opposite the old cinema".
pub(super) fn is_blind_pick(query: &Query, ruling: &MatchResult, agent: &Agent) -> bool {
    let has_words =
        agent.has_preference() || query.notes.is_some() || query.address.is_some() || ruling.parsed.is_description();
    ruling.doubt == Some(Doubt::ChainNameAlone) && !has_words
}

/// The verdict once the model has spoken.
pub(super) fn verdict(ruling: &MatchResult, choice: Choice, findings: &Findings, is_blind_pick: bool) -> Verdict {
    let rules = &ruling.verdict;
    let words =
        if choice.reason.is_empty() { String::new() } else { format!("; the model's words: \"{}\"", choice.reason) };
    let Some(place) = choice.place else {
        return if rules.status == Status::Matched {
            let reason = format!("the model found that no place fits, against the rules ({}){words}", rules.reason);
            let confidence = rules.confidence.min(HELD_CONFIDENCE);
            Verdict {
                status: Status::Ambiguous,
                confidence,
                decided_by: DecidedBy::Agent,
                reason: reason.into(),
                ..rules.clone()
            }
        } else {
            rules.clone()
        };
    };
    if rules.place().is_some_and(|matched| matched.id == place.id) {
        let reason = format!("the model agrees with the rules: {}{words}", rules.reason);
        return Verdict { decided_by: DecidedBy::Agent, reason: reason.into(), ..rules.clone() };
    }
    if ruling.by_distance {
        let reason = format!("{}; the model chose {}, but cannot overrule a distance", rules.reason, place.name);
        return Verdict { reason: reason.into(), ..rules.clone() };
    }

    let support = ruling.assess(&place);
    let (score, is_confirmed) = (support.candidate.score, support.confirmed);
    let (status, confidence, grounds) = match objection(ruling, &support, findings) {
        Some(objection) => (Status::Ambiguous, score.min(HELD_CONFIDENCE), format!(", but {objection}")),
        None if support.confirmed => {
            (Status::Matched, CONFIRMED_CONFIDENCE, ", and the row's address, phone or coordinates agree".to_owned())
        }
        // Only `--agent always` gets here, where the user has asked for the model's pick.
        None if is_blind_pick => (
            Status::Matched,
            score.min(HELD_CONFIDENCE),
            ", although nothing in the row tells the branches apart".to_owned(),
        ),
        None => (Status::Matched, score.min(UNCONFIRMED_CONFIDENCE), String::new()),
    };
    let home = ruling.city_from_ip.as_ref().map(|city| format!("; {city} was preferred, from the IP location"));
    let measure = landmarks(ruling, findings).next().zip(place.location).map(|(spot, point)| {
        format!("; it is {:.0} m from {}, taken to be the row's landmark", spot.point.metres_to(point), spot.name)
    });
    let notes: String = [measure, home].into_iter().flatten().collect();
    let reason = format!("the model chose {}{grounds}{notes}{words}", place.name);
    let others = ruling.ranked.iter().filter(|other| other.place.id != place.id).cloned();
    let candidates = [support.candidate].into_iter().chain(others).take(KEPT_CANDIDATES).collect();
    let is_guess = status == Status::Matched && is_blind_pick && !is_confirmed;
    let decided_by = if is_guess { DecidedBy::Guess } else { DecidedBy::Agent };
    Verdict { status, confidence, decided_by, reason: reason.into(), candidates }
}

/// What code can see against a choice that the rules did not make.
fn objection(ruling: &MatchResult, support: &Support, findings: &Findings) -> Option<String> {
    let chosen = &support.candidate;
    let asks_by_distance = ruling.parsed.asks_by_distance() || ruling.doubt == Some(Doubt::LandmarkUnknown);
    let rules_match = ruling.verdict.candidates.first().filter(|_| ruling.verdict.status == Status::Matched);
    if let Some(matched) = rules_match.filter(|matched| matched.score >= chosen.score) {
        Some(format!("the rules chose {}", matched.place.name))
    } else if support.confirmed {
        None
    } else if !support.resembles {
        Some("it does not resemble the name, and no address, phone or distance confirms it".into())
    } else if support.contradicts {
        Some("it is not the branch or the location that the row names".into())
    } else if chosen.score < if is_a_matter_of_wording(ruling) { LOOSE_FIT } else { FULL_FIT } {
        Some("it fits only a part of the keyword".into())
    } else if asks_by_distance && !is_nearest(&chosen.place, ruling, findings) {
        Some("no measured distance shows that it is the nearest".into())
    } else {
        None
    }
}

/// Whether what keeps the rules from a match is language, which a model judges better, and not a missing branch.
fn is_a_matter_of_wording(ruling: &MatchResult) -> bool {
    ruling.parsed.is_description() || (ruling.doubt == Some(Doubt::Unconfirmed) && !ruling.parsed.names_branch())
}

/// The spots that the model had the source locate, and that go by the name of a landmark that the rules could not.
fn landmarks<'a>(ruling: &'a MatchResult, findings: &'a Findings) -> impl Iterator<Item = &'a Spot> {
    let wanted = ruling.parsed.landmark.as_deref().filter(|_| ruling.doubt == Some(Doubt::LandmarkUnknown));
    findings.spots.iter().filter(move |spot| wanted.is_some_and(|wanted| landmark::is_named(spot, wanted)))
}

/// Whether the row's landmark was located, and `chosen` is the nearest to every spot that may be it.
fn is_nearest(chosen: &Place, ruling: &MatchResult, findings: &Findings) -> bool {
    let anchor = ruling.anchor.filter(|_| ruling.doubt != Some(Doubt::LandmarkUnknown));
    let centres: Vec<_> = landmarks(ruling, findings).map(|spot| spot.point).chain(anchor).collect();
    !centres.is_empty() && centres.into_iter().all(|centre| is_nearest_to(centre, chosen, ruling, findings))
}

/// Whether no other open branch that was found is nearer to `centre`.
fn is_nearest_to(centre: Point, chosen: &Place, ruling: &MatchResult, findings: &Findings) -> bool {
    let metres = |place: &Place| Some(centre.metres_to(place.location?));
    let Some(own) = metres(chosen) else { return false };
    let known = findings.places().iter().chain(ruling.ranked.iter().map(|candidate| &candidate.place));
    !known
        .filter(|place| {
            place.business_status() == BusinessStatus::Open && metres(place).is_some_and(|metres| metres < own)
        })
        .any(|nearer| ruling.assess(nearer).resembles)
}
