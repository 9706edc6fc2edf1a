//! When a model is worth asking, and how far its choice is believed.

use crate::domain::coordinates::Point;
use crate::domain::place::{BusinessStatus, Place, Spot};
use crate::domain::query::Query;
use crate::domain::text::is_han;
use crate::domain::verdict::{DecidedBy, Status, Verdict};
use crate::jobs::lookup::agent::{Agent, Choice, Findings};
use crate::matching::names::brand::Likeness;
use crate::matching::names::landmark;
use crate::matching::{Assessment, Doubt, MatchResult};
use crate::messages::Message;

/// Below this probability, the rules give a place next to no chance.
const SOME_CHANCE: f64 = 0.02;

/// Why a model's answer could not change the rules' `result`. `None` when it is worth asking.
pub(super) fn reason_not_to_ask(query: &Query, result: &MatchResult, agent: &Agent) -> Option<Message> {
    let parsed = result.parsed();
    let has_chance = || {
        let mut likely = result.ranked.iter().take_while(|candidate| candidate.score >= SOME_CHANCE);
        likely.any(|candidate| result.assess(&candidate.place).veto.is_none())
    };
    let may_be_translated = !query.keyword.contains(is_han);
    let is_open = result.verdict.status == Status::Ambiguous;
    match result.doubt {
        None => Some(msg!("agent-skipped-settled")),
        Some(_) if result.by_distance => Some(msg!("agent-skipped-distances")),
        Some(_) if is_blind_pick(query, result, agent) => Some(msg!("agent-skipped-chain")),
        Some(Doubt::LandmarkUnknown) if parsed.landmark.is_none() => Some(msg!("agent-skipped-no-landmark")),
        Some(_) if is_open || parsed.is_description() || may_be_translated || has_chance() => None,
        Some(_) => Some(msg!("agent-skipped-no-lead")),
    }
}

/// Whether the row is a chain's name, with no words beside it that a model could weigh better than the rules.
/// They read an address, but not "opposite the old cinema".
fn is_blind_pick(query: &Query, result: &MatchResult, agent: &Agent) -> bool {
    let has_words =
        agent.has_preference() || query.notes.is_some() || query.address.is_some() || result.parsed().is_description();
    result.doubt == Some(Doubt::ChainNameAlone) && !has_words
}

/// A model's answer about one row.
pub(super) struct Consultation<'a> {
    pub query: &'a Query,
    pub result: &'a MatchResult,
    pub agent: &'a Agent,
    pub choice: &'a Choice,
    pub findings: &'a Findings,
}

impl Consultation<'_> {
    /// The verdict, with the rules' probabilities. Unless the model `has_passed` its test, it settles no doubt.
    pub fn verdict(&self, has_passed: bool) -> Verdict {
        let (result, rules) = (self.result, &self.result.verdict);
        let words = (!self.choice.reason.is_empty()).then(|| msg!("agent-words", words = self.choice.reason));
        let with_words = |reason: Message| words.clone().into_iter().fold(reason, Message::and);
        let by_agent = |status, reason| Verdict { status, decided_by: DecidedBy::Agent, reason, ..rules.clone() };
        let Some(place) = &self.choice.place else {
            return if rules.status == Status::Matched {
                by_agent(Status::Ambiguous, with_words(msg!("reason-model-objects", reason = rules.reason)))
            } else if has_passed && self.none_means_absent() {
                by_agent(Status::NotFound, with_words(msg!("reason-model-none", reason = rules.reason)))
            } else {
                rules.clone()
            };
        };
        if rules.place().is_some_and(|matched| matched.id == place.id) {
            return by_agent(Status::Matched, with_words(msg!("reason-model-agrees", reason = rules.reason)));
        }
        if result.by_distance {
            let reason = rules.reason.clone().and(msg!("agent-cannot-overrule", name = place.name));
            return Verdict { reason, ..rules.clone() };
        }

        let (assessment, name) = (result.assess(place), &place.name);
        let candidates = result.candidates_with(place, false);
        let confidence = candidates.first().map_or(0.0, |pick| pick.score);
        let is_blind = is_blind_pick(self.query, result, self.agent) && !assessment.is_confirmed;
        let (status, grounds) = match self.objection(place, &assessment, confidence) {
            Some(objection) => (Status::Ambiguous, msg!("reason-model-unconfirmed", name, objection)),
            None if is_blind => (Status::Ambiguous, msg!("reason-model-guess", name)),
            None if !has_passed => (
                Status::Ambiguous,
                msg!("reason-model-unconfirmed", name, objection = msg!("agent-objection-unproven")),
            ),
            None if assessment.is_confirmed => (Status::Matched, msg!("reason-model-confirmed", name)),
            None => (Status::Matched, msg!("reason-model-chose", name)),
        };
        let home = result.city_from_ip.as_ref().map(|city| msg!("match-ip-city", city));
        let measure = landmarks(result, self.findings).next().zip(place.location).map(|(spot, point)| {
            msg!("agent-measured", metres = format!("{:.0}", spot.point.metres_to(point)), landmark = spot.name)
        });
        let reason = with_words([measure, home].into_iter().flatten().fold(grounds, Message::and));
        Verdict { status, confidence, decided_by: DecidedBy::Agent, reason, candidates }
    }

    /// A model also answers "none" when the place is there and the row does not say which it is.
    fn none_means_absent(&self) -> bool {
        let parsed = self.result.parsed();
        let is_unclear = match self.result.doubt {
            Some(Doubt::ChainNameAlone) => !parsed.says_where() && !parsed.names_branch(),
            Some(Doubt::CloseCall | Doubt::LandmarkUnknown) => true,
            _ => parsed.is_description() || self.result.by_distance,
        };
        self.result.verdict.status == Status::Ambiguous && !is_unclear && self.findings.failed_search.is_none()
    }

    /// What code can see against a choice that the rules did not make. They give it this `chance`.
    fn objection(&self, place: &Place, assessment: &Assessment, chance: f64) -> Option<Message> {
        let (result, parsed) = (self.result, self.result.parsed());
        let asks_by_distance = parsed.asks_by_distance() || result.doubt == Some(Doubt::LandmarkUnknown);
        let is_translated = parsed.has_latin_name() || !place.name.contains(is_han);
        // Each branch of a large chain has little chance, and a preference or a distance may still pick one.
        let is_picked_branch = assessment.likeness >= Likeness::Likely
            && (asks_by_distance || self.agent.has_preference() && result.doubt == Some(Doubt::ChainNameAlone));
        let needs_no_chance = parsed.is_description() || is_picked_branch || is_translated && assessment.is_confirmed;
        match result.verdict.place() {
            Some(matched) => Some(msg!("match-rules-chose", name = matched.name)),
            None if assessment.veto.is_some() => assessment.veto.clone(),
            None if chance < SOME_CHANCE && !needs_no_chance => Some(msg!("agent-objection-no-chance")),
            None if asks_by_distance && !assessment.is_confirmed && !is_nearest(place, result, self.findings) => {
                Some(msg!("agent-objection-unmeasured"))
            }
            None => None,
        }
    }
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
