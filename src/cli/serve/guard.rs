//! Keeps other sites out. Any page in the user's browser can send a request to 127.0.0.1, and one whose name is
//! made to lead there could read the answer too.

use oxhttp::model::header::{HOST, ORIGIN};
use oxhttp::model::{Body, Request};

pub(super) fn admits(request: &Request<Body>, port: u16) -> bool {
    let is_ours = |host: &str| {
        let (name, its_port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && its_port.parse() == Ok(port)
    };
    let values = |name: &str| {
        let all = request.headers().get_all(name).into_iter();
        all.map(|value| value.to_str().unwrap_or_default()).collect::<Vec<&str>>()
    };
    let is_for_us = request.uri().authority().is_some_and(|authority| is_ours(authority.as_str()))
        && values(HOST.as_str()).into_iter().all(is_ours);
    let is_from_us =
        values(ORIGIN.as_str()).iter().all(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
    // An image or a frame on another site sends no `Origin`. A link from there is welcome.
    let is_embedded = values("sec-fetch-site").iter().any(|site| site.ends_with("-site"))
        && values("sec-fetch-dest") != ["document"];
    is_for_us && is_from_us && !is_embedded
}
