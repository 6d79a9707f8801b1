//! `serve`: live pages in front of this binary's engine. `guard` says who may ask, and `routes` answers.

mod guard;
mod lanes;
mod routes;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use oxhttp::Server;
use serde::Serialize;

use super::arguments::Serve;
use super::follow::{Look, follow};
use super::run::scenario_files;
use super::terminal::{self, print_lines};
use crate::analysis::RunOptions;
use crate::error::{Error, Result};
use crate::scenario::Overrides;
use lanes::Lanes;

/// Each is a thread. A page keeps up to six open.
const MOST_CONNECTIONS: usize = 256;

/// What every request shares.
struct Site {
    port: u16,
    overrides: Overrides,
    options: RunOptions,
    scenarios: Mutex<Vec<Served>>,
    lanes: Lanes,
}

#[derive(Clone, Serialize)]
struct Served {
    name: String,
    /// When a save last changed it, so that it differs also after a restart.
    version: SystemTime,
    #[serde(skip)]
    path: PathBuf,
}

pub(super) fn serve(arguments: &Serve) -> Result<bool> {
    let (overrides, options) = (arguments.sampling.overrides(), arguments.sampling.options());
    options.install(|| Ok(()))?;
    let scenarios = scenario_files(&arguments.paths)?;
    for path in &scenarios {
        path.metadata().map_err(|cause| Error::io("read", path, &cause))?;
    }
    let refused = |cause: io::Error| {
        Error::new(format!("cannot serve on port {}: {cause}", arguments.port))
            .help("`--port 0` takes any free one")
    };
    // The server does not say which port it was given, so a free one is found first.
    let probe = TcpListener::bind((Ipv4Addr::LOCALHOST, arguments.port)).and_then(|probe| probe.local_addr());
    let address = probe.map_err(refused)?;
    let site = Arc::new(Site {
        port: address.port(),
        overrides,
        options,
        scenarios: Mutex::new(scenarios.iter().map(|path| Served::now(path)).collect()),
        lanes: Lanes::default(),
    });
    let shared = site.clone();
    let server = Server::new(move |request| routes::respond(&shared, request));
    server.bind(address).with_max_concurrent_connections(MOST_CONNECTIONS).spawn().map_err(refused)?;
    print_lines([format!("Serving at http://{address}/")])?;
    if !arguments.sampling.quiet {
        terminal::note("The page follows each save; Ctrl-C ends.");
    }
    let Err(error) = follow(&arguments.paths, &site.overrides, |look| site.note(&look));
    Err(error)
}

impl Served {
    fn now(path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Self { name, version: SystemTime::now(), path: path.into() }
    }
}

impl Site {
    fn scenarios(&self) -> MutexGuard<'_, Vec<Served>> {
        self.scenarios.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, look: &Look<'_>) {
        let mut known = self.scenarios();
        let served = |path: &PathBuf| {
            let unchanged = known.iter().find(|known| known.path == *path && !look.changed.contains(&path));
            unchanged.cloned().unwrap_or_else(|| Served::now(path))
        };
        *known = look.scenarios.iter().map(served).collect();
    }

    /// A request names a scenario, and never a path.
    fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.scenarios().iter().find(|served| served.name == name).map(|served| served.path.clone())
    }
}
