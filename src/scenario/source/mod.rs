//! A scenario's text and the files that it names: reading them, overriding them, and writing them back.

pub(crate) mod document;
pub(crate) mod inventory;
pub(crate) mod loader;
pub(crate) mod overrides;
pub(crate) mod rewrite;
pub(crate) mod rules_file;
