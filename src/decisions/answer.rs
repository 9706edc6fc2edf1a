//! The one rule for what a row shows: its decision; else one that it may borrow; else the match that followed it through
//! an edit; else its lookup's verdict, under its list's settings.

use std::collections::BTreeSet;
use std::path::Path;

use crate::domain::answer::{Answer, ListSettings, RowAnswer};
use crate::domain::decision::{Cause, Decision};
use crate::domain::failure::FailureKind;
use crate::domain::lookup::StoredLookup;
use crate::domain::query::Query;
use crate::domain::row::{ListRow, Question};
use crate::domain::verdict::{DecidedBy, Status};
use crate::messages::Message;
use crate::store::Lender;

const MAX_NAMED: usize = 5;

/// Everything that a row's answer follows from.
#[derive(Clone, Copy)]
pub struct Grounds<'a> {
    pub row: &'a ListRow,
    pub settings: ListSettings,
    pub decision: Option<&'a Decision>,
    /// The decisions of other rows that it may use.
    pub lenders: &'a [&'a Lender],
    /// Its own lookup, if that has been tried.
    pub lookup: Option<&'a StoredLookup>,
    /// That lookup's best candidate, unless its id has passed to another shop.
    pub best_candidate: Option<&'a str>,
    /// The lookup that `row.followed` names.
    pub followed: Option<&'a StoredLookup>,
    /// What it showed until now.
    pub before: &'a RowAnswer,
}

impl Grounds<'_> {
    pub fn answer(&self) -> RowAnswer {
        let Some(question) = &self.row.lookup else {
            let reason_code = Some(FailureKind::InvalidRow.to_string());
            let answer =
                Answer { status: Status::Failed, reason: self.row.problem.clone(), reason_code, ..Answer::default() };
            return RowAnswer { answer, ..RowAnswer::default() };
        };
        let mut shown = match (self.decision, agreed(self.lenders)) {
            (Some(decision), _) => self.decided(question, decision, None),
            (None, Some(lender)) => self.decided(question, &lender.decision, Some(borrowed_from(lender))),
            (None, None) => self.undecided(question),
        };
        if shown.answer.former_place_id.is_none() || shown.answer.former_place_id == shown.answer.place_id {
            shown.answer.former_place_id = None;
            shown.lost_at = None;
        }
        shown
    }

    fn decided(&self, question: &Question, decision: &Decision, borrowed: Option<Message>) -> RowAnswer {
        // What the row had lost before it was decided stays in view.
        let mut shown = RowAnswer {
            answer: Answer { former_place_id: self.before.answer.former_place_id.clone(), ..Answer::default() },
            lookup_id: Some(question.id.clone()),
            needs_verdict: false,
            lost_at: self.before.lost_at,
        };
        if let Some(set_aside) = &decision.set_aside {
            if set_aside.cause == Cause::Replaced {
                shown.answer.former_place_id.clone_from(&decision.place_id);
                shown.lost_at = Some(set_aside.at);
            }
            let open = Answer { status: Status::Ambiguous, decided_by: Some(DecidedBy::Rules), ..shown.answer };
            // It is looked up, to have candidates to choose from.
            return RowAnswer { answer: open.because(set_aside.reason.clone()), needs_verdict: true, ..shown };
        }
        if decision.place_id.is_none() && has_new_hint(&decision.query, &question.query) {
            if let Some(found) = self.verdict_without(question, &decision.rejected) {
                return found;
            }
            shown.needs_verdict = true;
        } else if self.lookup.is_none() && borrowed.is_none() {
            shown.lookup_id = Some(decision.lookup_id.clone());
        }
        let reason = match (&decision.place_id, decision.author.is_assistant()) {
            (Some(_), false) => msg!("reason-person-chose"),
            (None, false) => msg!("reason-person-chose-none"),
            (Some(_), true) => msg!("reason-assistant-chose"),
            (None, true) => msg!("reason-assistant-chose-none"),
        };
        let answer = Answer {
            status: if decision.place_id.is_some() { Status::Matched } else { Status::NotFound },
            place_id: decision.place_id.clone(),
            confidence: Some(1.0),
            decided_by: Some(decision.author.decided_by()),
            ..shown.answer
        };
        RowAnswer { answer: answer.because(borrowed.into_iter().fold(reason, Message::and)), ..shown }
    }

    /// The verdict, if it offers a place that has not been turned down.
    fn verdict_without(&self, question: &Question, rejected: &[String]) -> Option<RowAnswer> {
        let lookup = self.lookup?;
        let offers_another = match (lookup.outcome.status, &lookup.outcome.place_id) {
            (Status::Matched, Some(place_id)) => !rejected.contains(place_id),
            (Status::Ambiguous, _) => {
                lookup.ranking.iter().any(|ranked| ranked.score > 0.0 && !rejected.contains(&ranked.id))
            }
            _ => false,
        };
        let best_candidate = self.best_candidate.filter(|best| rejected.iter().all(|id| id != best));
        let mut shown = Self { best_candidate, ..*self }.verdict(&question.id, Some(lookup));
        shown.answer.former_place_id.take_if(|former| rejected.contains(former));
        offers_another.then_some(shown)
    }

    fn undecided(&self, question: &Question) -> RowAnswer {
        let followed = self.row.followed.as_ref().zip(self.followed);
        let mut shown = match followed {
            Some((followed, lookup)) if lookup.outcome.place_id.as_ref() == Some(&followed.place_id) => {
                Self { best_candidate: Some(&followed.place_id), ..*self }.verdict(&lookup.id, Some(lookup))
            }
            _ => self.verdict(&question.id, self.lookup),
        };
        if let Some((followed, StoredLookup { loss: Some(loss), .. })) = followed
            && loss.place_id == followed.place_id
            && shown.lost_at.is_none()
        {
            shown.answer.former_place_id = Some(loss.place_id.clone());
            shown.lost_at = Some(loss.found_at);
        }
        if !self.lenders.is_empty() {
            let keys: BTreeSet<_> = self.lenders.iter().map(|lender| &lender.decision.row_key).collect();
            let disagree = msg!("borrowed-lenders-disagree", keys = Message::list(keys.into_iter().take(MAX_NAMED)));
            shown.answer.reason = shown.answer.reason.map(|reason| reason.and(disagree));
        }
        shown
    }

    fn verdict(&self, lookup_id: &str, lookup: Option<&StoredLookup>) -> RowAnswer {
        let mut answer = lookup.map(|lookup| lookup.outcome.clone()).unwrap_or_default();
        if self.settings.holds_back(answer.status, answer.confidence) && !answer.is_guess() {
            let confidence = answer.confidence.unwrap_or_default().to_string();
            let too_low = msg!("reason-low-confidence", confidence, least = self.settings.min_confidence.to_string());
            let reason = too_low.and(answer.reason.clone().unwrap_or_default());
            answer = Answer { status: Status::Ambiguous, place_id: None, ..answer }.because(reason);
        }
        if let Some(best) = self.best_candidate.filter(|_| self.settings.guessing && answer.status == Status::Ambiguous)
        {
            answer = Answer {
                status: Status::Matched,
                place_id: Some(best.into()),
                decided_by: Some(DecidedBy::Guess),
                ..answer
            };
        }
        let lost_at = lookup.and_then(|lookup| lookup.loss.as_ref()).map(|loss| loss.found_at);
        RowAnswer { answer, lookup_id: Some(lookup_id.into()), needs_verdict: true, lost_at }
    }
}

/// Whether the row now says something of its shop that it did not say then. A remark, or a cleared cell, does not.
fn has_new_hint(then: &Query, now: &Query) -> bool {
    let hints = |query: &Query| {
        let Query { keyword, city, address, near, phone, location, notes: _, district } = query.clone();
        [Some(keyword), city, district, address, near, phone, location.map(|point| point.to_string())]
    };
    hints(then).into_iter().zip(hints(now)).any(|(then, now)| now.is_some() && then != now)
}

/// The lender to use, if they all made the same choice. An assistant's word counts only where no person has spoken.
fn agreed<'a>(lenders: &[&'a Lender]) -> Option<&'a Lender> {
    let weight = |lender: &Lender| !lender.decision.author.is_assistant();
    let best = lenders.iter().max_by_key(|it| (weight(it), it.decision.decided_at, &it.decision.row_key))?;
    let mut counted = lenders.iter().filter(|lender| weight(lender) == weight(best));
    counted.all(|lender| lender.decision.place_id == best.decision.place_id).then_some(best)
}

fn borrowed_from(Lender { decision, list }: &Lender) -> Message {
    // A reason is handed on in reports, which need not tell where the list was kept.
    let file = |name: &String| Path::new(name).file_name().map_or(name.clone(), |file| file.to_string_lossy().into());
    match list {
        Some(list) => msg!("borrowed-from-row", key = decision.row_key, list = file(list)),
        None => msg!("borrowed-from-lookup"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::decision::{Author, Channel};
    use crate::domain::lookup::Ranked;

    fn query(address: Option<&str>) -> Query {
        Query { keyword: "青禾小馆".into(), address: address.map(Into::into), ..Query::default() }
    }

    fn matched(place_id: &str) -> StoredLookup {
        let outcome = Answer {
            status: Status::Matched,
            place_id: Some(place_id.into()),
            confidence: Some(0.9),
            decided_by: Some(DecidedBy::Rules),
            ..Answer::default()
        };
        let ranking = vec![Ranked { id: place_id.into(), name: None, score: 0.9, distance: None }];
        StoredLookup { outcome: outcome.because(msg!("reason-person-chose")), ranking, ..StoredLookup::default() }
    }

    /// The status, the place and who decided, for a row with this address whose lookup is matched to `east`.
    fn shown(
        address: Option<&str>,
        settings: ListSettings,
        decision: Option<&Decision>,
        lenders: &[&Lender],
    ) -> String {
        let (row, lookup) = (ListRow::of_query(query(address), "amap"), matched("east"));
        let before = &RowAnswer::default();
        let grounds = Grounds {
            row: &row,
            settings,
            decision,
            lenders,
            lookup: Some(&lookup),
            best_candidate: Some("east"),
            followed: None,
            before,
        };
        let answer = grounds.answer().answer;
        format!("{} {} {}", answer.status, answer.place_id.unwrap_or_default(), answer.decided_by.unwrap())
    }

    fn lender(place_id: &str, channel: Channel) -> Lender {
        let author = Author { actor: None, channel: Some(channel) };
        Lender { decision: Decision { place_id: Some(place_id.into()), author, ..Decision::default() }, list: None }
    }

    #[test]
    fn a_lists_settings_hold_back_a_match_or_guess_it() {
        let of = |min_confidence, guessing| shown(None, ListSettings { min_confidence, guessing }, None, &[]);
        assert_eq!(
            [of(0.9, true), of(0.95, false), of(0.95, true)],
            ["matched east rules", "ambiguous  rules", "matched east guess"]
        );
    }

    #[test]
    fn a_rejected_place_never_comes_back_and_a_new_hint_may_find_another() {
        let none =
            |rejected: &str| Decision { rejected: vec![rejected.into()], query: query(None), ..Decision::default() };
        let of = |address, rejected| shown(address, ListSettings::default(), Some(&none(rejected)), &[]);
        assert_eq!(of(Some("云杉路18号"), "east"), "not_found  person");
        assert_eq!(of(Some("云杉路18号"), "west"), "matched east rules");
        assert_eq!(of(None, "west"), "not_found  person");
    }

    #[test]
    fn lenders_must_agree_and_people_outweigh_assistants() {
        let [west, north, bot] =
            [lender("west", Channel::Page), lender("north", Channel::Sheet), lender("north", Channel::Assistant)];
        let of = |lenders: &[&Lender]| shown(None, ListSettings::default(), None, lenders);
        assert_eq!(of(&[&west, &west]), "matched west person");
        assert_eq!(of(&[&west, &north]), "matched east rules");
        assert_eq!(of(&[&west, &bot]), "matched west person");
        assert_eq!(of(&[&bot]), "matched north assistant");
    }
}
