//! The dashboard, and the report that holds one of its pages in a file.
//!
//! Pages are written here, in Rust, from the same [views](crate::app::view) as the screen. The
//! browser gets an empty frame and a small script, which asks for the page at its address and is
//! sent that again whenever it differs. So the script knows nothing of runs, and a connection that
//! was lost has nothing to catch up on.
//!
//! Anything on this machine can connect, the loop's own code included. [`guard`] and [`access`] say
//! who is let in.

mod access;
mod address;
mod assets;
mod control;
mod guard;
mod library;
mod page;
mod routes;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use tokio::sync::Semaphore;

pub use self::page::report;

use self::access::Access;
use self::library::Library;
use crate::domain::{Context, Error, Result};
use crate::host::{self, Dirs};

/// Each open page has a thread.
const MAX_OPEN_PAGES: usize = 64;

/// A dashboard that has its port, and does not answer yet.
pub struct Dashboard {
    listener: TcpListener,
    origin: String,
    site: Arc<Site>,
}

/// What all requests share.
struct Site {
    access: Access,
    library: Library,
    can_control: bool,
    room_for_pages: Arc<Semaphore>,
}

impl Dashboard {
    /// Port 0 picks a free one.
    pub fn bind(dirs: &Dirs, port: u16, can_control: bool) -> Result<Self> {
        // Before there is a token in our memory.
        host::forbid_inspection();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
            Error::input(format!("cannot listen on port {port}: {cause}"))
                .help("give another with --port N, or --port 0 for a free one")
        })?;
        let address = listener.local_addr().or_failed("cannot learn the port")?;
        let site = Site {
            access: Access::new()?,
            library: Library::new(dirs),
            can_control,
            room_for_pages: Arc::new(Semaphore::new(MAX_OPEN_PAGES)),
        };
        Ok(Self {
            listener,
            origin: format!("http://{address}"),
            site: Arc::new(site),
        })
    }

    /// Whoever has this address gets in. A browser never sends the part after `#`.
    pub fn address(&self) -> String {
        format!("{}/#{}", self.origin, self.site.access.token())
    }

    /// An address that works once, for a command line, which any process can read.
    pub fn address_for_a_launcher(&self) -> Result<String> {
        let code = self.site.access.issue_code()?;
        Ok(format!("{}/#code-{code}", self.origin))
    }

    /// Answers until the process is ended, or the token may have been stolen.
    pub fn serve(self) -> Result<()> {
        let doing = "cannot serve the dashboard";
        self.listener.set_nonblocking(true).or_failed(doing)?;
        host::block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).or_failed(doing)?;
            let listener = host::without_delay(listener);
            let serving = axum::serve(listener, routes::router(Arc::clone(&self.site)));
            tokio::select! {
                served = serving.into_future() => served.or_failed(doing),
                theft = self.site.access.theft() => Err(theft),
            }
        })
    }
}
