//! The notifier against invented replies of each robot.

use chrono::DateTime;
use serde_json::json;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::*;
use crate::services::gateway::Reply;

const TOKEN: &str = "7c1e5a90b3d24f68";

fn text_for(format: Format, text: &str) -> String {
    let body = format.body(text, &Value::Null);
    let places = ["/text/content", "/content/text", "/text"];
    places.iter().find_map(|place| body.pointer(place)?.as_str()).unwrap().to_owned()
}

/// Sends one message to a server that gives `replies` in turn. Also returns the bodies that arrived.
async fn send_to(format: Format, replies: Vec<ResponseTemplate>) -> (Result<(), Message>, Vec<Value>) {
    let server = MockServer::start().await;
    for reply in replies {
        Mock::given(any()).respond_with(reply).up_to_n_times(1).mount(&server).await;
    }
    let url = format!("{}/robot/send?access_token={TOKEN}", server.uri()).into();
    let notifier = Notifier::new(&Network::new(|_| None, DEADLINE).unwrap(), &url, None, Some(format)).unwrap();
    let sent = notifier.send(&["青禾小馆已关闭".into()], &json!({"news": [], "message": format!("bad {TOKEN}")})).await;
    (sent, server.received_requests().await.unwrap().iter().map(|request| request.body_json().unwrap()).collect())
}

#[test]
fn only_the_exact_host_chooses_a_robot() {
    let format = |url| Format::of_host(&Url::parse(url).unwrap());
    assert_eq!(format("https://OAPI.dingtalk.com/robot/send"), Format::Dingtalk);
    assert_eq!(format("https://qyapi.weixin.qq.com/cgi-bin/webhook/send"), Format::Wecom);
    assert_eq!(format("https://open.larksuite.com/open-apis/bot/v2/hook/a"), Format::Feishu);
    assert_eq!(format("https://open.larkoffice.com/open-apis/bot/v2/hook/a"), Format::Feishu);
    assert_eq!(format("https://hooks.slack.com/services/a"), Format::Slack);
    assert_eq!(format("https://hooks.slack.com.example/services/a"), Format::Json);
}

#[test]
fn signatures_equal_those_that_openssl_computes() {
    let signed = |format: Format| {
        let (mut url, mut body) = (Url::parse("https://robot.example/?a=1&timestamp=1&sign=old").unwrap(), json!({}));
        let time = DateTime::from_timestamp(1_700_000_000, 0).unwrap();
        format.sign(&mut url, &mut body, "SECexample-not-a-real-secret", time);
        (url.query().unwrap().to_owned(), body)
    };
    let query = "a=1&timestamp=1700000000000&sign=BRMjOYw9X0IsZ1XX86Gi%2B%2F3VU0O2qKzJxbO4Fooc%2Beg%3D";
    assert_eq!(signed(Format::Dingtalk), (query.into(), json!({})));
    let body = json!({"timestamp": "1700000000", "sign": "BPji1WD2kHRSYFMtymhTHYr1PUkVZXAHSIShe/ZEkP8="});
    assert_eq!(signed(Format::Feishu).1, body);
}

#[test]
fn a_name_mentions_nobody() {
    let name = "面&饭<@all><!channel><at user_id=\"all\">";
    for format in [Format::Dingtalk, Format::Wecom, Format::Feishu] {
        assert_eq!(text_for(format, name), "面&饭＜＠all＞＜!channel＞＜at user_id=\"all\"＞");
    }
    assert_eq!(text_for(Format::Slack, name), "面&amp;饭&lt;＠all&gt;&lt;!channel&gt;&lt;at user_id=\"all\"&gt;");
}

#[test]
fn long_text_is_cut_after_it_is_escaped() {
    assert_eq!(text_for(Format::Wecom, &"a".repeat(2048)).len(), 2048);
    assert_eq!(text_for(Format::Wecom, &"<".repeat(700)), "＜".repeat(681) + "…");
    assert_eq!(text_for(Format::Slack, &"&".repeat(900)), "&amp;".repeat(799) + "…");
    assert!(Format::Dingtalk.body(&"\u{1}\"".repeat(20_000), &Value::Null).to_string().len() < 20_000);
}

#[test]
fn only_a_code_of_zero_is_a_success_and_each_error_has_its_remedy() {
    let cases = [
        (Format::Dingtalk, 200, json!({"errcode": "0"}), None),
        (Format::Feishu, 200, json!({"code": 0}), None),
        (Format::Slack, 200, json!("ok"), None),
        (Format::Json, 200, json!({"code": 200}), None),
        (Format::Json, 200, json!({"code": 19_002, "msg": "params error"}), Some("--notify-format")),
        (Format::Json, 200, json!({"errcode": 40_008}), Some("--notify-format")),
        (Format::Slack, 200, json!({"ok": false}), Some("--notify-format")),
        (Format::Json, 204, json!(null), None),
        (Format::Wecom, 200, json!("<html>"), Some("--notify-format")),
        (Format::Wecom, 200, json!({"errcode": 93_000}), Some("ENRICH_NOTIFY_URL")),
        (Format::Dingtalk, 200, json!({"errcode": 310_000, "errmsg": "sign not match"}), Some("ENRICH_NOTIFY_SECRET")),
        (Format::Dingtalk, 200, json!({"errcode": 310_000, "errmsg": "keywords not in content"}), Some("its keywords")),
        (Format::Feishu, 400, json!({"code": 19_022}), Some("IP address")),
        (Format::Json, 302, json!(null), Some("ENRICH_NOTIFY_URL")),
    ];
    for (format, status, body, remedy) in cases {
        match (format.read(&Reply { status, body: body.to_string().into(), ..Reply::default() }), remedy) {
            (Ok(()), None) => {}
            (Err(fault), Some(remedy)) if fault.message().contains(remedy) => {}
            (read, _) => panic!("{format} {body}: {read:?}"),
        }
    }
}

#[tokio::test]
async fn a_busy_endpoint_is_tried_again_and_gets_no_secret() {
    let throttled = ResponseTemplate::new(429).insert_header("retry-after", "0");
    let (sent, bodies) = send_to(Format::Json, vec![throttled, ResponseTemplate::new(200)]).await;
    assert_eq!((sent, bodies), (Ok(()), vec![json!({"news": [], "message": "bad [redacted]"}); 2]));
}

#[tokio::test]
async fn a_refusal_is_not_repeated_and_shows_no_token() {
    let refusal =
        ResponseTemplate::new(200).set_body_json(json!({"errcode": 300_005, "errmsg": format!("no {TOKEN}")}));
    let (sent, bodies) = send_to(Format::Dingtalk, vec![refusal]).await;
    assert_eq!(bodies, [json!({"msgtype": "text", "text": {"content": "青禾小馆已关闭"}})]);
    assert!(sent.unwrap_err().contains("300005: no [redacted]"));
}
