//! A temporary folder to run the binary in, and what a run leaves there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hitcurve");

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Sandbox(TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// Holds `x.toml`, a scenario for these rules.
    pub fn with_rules(rules: &str, scenario: &str) -> Self {
        Self::with(&[("x.rules", rules), ("x.toml", &format!("rules = 'x.rules'\n{scenario}"))])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no `{old}` in:\n{text}");
        self.write(name, text.replace(old, new));
    }

    /// Adds to the file's end the line that `check x.toml` offers as it refuses the scenario, and returns it.
    #[track_caller]
    pub fn follow_help(&self, name: &str) -> String {
        let offer = self.run("check x.toml").offer();
        self.write(name, format!("{}\n{offer}\n", self.read(name)));
        offer
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// Every file in a folder, by name.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries
            .map(|entry| {
                (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
            })
            .collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        // To a shell's splitting, the backslashes of a Windows path are escapes.
        let arguments = if cfg!(windows) { with_slashes(arguments) } else { arguments.into() };
        let mut command = Command::new(BINARY);
        command.args(shlex::split(&arguments).unwrap()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a line of shell, in which `hitcurve` is the binary under test.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Ran {
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        Command::new("sh")
            .args(["-c", line])
            .env("PATH", path)
            .current_dir(self.0.path())
            .output()
            .unwrap()
            .into()
    }

    /// Runs `x.toml`, and returns its `results.csv`.
    #[track_caller]
    pub fn results(&self, flags: &str) -> Table {
        self.run(&format!("run x.toml --format csv {flags}")).exits(0);
        self.table("results")
    }

    pub fn table(&self, name: &str) -> Table {
        Table::parse(&self.read(&format!("reports/x/{name}.csv")))
    }

    /// Each value of the last run's output, with its exact chance.
    pub fn distribution(&self) -> Vec<(f64, f64)> {
        let table = self.table("distributions");
        table.numbers("value").into_iter().zip(table.numbers("share_exact")).collect()
    }
}

/// The `results.csv` of a scenario that needs no other file.
#[track_caller]
pub fn results_of(scenario: &str, flags: &str) -> Table {
    Sandbox::with(&[("x.toml", scenario)]).results(flags)
}

/// `text` with `/` for each backslash that stands between two parts of a path.
fn with_slashes(text: &str) -> String {
    let mut parts = text.split('\\');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |joined, part| {
        let is_in_path = joined.ends_with(|letter: char| letter.is_alphanumeric() || ":.".contains(letter))
            && (part.starts_with(char::is_alphanumeric) || part.starts_with(".tmp"));
        joined + if is_in_path { "/" } else { "\\" } + part
    })
}

/// What the binary printed, with paths and the system's messages as Unix has them.
fn printed(bytes: Vec<u8>) -> String {
    let text = String::from_utf8(bytes).unwrap();
    if !cfg!(windows) {
        return text;
    }
    with_slashes(&text).replace("The system cannot find the file specified.", "No such file or directory")
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(printed);
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Exits 2, and returns the last thing in backticks on its first line of help.
    #[track_caller]
    pub fn offer(self) -> String {
        let ran = self.exits(2);
        let help = ran.stderr.lines().find(|line| line.contains("= help:"));
        help.and_then(|help| help.rsplit('`').nth(1))
            .unwrap_or_else(|| panic!("no offer in:\n{}", ran.stderr))
            .into()
    }

    /// Exits 2, and says each of these.
    #[track_caller]
    pub fn refuses(self, parts: &[&str]) -> Self {
        let mut ran = self.exits(2);
        for part in parts {
            ran = ran.warns(part);
        }
        ran
    }
}

impl Table {
    pub fn parse(text: &str) -> Self {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let header = reader.headers().unwrap().iter().map(str::to_owned).collect();
        Self {
            header,
            rows: reader.records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect(),
        }
    }

    #[track_caller]
    pub fn texts(&self, column: &str) -> Vec<&str> {
        let at = self
            .header
            .iter()
            .position(|name| name == column)
            .unwrap_or_else(|| panic!("no `{column}` in {:?}", self.header));
        self.rows.iter().map(|row| row[at].as_str()).collect()
    }

    /// An empty cell is NaN.
    #[track_caller]
    pub fn numbers(&self, column: &str) -> Vec<f64> {
        self.texts(column)
            .iter()
            .map(|cell| if cell.is_empty() { f64::NAN } else { cell.parse().unwrap() })
            .collect()
    }

    #[track_caller]
    pub fn first(&self, column: &str) -> f64 {
        self.numbers(column)[0]
    }
}

#[track_caller]
pub fn assert_within(found: &[f64], expected: &[f64], tolerance: f64) {
    let are_close =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(are_close, "found {found:?}, expected {expected:?}");
}

#[track_caller]
pub fn assert_exact(found: &[f64], expected: &[f64]) {
    assert_within(found, expected, 1e-9);
}
