//! The HTTP server. Each request is answered on a thread of its own, which hears if the client goes away.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hitcurve_base::limits::QUESTION_BYTES;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;

use super::{Site, guard, routes};

pub(super) type HttpReply = Response<Full<Bytes>>;

/// Sets its flag when it is dropped. hyper drops a request's future as its connection closes, and this with it.
#[derive(Default)]
struct DropFlag(Arc<AtomicBool>);

impl Drop for DropFlag {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Starts answering requests on a background thread.
pub(super) fn spawn(listener: TcpListener, site: Arc<Site>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let accept = async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else { continue };
            // Without it an answer is only slower.
            drop(stream.set_nodelay(true));
            let site = site.clone();
            let service = service_fn(move |request| respond(site.clone(), request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    };
    std::thread::Builder::new().spawn(move || runtime.block_on(accept)).map(drop)
}

async fn respond(site: Arc<Site>, request: hyper::Request<Incoming>) -> Result<HttpReply, Infallible> {
    let (head, body) = request.into_parts();
    if let Some(refusal) = guard::refusal(&head, &site) {
        return Ok(routes::plain(StatusCode::FORBIDDEN, &refusal));
    }
    let Ok(body) = Limited::new(body, QUESTION_BYTES.most as usize).collect().await else {
        return Ok(routes::plain(StatusCode::BAD_REQUEST, QUESTION_BYTES.exceeded().message()));
    };
    let on_drop = DropFlag::default();
    let is_abandoned = on_drop.0.clone();
    let work =
        tokio::task::spawn_blocking(move || routes::respond(&site, &head, &body.to_bytes(), &is_abandoned));
    Ok(work
        .await
        .unwrap_or_else(|cause| routes::plain(StatusCode::INTERNAL_SERVER_ERROR, &cause.to_string())))
}
