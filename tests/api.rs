//! The typed Rust API.

use enrich::{App, Keys, Locale, Settings};

use crate::support::Scene;
use crate::support::amap::sample_keyword;
use crate::support::scene::AMAP_KEY;

fn app(scene: &Scene, keys: Keys) -> App {
    let mut settings = Settings::default();
    settings.db.clone_from(&scene.database.location);
    settings.amap_base_url.clone_from(&scene.server.url);
    settings.amap_qps = 5000.0;
    App::new(settings, keys).unwrap()
}

#[test]
fn one_app_answers_many_lookups_at_once_and_counts_each_call_once() {
    let scene = Scene::new();
    let app = app(&scene, Keys::default().with("AMAP_API_KEY", AMAP_KEY));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut lookups = tokio::task::JoinSet::new();
        for number in 0..40 {
            let app = app.clone();
            lookups.spawn(async move { app.lookup(&sample_keyword(number), Some("杭州")).await.unwrap() });
        }
        assert!(lookups.join_all().await.iter().all(|lookup| lookup.restaurant.is_some()));

        let chain = app.lookup("赤岩火锅", Some("杭州")).await.unwrap();
        assert_eq!((chain.status.to_string().as_str(), chain.restaurant.is_none()), ("ambiguous", true));
        assert!(chain.alternatives.len() > 1 && chain.alternatives[0].name.starts_with("赤岩火锅("));
        app.close().await;
    });
    let searches = scene.server.take_searches().len().to_string();
    assert_eq!(scene.rows("SELECT SUM(amap_calls) FROM runs"), [searches.as_str()]);
    assert_eq!(scene.rows("SELECT calls FROM quota_usage WHERE meter = 'amap_search'"), [searches]);
}

#[test]
fn keys_come_from_the_caller_alone_and_errors_can_be_shown_in_chinese() {
    let scene = Scene::new();
    let lookup = async { app(&scene, Keys::default()).lookup("半山月面馆", None).await };
    let error = tokio::runtime::Runtime::new().unwrap().block_on(lookup).unwrap_err();
    assert_eq!(error.exit_code(), 2);
    assert!(error.to_string().starts_with("there is nowhere to look"), "{error}");
    assert!(Locale::Zh.show(&error).starts_with("没有可查询的地点来源"));
}

#[test]
fn settings_deserialise_with_lists_and_sections_and_are_checked() {
    let text =
        "amap-qps = 30\nbrand = ['甲', '乙']\n[[questions]]\nname = 'room'\nask = '有包间吗'\n[prompts]\nagent = 'x'";
    let mut settings: Settings = toml::from_str(text).unwrap();
    assert_eq!((settings.brand.len(), settings.ask[0].name.as_str()), (2, "room"));
    assert_eq!((settings.amap_qps.to_string().as_str(), settings.prompts.agent.as_deref()), ("30", Some("x")));
    assert!(toml::from_str::<Settings>("amap_qps = [1, 2]").is_err());

    settings.amap_qps = -1.0;
    let error = App::new(settings, Keys::default()).err().unwrap();
    assert!(error.to_string().starts_with("amap_qps: write a number above 0"), "{error}");
}
