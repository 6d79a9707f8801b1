//! What each address gives. `script/served.js` is the other side.

use std::io::Read;
use std::path::Path;

use oxhttp::model::header::{CACHE_CONTROL, CONTENT_TYPE, LOCATION, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::{Served, Site, guard};
use crate::error::{Error, Result};
use crate::host::Disk;
use crate::limits::QUESTION_BYTES;
use crate::live::{Answer, Question, Setup, page};
use crate::report::{Format, PAGE};
use crate::scenario::Scenario;

const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";

/// With no question, it only cancels the lane's earlier turns.
#[derive(Deserialize)]
struct Turn {
    lane: String,
    number: u64,
    question: Option<Question>,
}

#[derive(Serialize)]
struct Pulse {
    scenarios: Vec<Served>,
    done: f64,
}

pub(super) fn respond(site: &Site, request: &mut Request<Body>) -> Response<Body> {
    if !guard::admits(request, site.port) {
        return plain(StatusCode::FORBIDDEN, &format!("This serves only http://127.0.0.1:{}/.", site.port));
    }
    let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let parts: Vec<String> = request.uri().path().split('/').skip(1).map(decoded).collect();
    let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
    match (request.method().clone(), &parts[..]) {
        (Method::GET, ["" | PAGE]) => with_body(StatusCode::OK, HTML, page::served()),
        (Method::GET, ["pulse"]) => {
            let done = site.lanes.named(request.uri().query().unwrap_or_default()).done();
            json(&Pulse { scenarios: site.scenarios().clone(), done })
        }
        (Method::POST, ["turn"]) => match read_turn(request.body_mut()) {
            Ok(turn) => json(&answer(site, &turn).unwrap_or_else(|error| Answer::failure(&error))),
            Err(error) => plain(StatusCode::BAD_REQUEST, error.message()),
        },
        (Method::GET, [name] | [name, ""]) if site.path_of(name).is_some() => {
            let live = format!("/#scenario={}", utf8_percent_encode(name, NON_ALPHANUMERIC));
            let redirect = Response::builder().status(StatusCode::SEE_OTHER).header(LOCATION, live);
            redirect.body(Body::empty()).expect("the address is ASCII")
        }
        (Method::GET, [name, file]) => match report_file(site, name, file) {
            Ok(found) => found.unwrap_or_else(not_found),
            Err(error) => plain(StatusCode::UNPROCESSABLE_ENTITY, &error.to_string()),
        },
        _ => not_found(),
    }
}

fn read_turn(body: &mut Body) -> Result<Turn> {
    let garbled = |cause: &dyn std::error::Error| Error::new(format!("the request is garbled: {cause}"));
    let mut bytes = Vec::new();
    body.take(QUESTION_BYTES.most + 1).read_to_end(&mut bytes).map_err(|cause| garbled(&cause))?;
    QUESTION_BYTES.check(bytes.len())?;
    serde_json::from_slice(&bytes).map_err(|cause| garbled(&cause))
}

fn answer(site: &Site, Turn { lane, number, question }: &Turn) -> Result<Answer> {
    let lane = site.lanes.named(lane);
    lane.begin(*number);
    let Some(question) = question else { return Ok(Answer::Cancelled) };
    let name = &question.scenario;
    let path = site.path_of(name).ok_or_else(|| Error::new(format!("no scenario `{name}` is served")))?;
    site.options.install(|| {
        let setup = Setup { files: &Disk, path: &path, overrides: &site.overrides, options: site.options };
        question.answer(setup, &|done| lane.watch(*number, done))
    })
}

/// One of the files that `run` would write, made in memory.
fn report_file(site: &Site, name: &str, file: &str) -> Result<Option<Response<Body>>> {
    let (format, media) = match Path::new(file).extension().and_then(|extension| extension.to_str()) {
        Some("csv") => (Format::Csv, "text/csv; charset=utf-8"),
        Some("svg") => (Format::Svg, "image/svg+xml"),
        Some("png") => (Format::Png, "image/png"),
        Some("html") => (Format::Html, HTML),
        Some("json") => (Format::Json, JSON),
        _ => return Ok(None),
    };
    let Some(path) = site.path_of(name) else { return Ok(None) };
    let files = site.options.install(|| {
        let scenario = Scenario::load_with(&path, &site.overrides)?;
        scenario.run(&site.options)?.render(&[format])
    })?;
    Ok(files
        .into_iter()
        .find(|made| made.name == file)
        .map(|made| with_body(StatusCode::OK, media, made.bytes)))
}

fn not_found() -> Response<Body> {
    plain(StatusCode::NOT_FOUND, "No report has that.")
}

fn plain(status: StatusCode, text: &str) -> Response<Body> {
    with_body(status, "text/plain; charset=utf-8", format!("{text}\n"))
}

fn json(value: &impl Serialize) -> Response<Body> {
    with_body(StatusCode::OK, JSON, serde_json::to_vec(value).expect("every key is text"))
}

fn with_body(status: StatusCode, media: &'static str, body: impl Into<Body>) -> Response<Body> {
    Response::builder()
        .status(status)
        .header(CONTENT_TYPE, media)
        .header(CACHE_CONTROL, "no-store")
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(X_FRAME_OPTIONS, "DENY")
        .body(body.into())
        .expect("the headers are constants")
}
