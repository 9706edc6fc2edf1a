//! `enrich explain KEYWORD`.

use clap::{Args, ValueEnum};

use super::Invocation;
use crate::app::Exit;
use crate::app::explain::{as_mermaid, as_text};

#[derive(Args)]
pub struct Arguments {
    #[arg(required = true)]
    keyword: Vec<String>,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Mermaid,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    for explanation in invocation.app.explain(&arguments.keyword.join(" ")).await? {
        invocation.print_result(&explanation, || match arguments.format {
            Format::Text => as_text(&explanation.answer, explanation.steps.as_deref(), invocation.locale),
            Format::Mermaid => as_mermaid(&explanation.answer, explanation.steps.as_deref(), invocation.locale),
        })?;
    }
    Ok(Exit::Done)
}
