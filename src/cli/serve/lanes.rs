//! A page numbers its requests in a few named lanes, and a later request in a lane cancels the work of an earlier one.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// Every lane that a page has used, by name.
#[derive(Default)]
pub(super) struct RequestLanes(Mutex<FxHashMap<String, Arc<RequestLane>>>);

/// A series of requests, of which only the latest is wanted.
#[derive(Default)]
pub(super) struct RequestLane {
    /// The highest number seen. Requests may arrive in any order, so the page numbers them.
    latest: AtomicU64,
    /// The share of the work that is done, as the bits of an `f64`.
    done: AtomicU64,
}

impl RequestLanes {
    pub fn named(&self, name: &str) -> Arc<RequestLane> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(name.into()).or_default().clone()
    }
}

impl RequestLane {
    /// Starts the request with this `number`, which cancels any with a lower one.
    pub fn begin(&self, number: u64) {
        self.latest.fetch_max(number, Ordering::Relaxed);
        self.done.store(0, Ordering::Relaxed);
    }

    /// Notes how far the request with this `number` has come, and says whether it should go on.
    pub fn watch(&self, number: u64, done: f64) -> ControlFlow<()> {
        if self.latest.load(Ordering::Relaxed) > number {
            return ControlFlow::Break(());
        }
        self.done.store(done.to_bits(), Ordering::Relaxed);
        ControlFlow::Continue(())
    }

    pub fn done(&self) -> f64 {
        f64::from_bits(self.done.load(Ordering::Relaxed))
    }
}
