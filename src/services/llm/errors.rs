//! What a provider's error means. Status, code and message count together: a 429 can mean "wait" or "no money".

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::{Map, Value};

use super::endpoint::Dialect;
use crate::domain::failure::FailureKind;
use crate::domain::privacy::safe_error;
use crate::domain::text::pattern;
use crate::messages::Message;
use crate::services::gateway::{Fault, Reply, redact};

pub(super) enum Meaning {
    Fault(Fault),
    /// The model or its server cannot do native tool calls.
    NoTools(Message),
    /// A rate limit if it ends within this time. Otherwise the account has no credit.
    RateOrCredit {
        lifts_within: Duration,
        message: Message,
    },
}

/// The signs of one kind of error, in lower case.
struct Signs {
    /// Whole values of `code` or `type`.
    codes: &'static [&'static str],
    /// GLM's numbers, which could mean anything elsewhere.
    glm_codes: &'static [&'static str],
    phrases: &'static [&'static str],
}

const MODERATION: Signs = Signs {
    codes: &["content_filter", "content_policy_violation", "invalid_prompt", "data_inspection_failed"],
    glm_codes: &["1301"],
    phrases: &["content exists risk", "considered high risk", "inappropriate content", "不安全或敏感内容"],
};

/// No money, or a locked account.
const NO_CREDIT: Signs = Signs {
    codes: &[
        "account_deactivated",
        "allocationquota.freetieronly",
        "arrearage",
        "billing_hard_limit_reached",
        "billing_not_active",
        "budgetlimitexceeded",
        "commoditynotpurchased",
        "postpaidbilloverdue",
        "prepaidbilloverdue",
        "credit_balance_exhausted",
        "exceeded_current_quota_error",
        "organization_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
        "project_spend_limit_exceeded",
    ],
    glm_codes: &["1110", "1112", "1113", "1121", "1304", "1308", "1309", "1310"],
    phrases: &[
        "insufficient balance",
        "credit balance",
        "spend limit",
        "spending cap",
        "prepayment credits",
        "credits are depleted",
        "套餐已到期",
        "api usage limits",
        "account is suspended",
        "account has been locked",
        "account has been suspended",
        "已被锁定",
        "欠费",
        "余额不足",
    ],
};

/// The account's plan does not include the model.
const NO_RIGHTS: Signs =
    Signs { codes: &["accessdenied.unpurchased"], glm_codes: &["1311"], phrases: &["暂未开放"] };

const TOO_LONG: Signs = Signs {
    codes: &["context_length_exceeded", "exceed_context_size_error"],
    glm_codes: &["1261"],
    phrases: &[
        "context length",
        "context window",
        "exceeded model token limit",
        "exceeds the maximum number of tokens",
        "prompt is too long",
        "range of input length",
        "request too large",
        "token length too long",
    ],
};

const TOO_FAST: Signs = Signs {
    codes: &["overloaded_error", "engine_overloaded_error", "limit_requests", "rate_limit_exceeded"],
    glm_codes: &["1302", "1303", "1305"],
    phrases: &[],
};

const BAD_KEY: Signs = Signs {
    codes: &["invalid_api_key", "authentication_error"],
    glm_codes: &["1000", "1001", "1003"],
    phrases: &["api key not valid", "valid api key", "api key expired"],
};

const UNKNOWN_MODEL: Signs = Signs {
    codes: &["model_not_found", "invalid_model"],
    glm_codes: &["1211"],
    phrases: &["model not exist", "supported api model names", "unknown model", "invalid model", "模型不存在"],
};

/// Errors about these parameters would fail every row, so a person must change the settings.
const BAD_PARAMETER: Signs = Signs {
    codes: &["unsupported_parameter", "unsupported_value", "unknown_parameter"],
    glm_codes: &[],
    phrases: &["temperature", "response_format", "tool_choice", "enable_thinking", "only support stream"],
};

const REFUSALS: [&str; 9] = [
    "schema",
    "not support",
    "unsupported",
    "requires --",
    "not enabled",
    "unrecognized",
    "unknown param",
    "no endpoints",
    "不支持",
];

static WAIT_IN_MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:try again|retry) (?:in|after) ([0-9.]+) ?(ms|s)|max rpm: ([0-9]+)"));

/// An error body of any of the known shapes.
struct ErrorBody {
    error: Value,
    /// Safe to show.
    detail: String,
    lowered: String,
    dialect: Dialect,
}

impl ErrorBody {
    fn read(body: &[u8], dialect: Dialect) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let outer = body.get(0).unwrap_or(&body);
        let error = outer.get("error").filter(|error| error.is_object() || error.is_string()).unwrap_or(outer);
        let texts = [error, &error["message"], &error["detail"], &error["detail"][0]["msg"]];
        let message = texts.into_iter().find_map(Value::as_str).unwrap_or_default();
        Self { error: error.clone(), detail: safe_error(&redact(message)), lowered: message.to_lowercase(), dialect }
    }

    fn has_code(&self, wanted: &[&str]) -> bool {
        ["code", "type"].iter().any(|field| match &self.error[field] {
            Value::String(code) => wanted.iter().any(|known| known.eq_ignore_ascii_case(code)),
            Value::Number(code) => wanted.contains(&code.to_string().as_str()),
            _ => false,
        })
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.lowered.contains(phrase))
    }

    fn shows(&self, signs: &Signs) -> bool {
        self.has_code(signs.codes)
            || self.says(signs.phrases)
            || (self.dialect == Dialect::Glm && self.has_code(signs.glm_codes))
    }

    fn is_daily_limit(&self) -> bool {
        self.says(&["per day", " tpd"]) || self.error["details"].to_string().contains("PerDay")
    }

    fn refuses_tools(&self) -> bool {
        let names_tools = self.says(&["tool", "function call", "工具"]) && !self.says(&["tool_choice"]);
        (names_tools && self.says(&REFUSALS))
            || self.error["param"] == "tools"
            || self.error["detail"][0]["loc"][1] == "tools"
    }

    fn blames_one_of(&self, extra: &Map<String, Value>) -> bool {
        let named = [&self.error["param"], &self.error["detail"][0]["loc"][1]];
        let words = || self.lowered.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        extra.keys().any(|field| named.iter().any(|name| *name == field) || words().any(|word| word == field))
    }

    /// The longest wait that the message implies. Kimi asks for one second even where it allows three calls a minute.
    fn wait(&self) -> Option<Duration> {
        let waits = WAIT_IN_MESSAGE.captures_iter(&self.lowered).filter_map(|found| {
            let number = |group| found.get(group)?.as_str().parse::<f64>().ok();
            let unit = if found.get(2).is_some_and(|unit| unit.as_str() == "ms") { 0.001 } else { 1.0 };
            number(1).map(|count| count * unit).or_else(|| Some(60.0 / number(3)?))
        });
        let details = self.error["details"].as_array().into_iter().flatten();
        let delays = details.filter_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok());
        waits.chain(delays).filter_map(|seconds| Duration::try_from_secs_f64(seconds).ok()).max()
    }
}

/// Classifies a reply that holds no choice. `extra` is what the user added to the request.
pub(super) fn meaning(reply: &Reply, dialect: Dialect, extra: &Map<String, Value>) -> Meaning {
    let body = ErrorBody::read(&reply.body, dialect);
    // Some proxies answer 200 and put the real status in the body.
    let inner_status = body.error["code"].as_u64().filter(|code| reply.status < 300 && (400..600).contains(code));
    let status = inner_status.map_or(reply.status, |code| code as u16);
    let reply = Reply { status, headers: reply.headers.clone(), body: Vec::new() };
    let message = reply.status_line(&body.detail);
    let refused = |kind| Meaning::Fault(Fault::refused(kind, &message));
    let setup = |advice: Message| Meaning::Fault(Fault::refused(FailureKind::Setup, message.clone().and(advice)));

    if body.shows(&MODERATION) {
        refused(FailureKind::Moderation)
    } else if status == 402 || body.shows(&NO_CREDIT) || (status == 429 && body.is_daily_limit()) {
        refused(FailureKind::Quota)
    } else if body.shows(&NO_RIGHTS) {
        setup(msg!("model-no-rights"))
    } else if body.has_code(&["insufficient_quota"]) {
        match dialect {
            Dialect::OpenAi => refused(FailureKind::Quota),
            Dialect::Qwen => Meaning::RateOrCredit { lifts_within: Duration::from_secs(75), message },
            Dialect::Glm | Dialect::Common => Meaning::RateOrCredit { lifts_within: Duration::from_secs(3), message },
        }
    } else if body.shows(&TOO_LONG) {
        refused(FailureKind::TooLarge)
    } else if matches!(status, 429 | 529) || body.shows(&TOO_FAST) {
        // Azure has been seen to ask for no wait at all.
        let wait = reply.retry_after().or_else(|| body.wait());
        let wait = wait.map(|wait| if wait.is_zero() { Duration::from_secs(1) } else { wait });
        Meaning::Fault(Fault::Throttled { wait, message })
    } else if body.shows(&BAD_KEY) || status == 401 {
        setup(msg!("model-check-key"))
    } else if body.refuses_tools() {
        Meaning::NoTools(message)
    } else if body.shows(&UNKNOWN_MODEL) || (matches!(status, 400 | 404) && body.says(&["not found"])) {
        setup(msg!("model-check-name"))
    } else if matches!(status, 400 | 422) && (body.shows(&BAD_PARAMETER) || body.blames_one_of(extra)) {
        setup(msg!("model-check-extra"))
    } else if status < 300 {
        Meaning::Fault(Fault::temporary(FailureKind::BadReply, msg!("model-no-choice", problem = message)))
    } else {
        Meaning::Fault(reply.fault_by_status(&body.detail))
    }
}
