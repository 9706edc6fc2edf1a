//! The retry policy, against a scripted server.

use reqwest::{Client, RequestBuilder};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::*;

struct Get<'a>(&'a MockServer, &'a str);

impl Exchange for Get<'_> {
    type Answer = u32;

    fn stage(&self) -> Stage {
        Stage::Search
    }

    fn request(&self, http: &Client) -> RequestBuilder {
        http.get(format!("{}{}", self.0.uri(), self.1))
    }

    fn read(&self, reply: &Reply) -> Result<u32, Fault> {
        if reply.status == 200 { reply.json() } else { Err(reply.fault_by_status("")) }
    }

    fn cache_key(&self) -> Option<String> {
        None
    }

    fn describe(&self) -> Message {
        self.1.into()
    }

    fn describe_answer(&self, answer: &u32) -> Message {
        answer.to_string().into()
    }

    fn probe(&self, http: &Client) -> Option<RequestBuilder> {
        Some(Get(self.0, "/probe").request(http))
    }
}

const BRIEF: Duration = Duration::from_millis(300);
const PATIENT: RetryPolicy = RetryPolicy {
    attempts: 3,
    first_backoff: Duration::from_millis(1),
    faults_for: Duration::from_mins(1),
    throttling_for: Duration::from_mins(1),
};

impl Gateway {
    /// Unpaced, and with no proxy.
    pub fn for_tests(service: Service, deadline: Duration, retry: RetryPolicy) -> Self {
        let http = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        Self::new(service, http, Limits { calls_per_second: None, concurrency: None, deadline, retry })
    }
}

fn gateway(retry: RetryPolicy, deadline: Duration) -> Gateway {
    Gateway::for_tests(Service::Web, deadline, retry)
}

fn patient() -> Gateway {
    gateway(PATIENT, Duration::from_mins(1))
}

/// Answers `route` with each reply so many times, in order.
async fn serve(server: &MockServer, route: &str, replies: Vec<(ResponseTemplate, u64)>) {
    for (reply, times) in replies {
        Mock::given(path(route)).respond_with(reply).up_to_n_times(times).mount(server).await;
    }
}

fn status(code: u16) -> ResponseTemplate {
    ResponseTemplate::new(code)
}

fn seven() -> ResponseTemplate {
    status(200).set_body_string("7")
}

async fn ask(gateway: &Gateway, server: &MockServer) -> Result<u32, Failure> {
    gateway.call(&Get(server, "/row"), &Context::default()).await
}

#[tokio::test]
async fn throttling_uses_up_no_attempts() {
    let server = MockServer::start().await;
    serve(&server, "/row", vec![(status(429), 4), (status(502), 1), (status(200), 1), (seven(), 1)]).await;
    assert_eq!(ask(&patient(), &server).await, Ok(7));
}

#[tokio::test]
async fn a_row_fails_when_the_service_answers_others() {
    let server = MockServer::start().await;
    serve(&server, "/row", vec![(status(500), u64::MAX)]).await;
    serve(&server, "/probe", vec![(seven(), 1)]).await;
    let failure = ask(&patient(), &server).await.unwrap_err();
    assert_eq!((failure.kind, failure.attempts), (FailureKind::Server, 3));
}

#[tokio::test]
async fn nothing_but_faults_is_an_outage_and_closes_the_gateway() {
    let server = MockServer::start().await;
    serve(&server, "/row", vec![(seven().set_delay(Duration::from_mins(1)), u64::MAX)]).await;
    let gateway = gateway(RetryPolicy { faults_for: Duration::ZERO, ..PATIENT }, BRIEF);
    let run = Context::default();
    for _ in 0..2 {
        assert_eq!(gateway.call(&Get(&server, "/row"), &run).await.unwrap_err().kind, FailureKind::Outage);
    }
    assert_eq!(run.meter().calls(Service::Web), 1);
}

#[tokio::test]
async fn a_closed_gateway_is_tried_again_by_the_next_run_which_has_its_own_count() {
    let server = MockServer::start().await;
    serve(&server, "/row", vec![(seven(), 1), (status(402), 1), (seven(), 1)]).await;
    let (gateway, row, first) = (patient(), Get(&server, "/row"), Context::default());
    assert_eq!(gateway.call(&row, &first).await, Ok(7));
    for _ in 0..2 {
        assert_eq!(gateway.call(&row, &first).await.unwrap_err().kind, FailureKind::Quota);
    }
    let next = Context::default();
    assert_eq!(gateway.call(&row, &next).await, Ok(7));
    assert_eq!([&first, &next].map(|run| run.meter().calls(Service::Web)), [2, 1]);
}

#[tokio::test(start_paused = true)]
async fn faults_from_long_before_a_run_do_not_count_towards_its_outage() {
    let (gateway, fault) = (patient(), Fault::temporary(FailureKind::Server, "down"));
    let is_outage_for_a_new_run = || {
        gateway.reopen_for(&Meter::default());
        gateway.note_outcome(Some(&fault), Instant::now(), Duration::from_secs(45)).is_some()
    };
    assert!(!is_outage_for_a_new_run());
    tokio::time::advance(Duration::from_secs(50)).await;
    assert!(is_outage_for_a_new_run());
    tokio::time::advance(Duration::from_hours(1)).await;
    assert!(!is_outage_for_a_new_run());
}

#[tokio::test]
async fn a_redirect_or_a_404_fails_one_row_unless_the_probe_gets_one_too() {
    for code in [302, 307, 403, 404] {
        for (probe, kind) in [(seven(), FailureKind::Rejected), (status(code), FailureKind::Setup)] {
            let server = MockServer::start().await;
            serve(&server, "/row", vec![(status(code), 1)]).await;
            serve(&server, "/probe", vec![(status(429), 1), (probe, 1)]).await;
            assert_eq!(ask(&patient(), &server).await.unwrap_err().kind, kind, "{code}");
        }
    }
}

#[tokio::test]
async fn nothing_but_throttling_is_an_outage_too() {
    let server = MockServer::start().await;
    serve(&server, "/row", vec![(status(429), u64::MAX)]).await;
    let gateway = gateway(RetryPolicy { throttling_for: BRIEF, ..PATIENT }, Duration::from_mins(1));
    assert_eq!(ask(&gateway, &server).await.unwrap_err().kind, FailureKind::Outage);
}

#[tokio::test]
async fn a_503_that_asks_for_a_wait_fails_one_row_unless_the_probe_gets_one_too() {
    let unavailable = || status(503).insert_header("retry-after-ms", "20");
    for (probe, throttling_for, kind) in
        [(seven(), Duration::from_secs(20), FailureKind::Server), (unavailable(), BRIEF, FailureKind::Outage)]
    {
        let server = MockServer::start().await;
        serve(&server, "/row", vec![(unavailable(), u64::MAX)]).await;
        serve(&server, "/probe", vec![(probe, u64::MAX)]).await;
        let gateway = gateway(RetryPolicy { throttling_for, ..PATIENT }, Duration::from_mins(1));
        assert_eq!(ask(&gateway, &server).await.unwrap_err().kind, kind);
    }
}

#[tokio::test]
async fn a_refusal_is_not_repeated_and_spares_other_rows() {
    let server = MockServer::start().await;
    serve(&server, "/row", vec![(status(400), 1), (seven(), 1)]).await;
    let gateway = patient();
    assert_eq!(ask(&gateway, &server).await.unwrap_err().kind, FailureKind::Rejected);
    assert_eq!(ask(&gateway, &server).await, Ok(7));
}

#[tokio::test]
async fn an_endless_reply_is_cut_off() {
    let server = MockServer::start().await;
    serve(&server, "/row", vec![(status(200).set_body_string(" ".repeat(5 << 20) + "7"), u64::MAX)]).await;
    let failure = ask(&patient(), &server).await.unwrap_err();
    assert!(failure.message.contains("larger than 4 MB"), "{failure}");
}

#[test]
fn a_wait_is_read_in_each_form_and_nonsense_is_ignored() {
    let wait = |name: &'static str, value: &str| {
        let mut reply = Reply::default();
        reply.headers.insert(name, value.parse().unwrap());
        reply.retry_after().map(|wait| wait.as_secs())
    };
    assert_eq!(wait("retry-after", "46"), Some(46));
    assert_eq!(wait("retry-after-ms", "45190"), Some(45));
    assert!(wait("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT") > Some(1_000_000));
    for nonsense in ["-1", "NaN", "1e400", "soon"] {
        assert_eq!(wait("retry-after", nonsense), None, "{nonsense}");
    }
}

#[test]
fn the_month_turns_at_midnight_in_beijing() {
    assert_eq!(month_of("2026-04-30T15:59:59Z".parse().unwrap()), "2026-04");
    assert_eq!(month_of("2026-04-30T16:00:00Z".parse().unwrap()), "2026-05");
}
