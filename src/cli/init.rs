//! `enrich init`.

use std::path::Path;

use serde_json::json;

use super::Invocation;
use crate::app::Exit;
use crate::app::sample::{self, Outcome};
use crate::messages::Message;

pub fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let files = sample::init(Path::new(""))?;
    let names = |is_new: bool| -> Vec<_> {
        files.iter().filter(|(_, outcome)| (*outcome == Outcome::Written) == is_new).map(|it| it.0).collect()
    };
    let (written, kept) = (names(true), names(false));
    let taken = files.iter().find(|(_, outcome)| *outcome == Outcome::Taken);
    let next = taken.map_or_else(|| msg!("init-next"), |(name, _)| msg!("init-taken", name));
    invocation.print_result(&json!({ "written": written, "kept": kept }), || {
        let written = (!written.is_empty()).then(|| msg!("init-written", names = Message::list(&written)));
        let kept = (!kept.is_empty()).then(|| msg!("init-kept", names = Message::list(&kept)));
        Message::lines(written.into_iter().chain(kept).chain([next]))
    })?;
    Ok(Exit::Done)
}
