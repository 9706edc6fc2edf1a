//! Proxies, certificates and servers that are not there. Every socket is a loopback one that the test made.

use std::net::SocketAddr;
use std::sync::Arc;

use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::Runtime;

use super::AGENT;
use crate::support::Scene;
use crate::support::server::Server;

/// A reserved name, which only the tests' proxies answer to.
const BEHIND_PROXY: [&str; 2] = ["--amap-base-url", "http://amap.invalid"];

fn address_of(server: &Server) -> SocketAddr {
    server.url.trim_start_matches("http://").parse().unwrap()
}

/// The port stays this test's, and refuses connections, while the socket lives.
fn closed_port() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url)
}

/// Serves on a new port: each connection goes through `open`, and is then joined to `server`.
fn relay<S, F>(server: &Server, open: impl Fn(TcpStream) -> F + Send + 'static) -> (Runtime, SocketAddr)
where
    S: AsyncRead + AsyncWrite + Unpin + Send,
    F: Future<Output = std::io::Result<S>> + Send + 'static,
{
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let (near, far) = (listener.local_addr().unwrap(), address_of(server));
    runtime.spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let opening = open(client);
            tokio::spawn(async move {
                let mut client = opening.await?;
                tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(far).await?).await
            });
        }
    });
    (runtime, near)
}

#[test]
fn a_proxy_in_dot_env_is_used_but_never_for_this_machine() {
    let (scene, proxy) = (Scene::new(), Server::start());
    scene.write(".env", format!("HTTP_PROXY={}\n", proxy.url));
    scene.samples(1);
    scene.run(&[]).exits(0).prints("1 matched");
    assert_eq!(proxy.take_requests().len(), 0);

    scene.samples(2);
    scene.run(&BEHIND_PROXY).exits(0).prints("2 matched");
    assert_eq!(proxy.take_searches().len(), 1);
}

#[test]
fn a_socks_proxy_is_used() {
    let scene = Scene::new();
    let (_runtime, proxy) = relay(&scene.server, async |mut client| {
        client.read_exact(&mut [0; 3]).await?;
        client.write_all(&[5, 0]).await?;
        let mut request = [0; 19];
        client.read_exact(&mut request).await?;
        assert_eq!(&request[5..], b"amap.invalid\0\x50");
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
        Ok(client)
    });
    scene.write(".env", format!("all_proxy=socks5h://{proxy}\n"));
    scene.samples(2);
    scene.run(&BEHIND_PROXY).exits(0).prints("2 matched");
}

#[test]
fn an_untrusted_certificate_needs_a_person_and_the_remedy_works() {
    let scene = Scene::new();
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![own.cert.der().clone()], key.into()).unwrap();
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let (_runtime, https) = relay(&scene.server, move |client| acceptor.accept(client));
    let flags = ["--amap-base-url", &format!("https://{https}")];
    scene.samples(1);
    scene.run(&flags).exits(2).logs("SSL_CERT_FILE").prints("1 pending");

    scene.write("company.pem", own.cert.pem());
    scene.write(".env", "SSL_CERT_FILE=company.pem\n");
    scene.run(&flags).exits(0).prints("1 matched");
}

#[test]
fn an_attempt_that_never_connected_costs_no_quota() {
    let (scene, (_socket, url)) = (Scene::new(), closed_port());
    scene.samples(1);
    scene.write(".env", format!("HTTP_PROXY={}\n", scene.server.url));
    scene.run(&BEHIND_PROXY).exits(0);
    scene.samples(20);
    scene.write(".env", format!("HTTP_PROXY={url}\n"));
    scene.run(&[&BEHIND_PROXY[..], &["--outage-after", "1s"]].concat()).exits(75).logs("Amap search: no answer");
    assert_eq!(scene.rows("SELECT calls FROM quota_usage"), ["1"]);
    assert_eq!(scene.rows("SELECT amap_calls FROM runs ORDER BY id"), ["1", "0"]);
}

#[test]
fn a_local_model_that_is_not_running_is_reported_once_without_waiting_for_an_outage() {
    let (scene, (_socket, url)) = (Scene::new(), closed_port());
    scene.samples(4);
    let ran = scene.run(&[&AGENT[..], &["--llm-base-url", &url, "--outage-after", "1h"]].concat());
    ran.exits(75).prints("4 pending");
    assert_eq!(format!("{}{}", ran.stdout, ran.stderr).matches("seems not to be running").count(), 1, "{ran:?}");
    assert_eq!(scene.rows("SELECT tokens FROM runs"), ["0"]);
}
