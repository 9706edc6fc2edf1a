//! What each of Amap's refusals means: try again, fail the row, or stop the run.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use crate::domain::failure::FailureKind::{Quota, Rejected, Server, Setup};
use crate::gateway::Fault;

/// So many overseas refusals with no answer between them are no longer about single rows.
pub(super) const REFUSALS_THAT_STOP: u32 = 5;
/// The per-minute limit lifts within a minute, at a moment that the reply does not give.
const MINUTE_LIMIT_WAIT: Duration = Duration::from_secs(10);

/// Counts refusals in a row.
#[derive(Debug, Default)]
pub(super) struct Streak(AtomicU32);

impl Streak {
    pub fn end(&self) {
        self.0.store(0, Ordering::Relaxed);
    }

    fn extend(&self) -> u32 {
        self.0.fetch_add(1, Ordering::Relaxed).saturating_add(1)
    }
}

/// Goes by the code, because the names in `info` have changed over time.
pub(super) fn classify(infocode: &str, info: &str, abroad: &Streak) -> Fault {
    let code = infocode.trim().parse::<u32>().unwrap_or_default();
    // Only the name of the error is quoted: what follows it can hold the key.
    let name: String = info.chars().take_while(|c| c.is_ascii_uppercase() || *c == '_').take(60).collect();
    let say = |meaning: &str| format!("{meaning} ({})", format!("infocode {code} {name}").trim_end());
    let stop = |meaning| Fault::refused(Setup, say(meaning));
    let retry = |retries, meaning| Fault::Refused { kind: Server, message: say(meaning).into(), retries };
    let too_fast = |wait| Fault::Throttled { wait, message: say("too many calls at once").into() };
    match code {
        10001 => stop("the key is wrong or has expired; check AMAP_API_KEY"),
        10002 => stop("the key may not use this service; check its type, --amap-base-url and --amap-version"),
        10005 => stop("this machine's address is not on the key's whitelist; add it in Amap's console"),
        10006 => stop("the key is bound to a domain; set AMAP_API_KEY to a key of type Web服务"),
        10007 => stop("the signature is missing or wrong; check AMAP_SECRET"),
        10008 | 10009 => stop("the key is for another platform; set AMAP_API_KEY to a key of type Web服务"),
        10010 => stop("this machine's address is blocked; ask Amap's support to lift that"),
        10011 | 20002 => stop("the protocol was refused; check --amap-base-url and any proxy"),
        10012 | 10041 => {
            stop("the key has no right to this service; check it in Amap's console, or try the other --amap-version")
        }
        10013 => stop("the key was deleted; set AMAP_API_KEY to a new one"),
        10026 => stop("the account is banned; ask Amap's support"),
        40002 => stop("the purchased service has expired; renew it in Amap's console"),
        10003 => Fault::refused(Quota, say("the daily quota is spent until midnight, Beijing time")),
        10044 => Fault::refused(Quota, say("the account's daily or monthly quota is spent")),
        40000 => Fault::refused(Quota, say("the account's balance is spent")),
        10045 | 40003 => {
            let kind = if abroad.extend() >= REFUSALS_THAT_STOP { Quota } else { Rejected };
            Fault::refused(kind, say("the quota for places abroad is spent"))
        }
        10004 => too_fast(Some(MINUTE_LIMIT_WAIT)),
        10014 | 10015 | 10019..=10023 => too_fast(None),
        10016 => Fault::passing(Server, say("the service is busy")),
        10017 | 10029 | 20003 => retry(2, "the service could not answer"),
        30000..=39999 => retry(1, "the search engine failed"),
        20000 | 20001 => Fault::refused(Rejected, say("a value of the request was refused")),
        20011 => Fault::refused(Rejected, say("the key may not look up places abroad; check the coordinates")),
        20012 => Fault::refused(Rejected, say("the text holds words that Amap does not allow")),
        _ if info.contains("QPS") => too_fast(None),
        _ => Fault::refused(Rejected, say("the request was refused")),
    }
}
