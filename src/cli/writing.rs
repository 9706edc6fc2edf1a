//! What the commands that write a file share.

use std::path::Path;

use anyhow::bail;

use super::config::Config;
use super::{Invocation, database, print, print_json};
use crate::output::review::sheet;
use crate::output::{Destination, export};
use crate::pipeline::{Exit, Storage};
use crate::store::{Input, Store};

/// Runs `command` on the existing database. A signal drops it, so that it leaves no temporary file and no raw terminal.
pub async fn until_interrupted(
    invocation: &Invocation,
    command: impl AsyncFnOnce(&Storage) -> anyhow::Result<Exit>,
) -> anyhow::Result<Exit> {
    database::with_existing(&invocation.config, async |storage| {
        tokio::select! {
            biased;
            exit = invocation.interrupts.raised() => Ok(exit),
            result = Box::pin(command(storage)) => result,
        }
    })
    .await
}

/// The list that the settings name, else every list.
pub async fn chosen_lists(config: &Config, store: &Store) -> anyhow::Result<Vec<Input>> {
    Ok(match database::named_list(config) {
        Some(name) => vec![database::find_input(store, Some(&name)).await?],
        None => store.inputs().await?,
    })
}

/// Refuses to replace a loaded list or a file of places, or a sheet with choices that were never imported.
///
/// `exported` is the list that is being exported whole, if one is. That may replace itself, if it was an export before.
pub async fn destination(
    path: &Path,
    exported: Option<&Input>,
    config: &Config,
    store: &Store,
) -> anyhow::Result<Destination> {
    if let Some(target) = path.canonicalize().ok().filter(|target| target.is_file()) {
        let is_target = |other: &Path| other.canonicalize().is_ok_and(|other| other == target);
        let was_loaded = |input: &Input| input.path.as_ref().is_some_and(|path| is_target(Path::new(path)));
        let given = [&config.settings.list.input, &config.settings.places.places];
        let is_source =
            given.into_iter().flatten().any(|source| is_target(source)) || store.inputs().await?.iter().any(was_loaded);
        if is_source && !(exported.is_some_and(was_loaded) && export::wrote(&target)) {
            bail!("{} is a file that enrich reads, and would be lost. Choose another file to write", path.display());
        }
        if sheet::has_open_choices(&target, store).await? {
            bail!(
                "{} holds choices that would be lost. Read them with `enrich review --import`, or choose another file",
                path.display()
            );
        }
    }
    Destination::open(path)
}

/// Says what was written, unless that went to stdout itself.
pub fn announce(config: &Config, path: &Path, count: u64, things: &str) -> anyhow::Result<()> {
    let output = &config.settings.output;
    if path == "-" || path == "/dev/stdout" || output.quiet && !output.json {
        Ok(())
    } else if output.json {
        print_json(&serde_json::json!({ "output": path.to_string_lossy(), things: count }))
    } else {
        let things = if count == 1 { things.trim_end_matches('s') } else { things };
        print(format!("Wrote {count} {things} to {}", path.display()))
    }
}
