//! `enrich init`.

use std::path::Path;

use serde_json::json;

use super::Invocation;
use crate::app::{Exit, sample};
use crate::messages::Message;

pub fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let files = sample::init(Path::new(""))?;
    let names = |wanted: bool| files.iter().filter(|(_, is_new)| *is_new == wanted).map(|it| it.0).collect::<Vec<_>>();
    let (written, kept) = (names(true), names(false));
    invocation.print_result(&json!({ "written": written, "kept": kept }), || {
        let written = (!written.is_empty()).then(|| msg!("init-written", names = Message::list(&written)));
        let kept = (!kept.is_empty()).then(|| msg!("init-kept", names = Message::list(&kept)));
        Message::lines(written.into_iter().chain(kept).chain([msg!("init-next")]))
    })?;
    Ok(Exit::Done)
}
