//! Keeps other users and other sites out. Any page in the user's browser can send a request to 127.0.0.1 (cross-site
//! request forgery), and one whose name is made to lead there could read the answer too (DNS rebinding).

use hyper::header::{AUTHORIZATION, HOST, ORIGIN};
use hyper::http::request::Parts;
use percent_encoding::percent_decode_str;

use super::Site;

/// Why the request gets no answer, if it does not.
pub(super) fn refusal(request: &Parts, site: &Site) -> Option<String> {
    if !is_local(request, site.port) {
        return Some(format!("This serves only http://127.0.0.1:{}/.", site.port));
    }
    let advice = "This needs its token: open the address that `hitcurve serve` printed as it started.";
    (!has_token(request, &site.token)).then(|| advice.into())
}

/// The value of `name` in the address's query.
pub(super) fn parameter(request: &Parts, name: &str) -> Option<String> {
    let mut pairs = request.uri.query()?.split('&').filter_map(|pair| pair.split_once('='));
    let (_, value) = pairs.find(|(key, _)| *key == name)?;
    Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
}

/// Whether the query or the `Authorization` header has the token. It is in no cookie, since a browser sends those to
/// every port, and so to other users' servers.
fn has_token(request: &Parts, token: &str) -> bool {
    let in_header = request.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = parameter(request, "token").or(in_header.map(|(_, given)| given.into())).unwrap_or_default();
    // Every byte is compared, so that the time tells nothing.
    given.len() == token.len()
        && given.bytes().zip(token.bytes()).fold(0, |found, (a, b)| found | (a ^ b)) == 0
}

/// Whether the request is addressed to this server, and is not made or embedded by another site's page.
fn is_local(request: &Parts, port: u16) -> bool {
    let is_ours = |host: &str| {
        let (name, its_port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && its_port.parse() == Ok(port)
    };
    let values = |name: &str| {
        let all = request.headers.get_all(name).into_iter();
        all.map(|value| value.to_str().unwrap_or_default()).collect::<Vec<&str>>()
    };
    let mut hosts = values(HOST.as_str());
    hosts.extend(request.uri.authority().map(|authority| authority.as_str()));
    let is_for_us = !hosts.is_empty() && hosts.into_iter().all(is_ours);
    let is_from_us =
        values(ORIGIN.as_str()).iter().all(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
    // An image or a frame on another site sends no `Origin`. A link from there is welcome.
    let is_embedded = values("sec-fetch-site").iter().any(|site| site.ends_with("-site"))
        && values("sec-fetch-dest") != ["document"];
    is_for_us && is_from_us && !is_embedded
}
