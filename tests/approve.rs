//! `lookup --approve`, in a real terminal.

use std::fs::File;
use std::io::Write;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::agent::model::{calls, chooses, is_chat, play, tool_results};
use crate::support::Scene;
use crate::support::scene::Ran;

const LOOKUP: [&str; 9] =
    ["lookup", "半山月面馆", "--city", "杭州", "--model", "small", "--agent", "always", "--approve"];

/// Types `answer` at the one question. Returns the searches that were made, and what the model was told.
fn answering(answer: &str) -> (Vec<String>, String) {
    let scene = Scene::new();
    play(&scene, |request| match tool_results(request).len() {
        0 => calls(&[("search_restaurant", r#"{"query": "半山月"}"#)]),
        _ => chooses("B0TEST0007"),
    });
    let mut keyboard = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
    let name = ptsname(&keyboard, Vec::new()).unwrap().into_string().unwrap();
    let terminal = || File::options().read(true).write(true).open(&name).unwrap();
    let _kept_open = terminal();
    writeln!(keyboard, "{answer}").unwrap();
    Ran::of(scene.command(&LOOKUP).stdin(terminal()).stderr(terminal())).exits(0).prints("半山月面馆");

    let (chats, others): (Vec<_>, Vec<_>) = scene.server.take_requests().into_iter().partition(is_chat);
    let searches = others.iter().filter(|request| request.path.contains("/place/"));
    (searches.map(|search| search.param("keywords").to_owned()).collect(), tool_results(chats.last().unwrap()).concat())
}

#[test]
fn a_tool_runs_only_after_a_yes_and_a_refusal_goes_back_to_the_model() {
    let (searches, told) = answering("y");
    assert!(searches == ["半山月面馆", "半山月"] && told.contains("B0TEST0007"), "{searches:?} {told}");
    let (searches, told) = answering("");
    assert!(searches == ["半山月面馆"] && told.contains("refused"), "{searches:?} {told}");
}

#[test]
fn without_a_terminal_nothing_is_asked_or_paid() {
    let scene = Scene::new();
    scene.enrich(&LOOKUP).exits(2).logs("needs a terminal");
    assert!(scene.server.take_requests().is_empty());
}
