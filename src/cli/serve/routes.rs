//! What each address gives. `live/script/served.js` is the other side.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use hitcurve_base::error::{Error, Result};
use hyper::body::Bytes;
use hyper::header::{
    CACHE_CONTROL, CONTENT_TYPE, LOCATION, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use hyper::http::request::Parts;
use hyper::{Method, Response, StatusCode};
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::guard::parameter;
use super::http::HttpReply;
use super::{ESCAPED, Served, Site};
use crate::analysis::Results;
use crate::host::Disk;
use crate::live::{Answer, Question, Setup, page};
use crate::report::{Format, PAGE};
use crate::scenario::Scenario;

const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";

/// The body of `POST /turn`. With no question, it only cancels the lane's earlier requests.
#[derive(Deserialize)]
struct LaneRequest {
    lane: String,
    number: u64,
    question: Option<Question>,
}

/// The answer to `GET /pulse`: each scenario's version, and the share of a lane's work that is done.
#[derive(Serialize)]
struct Pulse {
    scenarios: Vec<Served>,
    done: f64,
}

/// Answers a request. The work stops once it `is_abandoned`.
pub(super) fn respond(site: &Site, request: &Parts, body: &[u8], is_abandoned: &AtomicBool) -> HttpReply {
    let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let parts: Vec<String> = request.uri.path().split('/').skip(1).map(decoded).collect();
    let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
    let is_wanted = || {
        if is_abandoned.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    // The server leaves out the body of an answer to HEAD.
    let method = if request.method == Method::HEAD { Method::GET } else { request.method.clone() };
    match (method, &parts[..]) {
        (Method::GET, ["" | PAGE]) => with_body(StatusCode::OK, HTML, page::served()),
        (Method::GET, ["pulse"]) => {
            let done = site.lanes.named(&parameter(request, "lane").unwrap_or_default()).done();
            json(&Pulse { scenarios: site.scenarios().clone(), done })
        }
        (Method::POST, ["turn"]) => match serde_json::from_slice(body) {
            Ok(turn) => {
                json(&answer(site, &turn, &is_wanted).unwrap_or_else(|error| Answer::failure(&error)))
            }
            Err(cause) => plain(StatusCode::BAD_REQUEST, &format!("the request is garbled: {cause}")),
        },
        (Method::GET, [name] | [name, ""]) if site.path_of(name).is_some() => {
            let live = format!("{}#scenario={}", site.home(), utf8_percent_encode(name, ESCAPED));
            let redirect = Response::builder().status(StatusCode::SEE_OTHER).header(LOCATION, live);
            redirect.body(Default::default()).expect("the address is ASCII")
        }
        (Method::GET, [name, file]) => match report_file(site, name, file, &is_wanted) {
            Ok(found) => found.unwrap_or_else(not_found),
            Err(error) => plain(StatusCode::UNPROCESSABLE_ENTITY, &error.to_string()),
        },
        _ => not_found(),
    }
}

/// Says whether anyone still waits for the answer.
type IsWanted<'a> = &'a (dyn Fn() -> ControlFlow<()> + Sync);

fn answer(
    site: &Site,
    LaneRequest { lane, number, question }: &LaneRequest,
    is_wanted: IsWanted<'_>,
) -> Result<Answer> {
    let lane = site.lanes.named(lane);
    lane.begin(*number);
    let Some(question) = question else { return Ok(Answer::Cancelled) };
    let name = &question.scenario;
    let path = site.path_of(name).ok_or_else(|| Error::new(format!("no scenario `{name}` is served")))?;
    site.options.install(|| {
        let setup = Setup { files: &Disk, path: &path, overrides: &site.overrides, options: site.options };
        question.answer(setup, &|done| {
            is_wanted()?;
            lane.watch(*number, done)
        })
    })
}

/// One of the files that `run` would write, made in memory.
fn report_file(site: &Site, name: &str, file: &str, is_wanted: IsWanted<'_>) -> Result<Option<HttpReply>> {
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
        Results::measure(&scenario, &site.options, |_| is_wanted())?.render(&[format])
    })?;
    Ok(files
        .into_iter()
        .find(|made| made.name == file)
        .map(|made| with_body(StatusCode::OK, media, made.bytes)))
}

fn not_found() -> HttpReply {
    plain(StatusCode::NOT_FOUND, "No report has that.")
}

pub(super) fn plain(status: StatusCode, text: &str) -> HttpReply {
    with_body(status, "text/plain; charset=utf-8", format!("{text}\n"))
}

fn json(value: &impl Serialize) -> HttpReply {
    with_body(StatusCode::OK, JSON, serde_json::to_vec(value).expect("every key is text"))
}

fn with_body(status: StatusCode, media: &'static str, body: impl Into<Bytes>) -> HttpReply {
    Response::builder()
        .status(status)
        .header(CONTENT_TYPE, media)
        .header(CACHE_CONTROL, "no-store")
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(X_FRAME_OPTIONS, "DENY")
        .header(REFERRER_POLICY, "same-origin")
        .body(body.into().into())
        .expect("the headers are constants")
}
