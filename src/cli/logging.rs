//! The log: on stderr, clear of the progress bar, and without secrets.

use std::io::{self, IsTerminal, Write};

use indicatif::MultiProgress;
use tracing::{Event, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use crate::app::settings::LogFormat;
use crate::app::{Keys, Screen, Settings, redact};
use crate::domain::terminal::is_unprintable;
use crate::messages::{Locale, NOTICE};

/// The driver logs a URL's unknown parameters, and a malformed .pgpass line, with their values.
const QUOTES_PASSWORDS: &str = "sqlx_postgres::options";

/// Starts the log, and says where progress goes.
pub fn start(settings: &Settings, keys: &Keys) -> Screen {
    // An error quotes a command's arguments, which are no settings and so have not been searched for passwords.
    std::env::args_os().for_each(|word| Keys::hide_passwords(&word.to_string_lossy()));
    let on_terminal = io::stderr().is_terminal() && settings.log_format == LogFormat::Text;
    let bars = (on_terminal && !settings.quiet).then(MultiProgress::new);
    let screen = bars.clone().map_or(Screen::Log, Screen::Terminal);

    let default_level = if settings.quiet { "warn" } else { "warn,enrich=info" };
    let level = keys.get("RUST_LOG").unwrap_or_else(|| default_level.into());
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(format!("{level},{NOTICE}=info,{QUOTES_PASSWORDS}=off")))
        .with_writer(move || Redacting(bars.clone()))
        .with_target(false)
        .log_internal_errors(false)
        .with_ansi(on_terminal && console::colors_enabled_stderr());
    // It fails only if a program that embeds this one has a log already, which then serves.
    let _ = match settings.log_format {
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).try_init(),
        LogFormat::Text if on_terminal => {
            log.without_time().map_event_format(|form| InLocale(settings.locale(), form)).try_init()
        }
        LogFormat::Text => log.map_event_format(|form| InLocale(settings.locale(), form)).try_init(),
    };
    std::panic::set_hook(Box::new(|panic| tracing::error!(target: NOTICE, "{panic}")));
    screen
}

/// Words the messages of each event in the reader's language.
struct InLocale<F>(Locale, F);

impl<S, N, F> FormatEvent<S, N> for InLocale<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(&self, context: &FmtContext<'_, S, N>, writer: Writer<'_>, event: &Event<'_>) -> std::fmt::Result {
        self.0.scope(|| self.1.format_event(context, writer, event))
    }
}

/// Gets each log line whole, so no secret is split between two writes.
struct Redacting(Option<MultiProgress>);

impl Write for Redacting {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        // The formatter has escaped each ESC in a message, so those that are left are its own colours.
        let is_harmful = |letter| is_unprintable(letter) && !matches!(letter, '\n' | '\u{1b}');
        let text = redact(&String::from_utf8_lossy(line)).replace(is_harmful, " ");
        let write = || io::stderr().write_all(text.as_bytes());
        match &self.0 {
            Some(bars) => bars.suspend(write),
            None => write(),
        }?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
