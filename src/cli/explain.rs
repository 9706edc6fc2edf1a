//! `enrich explain KEYWORD`.

use anyhow::bail;
use clap::{Args, ValueEnum};
use serde_json::json;

use super::config::Config;
use super::{database, print, print_json};
use crate::output::explanation;
use crate::pipeline::Exit;

#[derive(Args)]
pub struct Arguments {
    /// A keyword as it stands in the list, or the start of a lookup_id
    #[arg(required = true)]
    keyword: Vec<String>,
    /// `mermaid` draws it as a sequence diagram
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Mermaid,
}

pub async fn run(arguments: Arguments, config: &Config) -> anyhow::Result<Exit> {
    let keyword = arguments.keyword.join(" ");
    database::with_existing(config, async |storage| {
        let store = &storage.store;
        let mut answers = store.answers(store.find_lookup_ids(&keyword).await?).await?;
        if answers.is_empty() {
            bail!("no lookup of {keyword} is stored. Write it as the list does, or try `enrich lookup` first");
        }
        answers.sort_by(|one, other| one.lookup_id.cmp(&other.lookup_id));
        for answer in answers {
            let steps = store.trace(&answer.lookup_id).await?;
            match arguments.format {
                _ if config.settings.output.json => print_json(&json!({ "answer": answer, "steps": steps })),
                Format::Text => print(explanation::as_text(&answer, steps.as_deref())),
                Format::Mermaid => print(explanation::as_mermaid(&answer, steps.as_deref())),
            }?;
        }
        Ok(Exit::Done)
    })
    .await
}
