//! `serve`: live pages in front of this binary's engine. `guard` says who may ask, and `routes` answers.

mod guard;
mod http;
mod lanes;
mod routes;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use hitcurve_base::error::{Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::arguments::Serve;
use super::follow::{FileSnapshot, follow};
use super::run::scenario_files;
use super::terminal::{self, print_lines};
use crate::analysis::RunOptions;
use crate::scenario::Overrides;
use lanes::RequestLanes;

/// What a part of an address must escape.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// What every request shares.
struct Site {
    port: u16,
    token: String,
    overrides: Overrides,
    options: RunOptions,
    scenarios: Mutex<Vec<Served>>,
    lanes: RequestLanes,
}

/// A scenario that is being served.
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
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, arguments.port)).map_err(refused)?;
    let address = listener.local_addr().map_err(refused)?;
    let site = Arc::new(Site {
        port: address.port(),
        token: arguments.token.clone().map_or_else(new_token, Ok)?,
        overrides,
        options,
        scenarios: Mutex::new(scenarios.iter().map(|path| Served::now(path)).collect()),
        lanes: RequestLanes::default(),
    });
    http::spawn(listener, site.clone()).map_err(refused)?;
    print_lines([format!("Serving at http://{address}{}", site.home())])?;
    if !arguments.sampling.quiet {
        terminal::note("The page follows each save; Ctrl-C ends.");
    }
    let Err(error) = follow(&arguments.paths, &site.overrides, |snapshot| site.note(&snapshot));
    Err(error)
}

fn new_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| Error::new(format!("cannot make a token: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Served {
    fn now(path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Self { name, version: SystemTime::now(), path: path.into() }
    }
}

impl Site {
    /// The live page's address, from its path on.
    fn home(&self) -> String {
        format!("/?token={}", utf8_percent_encode(&self.token, ESCAPED))
    }
    fn scenarios(&self) -> MutexGuard<'_, Vec<Served>> {
        self.scenarios.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, snapshot: &FileSnapshot<'_>) {
        let mut known = self.scenarios();
        let served = |path: &PathBuf| {
            let unchanged =
                known.iter().find(|known| known.path == *path && !snapshot.changed.contains(&path));
            unchanged.cloned().unwrap_or_else(|| Served::now(path))
        };
        *known = snapshot.scenarios.iter().map(served).collect();
    }

    /// A request names a scenario, and never a path.
    fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.scenarios().iter().find(|served| served.name == name).map(|served| served.path.clone())
    }
}
