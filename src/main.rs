//! The `enrich` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // In milliseconds. The default of a second adds about 10 MB to the peak, and none costs many page faults.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 25);
    enrich::run_command_line()
}
