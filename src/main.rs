//! The `enrich` command.

fn main() -> std::process::ExitCode {
    enrich::run_command_line()
}
