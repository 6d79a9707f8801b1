//! What a shared page's worker calls. JSON goes in and comes out through one buffer; `worker.js` is the other side.
#![cfg(target_family = "wasm")]

use std::cell::RefCell;

use hitcurve::BrowserEngine;

thread_local! {
    static ENGINE: RefCell<BrowserEngine> = RefCell::default();
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// `done` is the share of the work that is done.
    safe fn should_stop(done: f64) -> bool;
}

/// Where to write a message of this length.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    BUFFER.set(vec![0; length]);
    BUFFER.with_borrow_mut(Vec::as_mut_ptr)
}

/// Answers that message, and returns the answer's length.
#[unsafe(no_mangle)]
extern "C" fn reply() -> usize {
    BUFFER.set(ENGINE.with_borrow_mut(|engine| engine.reply(&BUFFER.take(), |done| should_stop(done))));
    BUFFER.with_borrow(Vec::len)
}

/// Where the answer is.
#[unsafe(no_mangle)]
extern "C" fn replied() -> *const u8 {
    BUFFER.with_borrow(Vec::as_ptr)
}

/// The fingerprint of the source that this was built from.
#[unsafe(no_mangle)]
extern "C" fn source() -> u64 {
    BrowserEngine::SOURCE
}
