//! Tells a provider that rejects every request from one that rejects a row.

use crate::domain::failure::FailureKind;
use crate::gateway::Fault;

/// So many equal rejections, before any answer, are not the rows' fault.
const TELLING_COUNT: u32 = 3;

/// The rejections of a run whose reason is unknown.
#[derive(Default)]
pub(super) struct Rejections {
    has_answered: bool,
    wording: String,
    count: u32,
}

impl Rejections {
    pub fn note_answer(&mut self) {
        self.has_answered = true;
    }

    /// `fault`, or a fault of the setup once the same rejection has met several rows.
    pub fn weigh(&mut self, fault: Fault) -> Fault {
        let Fault::Refused { kind: FailureKind::Rejected, message, .. } = &fault else { return fault };
        // A request id or a time makes every message differ.
        let words = message.split(|letter: char| letter.is_ascii() && !letter.is_alphanumeric() && letter != '-');
        let wording: String = words.filter(|word| !word.contains(|letter: char| letter.is_ascii_digit())).collect();
        self.count = if wording == self.wording { self.count.saturating_add(1) } else { 1 };
        self.wording = wording;
        if self.has_answered || self.count < TELLING_COUNT {
            return fault;
        }
        let advice =
            "every request was rejected, so check --model, --llm-base-url and the account, then use --retry-failed";
        Fault::refused(FailureKind::Setup, format!("{message}; {advice}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stops_the_run(mut rejections: Rejections, messages: [&str; 3]) -> [bool; 3] {
        let faults = messages.map(|message| rejections.weigh(Fault::refused(FailureKind::Rejected, message)));
        faults.map(|fault| matches!(fault, Fault::Refused { kind: FailureKind::Setup, .. }))
    }

    #[test]
    fn only_equal_rejections_before_any_answer_stop_the_run() {
        let equal = ["Not here (id a1)", "Not here (id 7f-c)", "Not here (id 33)"];
        assert_eq!(stops_the_run(Rejections::default(), equal), [false, false, true]);
        assert_eq!(stops_the_run(Rejections::default(), ["Not here", "Odd text", "Not here"]), [false; 3]);
        let mut answered = Rejections::default();
        answered.note_answer();
        assert_eq!(stops_the_run(answered, equal), [false; 3]);
    }
}
