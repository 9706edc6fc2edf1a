//! A provider's refusal of our settings or tools is never a row's fault.

use serde_json::json;

use super::always;
use super::model::{chooses, play, reads, take_chats, text_of};
use crate::support::{Response, Scene};

/// A scene whose provider rejects, in words that say nothing, each request that has this field.
fn rejecting(field: &'static str) -> Scene {
    let scene = Scene::new();
    scene.samples(24);
    play(&scene, move |request| match request.body.get(field) {
        Some(_) => Response::json(400, &json!({"error": {"code": "9", "message": "No."}})),
        None => reads(request).unwrap_or_else(|| chooses(None)),
    });
    scene
}

#[test]
fn refused_tools_move_into_the_prompt_or_stop_the_run() {
    let scene = rejecting("tools");
    always(&scene, &["--tool-mode", "native"]).exits(2).logs("--tool-mode prompt");
    scene.enrich(&["doctor", "--model", "small", "--tool-mode", "native"]).exits(2).prints("--tool-mode prompt");
    always(&scene, &[]).exits(0);
    assert_eq!((scene.count("failures"), scene.count("results WHERE decided_by = 'agent'")), (0, 24));
}

#[test]
fn a_refused_field_stops_the_run_and_is_named() {
    let scene = rejecting("thinking");
    scene.write("enrich.toml", "[llm_extra]\nthinking = { type = 'disabled' }\n");
    always(&scene, &[]).exits(2).logs("thinking under [llm_extra]");
    assert_eq!(scene.count("failures"), 0);
}

#[test]
fn every_tool_has_a_required_list_and_no_card_number_is_sent() {
    let scene = rejecting("nothing");
    scene.write("list.csv", "keyword,city,notes\n半山月面馆,杭州,法人11010119900101000X 卡6222 0000 0000 0000 004\n");
    always(&scene, &[]).exits(0);
    let chat = take_chats(&scene).remove(0);
    assert!(text_of(&chat).contains("notes: 法人[card] 卡[card]\n"), "{}", text_of(&chat));
    assert!(
        chat.body["tools"].as_array().unwrap().iter().all(|it| it["function"]["parameters"]["required"].is_array())
    );
}

#[test]
fn a_conversation_that_ollama_would_cut_is_not_sent() {
    let scene = rejecting("nothing");
    scene.list(&["赤岩火锅"]);
    scene.write("enrich.toml", format!("[prompts]\nagent = '{}'\n", "请认真选择。".repeat(1000)));
    let run = |flags: &[&str]| scene.run(&[&["--agent", "always", "--model", "ollama:small"], flags].concat());
    run(&[]).exits(1);
    assert!(take_chats(&scene).is_empty());
    scene.enrich(&["status"]).prints("--llm-context");
    run(&["--llm-context", "16384", "--retry-failed"]).exits(0);
    assert!(!take_chats(&scene).is_empty());
}
