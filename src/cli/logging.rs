//! The log: on stderr, clear of the progress bar, and without secrets.

use std::io::{self, IsTerminal, Write};

use indicatif::MultiProgress;
use tracing_subscriber::EnvFilter;

use super::config::Config;
use super::settings::LogFormat;
use crate::gateway::redact;
use crate::pipeline::Screen;

/// The target of what must be said at any log level.
pub const NOTICE: &str = "enrich::notice";

/// The driver logs a URL's unknown parameters, and a malformed .pgpass line, with their values.
const QUOTES_PASSWORDS: &str = "sqlx_postgres::options";

/// Starts the log, and says where progress goes.
pub fn start(config: &Config) -> Screen {
    let output = &config.settings.output;
    let on_terminal = io::stderr().is_terminal() && output.log_format == LogFormat::Text;
    let bars = (on_terminal && !output.quiet).then(MultiProgress::new);
    let screen = bars.clone().map_or(Screen::Log, Screen::Terminal);

    let default_level = if output.quiet { "warn" } else { "warn,enrich=info" };
    let level = config.environment.get("RUST_LOG").unwrap_or_else(|| default_level.into());
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(format!("{level},{NOTICE}=info,{QUOTES_PASSWORDS}=off")))
        .with_writer(move || Redacting(bars.clone()))
        .with_target(false)
        .log_internal_errors(false)
        .with_ansi(on_terminal && console::colors_enabled_stderr());
    // It fails only if a program that embeds this one has a log already, which then serves.
    let _ = match output.log_format {
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).try_init(),
        LogFormat::Text if on_terminal => log.without_time().try_init(),
        LogFormat::Text => log.try_init(),
    };
    std::panic::set_hook(Box::new(|panic| tracing::error!(target: NOTICE, "{panic}")));
    screen
}

/// Gets each log line whole, so no secret is split between two writes.
struct Redacting(Option<MultiProgress>);

impl Write for Redacting {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let write = || io::stderr().write_all(redact(&String::from_utf8_lossy(line)).as_bytes());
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
