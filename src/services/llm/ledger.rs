//! Tokens and money: reserved before each call, and booked from what the reply says it used.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::ChatSettings;
use crate::messages::Message;
use crate::services::gateway::{Meter, Usage, lock};

const MINUTE: Duration = Duration::from_mins(1);
/// Set aside for a reply until a longer one has been seen.
const USUAL_REPLY_TOKENS: u64 = 300;
/// What a thinking model may write even after many short replies.
const LONG_REPLY_TOKENS: u64 = 8192;
/// A count above this is a server's mistake, and must not overflow the sums.
const MAX_TOKENS_PER_CALL: u64 = 100_000_000;

/// What a million tokens cost, in any one currency.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prices {
    pub input: f64,
    /// `None` is the same as `input`.
    pub cached_input: Option<f64>,
    pub output: f64,
}

impl Prices {
    fn of(self, input: u64, cached: u64, output: u64) -> Usage {
        let cached = cached.min(input);
        let millionths = (input - cached) as f64 * self.input
            + cached as f64 * self.cached_input.unwrap_or(self.input)
            + output as f64 * self.output;
        Usage { tokens: input + output, cost: millionths / 1e6 }
    }
}

/// 0.6 tokens a Chinese character and 0.3 any other, rounded up. No tokenizer fits every provider.
pub fn estimate_tokens(text: &str) -> u64 {
    // Chinese characters and punctuation, which count double, begin with a byte from E3 up.
    let wide = text.bytes().filter(|byte| *byte >= 0xE3).count();
    (3 * (text.chars().count() + wide) as u64).div_ceil(10)
}

/// The rate is shared by the runs of a process, and each run has the budget to itself.
pub(super) struct Ledger {
    prices: Prices,
    tokens_per_minute: Option<u64>,
    max_tokens: Option<u64>,
    max_cost: Option<f64>,
    /// The most tokens that the request lets a reply have.
    reply_limit: Option<u64>,
    books: Mutex<Books>,
    /// Callers wait in order, so that small calls cannot starve a large one.
    queue: tokio::sync::Mutex<()>,
    released: Notify,
}

#[derive(Default)]
struct Books {
    reserved: Usage,
    calls_in_flight: u64,
    replies: u64,
    /// The most that a call has used beyond its estimated prompt.
    reply_allowance: u64,
    last_minute: VecDeque<(Instant, u64)>,
}

/// Holds part of the budget until it is dropped.
pub(super) struct Reservation<'a> {
    ledger: &'a Ledger,
    held: Usage,
}

impl Ledger {
    pub fn new(settings: &ChatSettings) -> Self {
        let limit = ["max_tokens", "max_completion_tokens"].iter().find_map(|field| count(settings.extra.get(*field)));
        Self {
            prices: settings.prices,
            tokens_per_minute: settings.tokens_per_minute,
            max_tokens: settings.max_tokens,
            max_cost: settings.max_cost,
            reply_limit: limit,
            books: Mutex::new(Books { reply_allowance: limit.unwrap_or(USUAL_REPLY_TOKENS), ..Books::default() }),
            queue: tokio::sync::Mutex::default(),
            released: Notify::new(),
        }
    }

    /// Waits while other calls or this minute's tokens are in the way. Fails only over what `run` has really spent.
    pub async fn reserve(&self, prompt_tokens: u64, run: &Meter) -> Result<Reservation<'_>, Message> {
        let _turn = self.queue.lock().await;
        loop {
            let released = self.released.notified();
            let look_again = {
                let mut books = lock(&self.books);
                let spent = run.usage();
                let likely = self.prices.of(prompt_tokens, 0, books.reply_allowance);
                if let Some(limit) = self.limit_passed_by(spent + likely) {
                    return Err(refusal(&limit, spent, likely));
                }
                let recent = books.tokens_in_last_minute();
                // A call that is larger than a whole minute's tokens goes alone.
                let is_alone = recent == 0 && books.calls_in_flight == 0;
                let wanted = books.reserved + likely;
                let fits_minute = self.tokens_per_minute.is_none_or(|limit| recent + wanted.tokens <= limit);
                if is_alone || (fits_minute && self.fits_budget(&books, spent + wanted)) {
                    books.reserved = wanted;
                    books.calls_in_flight += 1;
                    return Ok(Reservation { ledger: self, held: likely });
                }
                books.last_minute.front().map_or_else(Instant::now, |&(at, _)| at) + MINUTE
            };
            let _ = tokio::time::timeout_at(look_again, released).await;
        }
    }

    /// Whether one more call may join those in flight. Past replies do not bound the next, so all must have room to
    /// be long ones, and their number grows only as replies come.
    fn fits_budget(&self, books: &Books, likely_total: Usage) -> bool {
        if books.calls_in_flight == 0 || (self.max_tokens.is_none() && self.max_cost.is_none()) {
            return true;
        }
        let longest = self.reply_limit.unwrap_or(LONG_REPLY_TOKENS.max(books.reply_allowance * 2));
        let margin = longest.saturating_sub(books.reply_allowance) * (books.calls_in_flight + 1);
        books.calls_in_flight <= books.replies
            && self.limit_passed_by(likely_total + self.prices.of(0, 0, margin)).is_none()
    }

    fn limit_passed_by(&self, total: Usage) -> Option<String> {
        let tokens = self.max_tokens.filter(|&most| total.tokens > most).map(|most| format!("--max-tokens {most}"));
        tokens.or_else(|| self.max_cost.filter(|&most| total.cost > most).map(|most| format!("--max-cost {most}")))
    }

    /// Books a reply's `usage`, or an estimate where the server sent none.
    pub fn book(&self, usage: &Value, estimated_prompt: u64, choice: &Value) -> Usage {
        let field = |name: &str| count(usage.get(name));
        let input = field("prompt_tokens").unwrap_or(estimated_prompt);
        let cached = count(usage["prompt_tokens_details"].get("cached_tokens"));
        let cached = cached.or(field("prompt_cache_hit_tokens")).or(field("cached_tokens"));
        // Gemini counts its thinking in the total alone.
        let output = field("completion_tokens").max(field("total_tokens").and_then(|total| total.checked_sub(input)));
        let output = output.unwrap_or_else(|| estimate_tokens(&choice["message"].to_string()));
        let used = self.prices.of(input, cached.unwrap_or(0), output);

        let mut books = lock(&self.books);
        books.replies += 1;
        books.reply_allowance = books.reply_allowance.max(used.tokens.saturating_sub(estimated_prompt));
        self.record(&mut books, used)
    }

    /// Books what was reserved for a call whose reply never came or could not be read. The provider still bills it.
    pub fn book_lost(&self, estimated_prompt: u64) -> Usage {
        let mut books = lock(&self.books);
        let used = self.prices.of(estimated_prompt, 0, books.reply_allowance);
        self.record(&mut books, used)
    }

    fn record(&self, books: &mut Books, used: Usage) -> Usage {
        if self.tokens_per_minute.is_some() {
            books.last_minute.push_back((Instant::now(), used.tokens));
        }
        used
    }
}

impl Books {
    fn tokens_in_last_minute(&mut self) -> u64 {
        while self.last_minute.pop_front_if(|(at, _)| at.elapsed() >= MINUTE).is_some() {}
        self.last_minute.iter().map(|(_, tokens)| tokens).sum()
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut books = lock(&self.ledger.books);
        books.calls_in_flight -= 1;
        books.reserved.tokens -= self.held.tokens;
        books.reserved.cost = (books.reserved.cost - self.held.cost).max(0.0);
        self.ledger.released.notify_waiters();
    }
}

/// A budget that has no room for a run's first call would stop every later run too, so its message says to raise it.
fn refusal(limit: &str, spent: Usage, wanted: Usage) -> Message {
    let amount = |Usage { tokens, cost }| {
        if cost > 0.0 {
            msg!("model-tokens-and-cost", tokens, cost = format!("{cost:.4}"))
        } else {
            msg!("model-tokens", tokens)
        }
    };
    if spent.tokens == 0 {
        msg!("model-budget-too-small", limit, amount = amount(wanted))
    } else {
        msg!("model-budget-spent", limit, amount = amount(spent))
    }
}

/// Some servers send zeros in place of counts.
fn count(value: Option<&Value>) -> Option<u64> {
    value?.as_u64().filter(|count| (1..=MAX_TOKENS_PER_CALL).contains(count))
}
