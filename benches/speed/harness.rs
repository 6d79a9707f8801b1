//! Runs the release binary, and times things side by side.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

const ROUNDS: usize = 15;

/// A scenario in a folder of its own.
pub struct Job {
    folder: TempDir,
}

impl Job {
    pub fn new(scenario: &str) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        std::fs::write(folder.path().join("job.toml"), scenario).expect("the folder is writable");
        Self { folder }
    }

    fn command(&self, trials: u64, threads: usize) -> Command {
        let mut command = hitcurve(&self.folder.path().join("job.toml"), self.folder.path(), "csv");
        command.args(["--trials", &trials.to_string(), "--threads", &threads.to_string()]);
        command
    }

    pub fn run(&self, trials: u64, threads: usize) {
        assert!(self.command(trials, threads).status().expect("the binary starts").success());
    }

    /// The run's peak resident memory in bytes, where Linux's `/proc` tells it.
    pub fn peak_memory(&self, trials: u64) -> Option<f64> {
        let (mut child, mut peak) = (self.command(trials, 2).spawn().expect("the binary starts"), None);
        while child.try_wait().expect("the child is ours").is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kilobytes = status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
            peak = kilobytes.map(|kilobytes| kilobytes * 1024.0).or(peak);
            std::thread::sleep(Duration::from_millis(1));
        }
        peak
    }

    /// A column of the last run's first row.
    pub fn result(&self, column: &str) -> f64 {
        let mut table =
            csv::Reader::from_path(self.folder.path().join("job/results.csv")).expect("the job has run");
        let at = table
            .headers()
            .expect("a header")
            .iter()
            .position(|name| name == column)
            .expect("the column exists");
        table.records().flatten().next().expect("a row")[at].parse().expect("a number")
    }
}

pub fn hitcurve(scenarios: &Path, out: &Path, formats: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hitcurve"));
    command
        .arg("run")
        .arg(scenarios)
        .arg("--out")
        .arg(out)
        .args(["--method", "sample", "--quiet", "--format", formats]);
    command
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The best time of each. They take turns, so that a slow spell of the machine hits both.
pub fn side_by_side(mut first: impl FnMut() -> f64, mut second: impl FnMut() -> f64) -> (f64, f64) {
    (0..ROUNDS).fold((f64::INFINITY, f64::INFINITY), |best, _| (best.0.min(first()), best.1.min(second())))
}
