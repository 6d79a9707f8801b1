//! `share` in a binary that has no engine. `tests/page/shared.test.mjs` has the rest.
#![cfg(not(has_engine))]

use crate::sandbox::Sandbox;

#[test]
fn without_the_engine_it_says_how_to_get_it() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'")]);
    sandbox.run("share x.toml").refuses(&["without the browser engine", "node web/build.mjs"]);
    assert!(!sandbox.path("x.html").exists());
}
