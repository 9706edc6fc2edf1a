//! The `enrich` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default freed memory is kept for a second, which adds about 10 MB to the peak.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    enrich::run_command_line()
}
