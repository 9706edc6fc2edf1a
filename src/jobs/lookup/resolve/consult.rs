//! When a model is worth asking, and how far its choice is believed.

use std::sync::Arc;

use crate::domain::coordinates::Point;
use crate::domain::place::{BusinessStatus, Place, Spot};
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, Status, Verdict};
use crate::jobs::lookup::agent::{Agent, Choice, Findings};
use crate::matching::names::brand::Likeness;
use crate::matching::names::landmark;
use crate::matching::{Assessment, Doubt, MatchResult};
use crate::messages::Message;

/// The weights were fitted on the rules' choices, not on any model's, so a model's choice is never called surer than this.
const MOST_CONFIDENCE: f64 = 0.85;

/// Why a model could add nothing to the rules' `result`. `None` when it is worth asking.
pub(super) fn reason_not_to_ask(query: &Query, result: &MatchResult, agent: &Agent) -> Option<Message> {
    let parsed = result.parsed();
    let has_lead = parsed.is_description() || parsed.has_latin_name() || parsed.has_cells();
    match result.doubt {
        None => Some(msg!("agent-skipped-settled")),
        Some(_) if result.by_distance => Some(msg!("agent-skipped-distances")),
        Some(_) if is_blind_pick(query, result, agent) => Some(msg!("agent-skipped-chain")),
        Some(Doubt::LandmarkUnknown) if parsed.landmark.is_none() => Some(msg!("agent-skipped-no-landmark")),
        Some(Doubt::NothingResembles) if !has_lead && !agent.has_web_search() => Some(msg!("agent-skipped-no-lead")),
        Some(_) => None,
    }
}

/// Whether the row is a chain's name, with no words beside it that a model could weigh better than the rules.
/// They read an address, but not "opposite the old cinema".
pub(super) fn is_blind_pick(query: &Query, result: &MatchResult, agent: &Agent) -> bool {
    let has_words =
        agent.has_preference() || query.notes.is_some() || query.address.is_some() || result.parsed().is_description();
    result.doubt == Some(Doubt::ChainNameAlone) && !has_words
}

/// The verdict once the model has answered.
pub(super) fn verdict(result: &MatchResult, choice: Choice, findings: &Findings, is_blind_pick: bool) -> Verdict {
    let rules = &result.verdict;
    let words = (!choice.reason.is_empty()).then(|| msg!("agent-words", words = choice.reason));
    let with_words = |reason: Message| words.clone().into_iter().fold(reason, Message::and);
    let Some(place) = choice.place else {
        let Some(matched) = rules.shared_place() else { return rules.clone() };
        let reason = with_words(msg!("reason-model-objects", reason = rules.reason));
        return by_agent(Status::Ambiguous, reason, result, matched);
    };
    if rules.place().is_some_and(|matched| matched.id == place.id) {
        let reason = with_words(msg!("reason-model-agrees", reason = rules.reason));
        return Verdict { decided_by: DecidedBy::Agent, reason, ..rules.clone() };
    }
    if result.by_distance {
        let reason = rules.reason.clone().and(msg!("agent-cannot-overrule", name = place.name));
        return Verdict { reason, ..rules.clone() };
    }

    let (assessment, name) = (result.assess(&place), &place.name);
    let objection = objection(result, &place, &assessment, findings);
    // Only `--agent always` leads to a blind pick, where the user has asked for the model's guess.
    let is_guess = objection.is_none() && is_blind_pick && !assessment.is_confirmed;
    let (status, grounds) = match objection {
        Some(objection) => (Status::Ambiguous, msg!("reason-model-unconfirmed", name, objection)),
        None if is_guess => (Status::Ambiguous, msg!("reason-model-guess", name)),
        None if assessment.is_confirmed => (Status::Matched, msg!("reason-model-confirmed", name)),
        None => (Status::Matched, msg!("reason-model-chose", name)),
    };
    let home = result.city_from_ip.as_ref().map(|city| msg!("match-ip-city", city));
    let measure = landmarks(result, findings).next().zip(place.location).map(|(spot, point)| {
        msg!("agent-measured", metres = format!("{:.0}", spot.point.metres_to(point)), landmark = spot.name)
    });
    let reason = with_words([measure, home].into_iter().flatten().fold(grounds, Message::and));
    let verdict = by_agent(status, reason, result, &place);
    if is_guess { verdict.or_best_guess() } else { verdict }
}

fn by_agent(status: Status, reason: Message, result: &MatchResult, first: &Arc<Place>) -> Verdict {
    let mut candidates = result.candidates_with(first, status == Status::Matched);
    for one in &mut candidates {
        one.score = one.score.min(MOST_CONFIDENCE);
    }
    let confidence = candidates.first().map_or(0.0, |best| best.score);
    Verdict { status, confidence, decided_by: DecidedBy::Agent, reason, candidates }
}

/// What code can see against a choice that the rules did not make.
fn objection(result: &MatchResult, place: &Place, assessment: &Assessment, findings: &Findings) -> Option<Message> {
    let asks_by_distance = result.parsed().asks_by_distance() || result.doubt == Some(Doubt::LandmarkUnknown);
    let Assessment { likeness, leaves_words, .. } = *assessment;
    let is_partial = if is_a_matter_of_wording(result) { likeness < Likeness::Related } else { leaves_words };
    match result.verdict.place() {
        Some(matched) => Some(msg!("match-rules-chose", name = matched.name)),
        None if assessment.veto.is_some() => assessment.veto.clone(),
        None if assessment.is_confirmed => None,
        None if likeness < Likeness::Related && result.parsed().is_description() => {
            Some(msg!("agent-objection-described"))
        }
        None if likeness < Likeness::Related => Some(msg!("agent-objection-unlike")),
        None if is_partial || likeness < Likeness::Likely => Some(msg!("agent-objection-partial")),
        None if asks_by_distance && !is_nearest(place, result, findings) => Some(msg!("agent-objection-unmeasured")),
        None => None,
    }
}

/// Whether what keeps the rules from a match is language, which a model judges better, and not a missing branch.
fn is_a_matter_of_wording(result: &MatchResult) -> bool {
    result.parsed().is_description() || (result.doubt == Some(Doubt::Unconfirmed) && !result.parsed().names_branch())
}

/// The spots that the model had the source locate, and that go by the name of a landmark that the rules could not.
fn landmarks<'a>(result: &'a MatchResult, findings: &'a Findings) -> impl Iterator<Item = &'a Spot> {
    let wanted = result.parsed().landmark.as_deref().filter(|_| result.doubt == Some(Doubt::LandmarkUnknown));
    findings.spots.iter().filter(move |spot| wanted.is_some_and(|wanted| landmark::is_named(spot, wanted)))
}

/// Whether the row's landmark was located, and `chosen` is the nearest to every spot that may be it.
fn is_nearest(chosen: &Place, result: &MatchResult, findings: &Findings) -> bool {
    let anchor = result.anchor().filter(|_| result.doubt != Some(Doubt::LandmarkUnknown));
    let centres: Vec<_> = landmarks(result, findings).map(|spot| spot.point).chain(anchor).collect();
    !centres.is_empty() && centres.into_iter().all(|centre| is_nearest_to(centre, chosen, result, findings))
}

/// Whether no other open branch that was found is nearer to `centre`.
fn is_nearest_to(centre: Point, chosen: &Place, result: &MatchResult, findings: &Findings) -> bool {
    let metres = |place: &Place| Some(centre.metres_to(place.location?));
    let Some(own) = metres(chosen) else { return false };
    let known = findings.places().iter().chain(result.ranked.iter().map(|candidate| &candidate.place));
    let open = known.filter(|place| place.business_status() == BusinessStatus::Open);
    let nearer = open.filter(|place| metres(place).is_some_and(|metres| metres < own));
    !nearer.map(|place| result.assess(place)).any(|other| other.likeness >= Likeness::Related && other.veto.is_none())
}
