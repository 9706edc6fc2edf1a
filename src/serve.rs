//! The web page: `app` for people who do not use a terminal.

mod api;
mod files;
mod guard;
mod holds;
mod reply;
mod runs;
mod tiles;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Context;
use axum::middleware::from_fn_with_state;
use tokio::net::TcpListener;

use self::guard::Guard;
use self::runs::Runs;
use self::tiles::Tiles;
use crate::app::{App, Exit, Interrupts};

/// A bound port that does not answer yet.
pub struct Server {
    app: App,
    listener: TcpListener,
    guard: Arc<Guard>,
    tiles: Tiles,
}

impl Server {
    /// Checks the settings, and takes the port.
    pub async fn bind(app: App) -> anyhow::Result<Self> {
        let settings = app.settings();
        let tiles = Tiles::new(&settings.map_tiles, settings.map_credit.clone())?;
        let wanted = &settings.listen;
        let listener = TcpListener::bind(wanted).await;
        let listener = listener.with_context(|| msg!("serve-cannot-listen", address = wanted))?;
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            tracing::warn!("{}", msg!("serve-exposed", address = address.to_string()));
        }
        let guard = Arc::new(Guard::new(address, tiles.origins())?);
        Ok(Self { app, listener, guard, tiles })
    }

    /// The address to open, with its token.
    pub fn url(&self) -> String {
        self.url_with(&self.guard.token)
    }

    /// Shows the page in the desktop's browser. Other users of the machine can read a command line, so its token works once.
    pub fn open_browser(&self) -> anyhow::Result<()> {
        Ok(open::that_detached(self.url_with(&self.guard.single_use_token()?))?)
    }

    fn url_with(&self, token: &str) -> String {
        let mut address = self.guard.address;
        if address.ip().is_unspecified() {
            address = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), address.port());
        }
        format!("http://{address}/?token={token}")
    }

    /// Answers until it is interrupted, then lets the runs that it started save their work.
    pub async fn run(self, interrupts: &Interrupts) -> anyhow::Result<Exit> {
        let runs = Runs::default();
        let routes = api::routes(self.app, runs.clone(), self.tiles).fallback(files::file);
        let routes = routes.layer(from_fn_with_state(self.guard, guard::check));
        let exit = tokio::select! {
            exit = interrupts.raised() => exit,
            ended = axum::serve(self.listener, routes.into_make_service_with_connect_info::<SocketAddr>()) => ended.map(|()| Exit::Done)?,
        };
        runs.stop_all(exit).await;
        Ok(exit)
    }
}
