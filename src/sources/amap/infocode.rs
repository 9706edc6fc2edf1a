//! What each of Amap's refusals means: try again, fail the row, or stop the run.

use std::time::Duration;

use crate::domain::failure::FailureKind::{AbroadQuota, Quota, Rejected, Server, Setup};
use crate::messages::Message;
use crate::services::gateway::Fault;

/// The per-minute limit lifts within a minute, at a moment that the reply does not give.
const MINUTE_LIMIT_WAIT: Duration = Duration::from_secs(10);

/// Goes by the code, because the names in `info` have changed over time.
pub(super) fn classify(infocode: &str, info: &str) -> Fault {
    let code = infocode.trim().parse::<u32>().unwrap_or_default();
    // Only the name of the error is quoted: what follows it can hold the key.
    let name: String = info.chars().take_while(|c| c.is_ascii_uppercase() || *c == '_').take(60).collect();
    let say = |meaning: Message| msg!("amap-refusal", meaning, code = format!("{code} {name}").trim_end());
    let refused = |kind, meaning| Fault::refused(kind, say(meaning));
    let retry = |retries, meaning| Fault::Refused { kind: Server, message: say(meaning), retries };
    let too_fast = |wait| Fault::Throttled { wait, message: say(msg!("amap-too-fast")) };
    match code {
        10001 => refused(Setup, msg!("amap-bad-key")),
        10002 => refused(Setup, msg!("amap-wrong-service")),
        10005 => refused(Setup, msg!("amap-not-whitelisted")),
        10006 => refused(Setup, msg!("amap-domain-key")),
        10007 => refused(Setup, msg!("amap-bad-signature")),
        10008 | 10009 => refused(Setup, msg!("amap-wrong-platform")),
        10010 => refused(Setup, msg!("amap-address-blocked")),
        10011 | 20002 => refused(Setup, msg!("amap-bad-protocol")),
        10012 | 10041 => refused(Setup, msg!("amap-no-rights")),
        10013 => refused(Setup, msg!("amap-key-deleted")),
        10026 => refused(Setup, msg!("amap-banned")),
        40002 => refused(Setup, msg!("amap-expired")),
        10003 => refused(Quota, msg!("amap-daily-quota")),
        10044 => refused(Quota, msg!("amap-account-quota")),
        40000 => refused(Quota, msg!("amap-no-balance")),
        10045 | 40003 => refused(AbroadQuota, msg!("amap-abroad-quota")),
        10004 => too_fast(Some(MINUTE_LIMIT_WAIT)),
        10014 | 10015 | 10019..=10023 => too_fast(None),
        10016 => Fault::temporary(Server, say(msg!("amap-busy"))),
        10017 | 10029 | 20003 => retry(2, msg!("amap-could-not-answer")),
        30000..=39999 => retry(1, msg!("amap-engine-failed")),
        20000 | 20001 => refused(Rejected, msg!("amap-bad-value")),
        20011 => refused(Rejected, msg!("amap-no-rights-abroad")),
        20012 => refused(Rejected, msg!("amap-forbidden-words")),
        _ if info.contains("QPS") => too_fast(None),
        _ => refused(Rejected, msg!("amap-refused")),
    }
}
