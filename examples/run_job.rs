//! Runs the main job from Rust, on the sample list and places: `cargo run --example run_job`.

use std::process::ExitCode;

#[tokio::main]
async fn main() -> Result<ExitCode, enrich::Error> {
    let summary = enrich::Job::new("fixtures/keywords.csv")
        .places("fixtures/places.csv")
        .database("enrich.db")
        .setting("name", "sample")
        .run()
        .await?;
    println!("{} of {} rows matched; {} need a person", summary.matched(), summary.rows(), summary.ambiguous());
    Ok(summary.exit_code().into())
}
