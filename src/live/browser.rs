//! The engine of a shared page, which has all of its files in memory. `web/engine` gives it to the page's worker.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::MemoryFiles;
use serde::{Deserialize, Serialize};

use super::mentions::named_files;
use super::{Answer, Question, Setup};
use crate::analysis::RunOptions;
use crate::pack::{Pack, pack_in_place};
use crate::scenario::{Overrides, Scenario};

/// Answers a shared page. This serves `web/engine`, and is not part of the API.
#[derive(Default)]
pub struct Engine {
    files: MemoryFiles,
}

/// What the page's script sends to the engine, as JSON.
#[derive(Deserialize)]
struct Message {
    /// All of the page's files, sent only when any has changed.
    files: Option<BTreeMap<String, SentFile>>,
    task: Task,
}

/// A file's contents: UTF-8 text as it is, and anything else in base 64.
#[derive(Deserialize)]
#[serde(untagged)]
enum SentFile {
    Text(String),
    Bytes { base64: String },
}

/// What a message asks the engine to do.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Task {
    Answer(Question),
    /// Trim the files of these scenarios, as `hitcurve share` does.
    Pack(Vec<PathBuf>),
    /// List the files that this scenario or these rules name.
    Mentions {
        path: PathBuf,
        text: String,
    },
}

/// The reply to [`Task::Pack`].
#[derive(Serialize)]
#[serde(tag = "type", rename = "packed", rename_all = "camelCase")]
struct Packed {
    files: BTreeMap<String, String>,
    /// What is held of each file, and what is left out.
    sentences: Vec<String>,
    /// The scenarios that do not load, and so cannot say what they use.
    broken: Vec<PathBuf>,
}

impl Engine {
    /// Tells a binary whether an engine was built from the same source as itself.
    pub const SOURCE: u64 = include!(concat!(env!("OUT_DIR"), "/source.rs"));

    /// Takes JSON and gives JSON. `should_stop` is told what share of the work is done.
    pub fn reply(&mut self, message: &[u8], should_stop: fn(f64) -> bool) -> Vec<u8> {
        self.try_reply(message, should_stop).unwrap_or_else(|error| json(&Answer::failure(&error)))
    }

    fn try_reply(&mut self, message: &[u8], should_stop: fn(f64) -> bool) -> Result<Vec<u8>> {
        let Message { files, task } = serde_json::from_slice(message).map_err(garbled)?;
        if let Some(files) = files {
            self.files = in_memory(files)?;
        }
        match task {
            Task::Answer(question) => {
                let setup = Setup {
                    files: &self.files,
                    path: Path::new(&question.scenario),
                    overrides: &Overrides::default(),
                    options: RunOptions::default(),
                };
                let watcher =
                    |done| if should_stop(done) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
                Ok(json(&question.answer(setup, &watcher)?))
            }
            Task::Mentions { path, text } => Ok(json(&named_files(&path, &text))),
            Task::Pack(scenarios) => {
                let loads =
                    |path: &PathBuf| Scenario::load_from(&self.files, path, &Overrides::default()).is_ok();
                let (sound, broken): (Vec<PathBuf>, Vec<PathBuf>) = scenarios.into_iter().partition(loads);
                let Pack { files, held, left_out, .. } = pack_in_place(&self.files, &sound)?;
                Ok(json(&Packed { files, sentences: [held, left_out].concat(), broken }))
            }
        }
    }
}

fn in_memory(files: BTreeMap<String, SentFile>) -> Result<MemoryFiles> {
    let mut memory = MemoryFiles::default();
    for (path, contents) in files {
        memory = match contents {
            SentFile::Text(text) => memory.with(path, text),
            SentFile::Bytes { base64 } => memory.with(path, BASE64_STANDARD.decode(base64).map_err(garbled)?),
        };
    }
    Ok(memory)
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the page's message is garbled: {cause}"))
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("every key is text")
}
