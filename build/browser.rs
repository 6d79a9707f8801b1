//! Embeds the engine and the editor of shared pages, if `node web/build.mjs` has made them from this very source.
//! An engine from other source could give other results than the binary that shares it.

use std::error::Error;
use std::path::Path;
use std::{fs, io};

/// What the engine is made of in this package.
const OWN_SOURCES: [&str; 2] = ["src", "scenarios/rules"];
/// The rest of it. A packaged crate has no such folder, and needs none: it pins those crates' exact versions.
const INTERNAL_CRATES: &str = "crates";
const NATIVE_ONLY: [&str; 2] = ["src/cli", "src/host"];
const BUILT: &str = "web/built";

pub fn write(out: &Path) -> Result<(), Box<dyn Error>> {
    let own =
        OWN_SOURCES.into_iter().try_fold(FNV_START, |hash, folder| watched_fingerprint(folder, hash))?;
    let has_crates = Path::new(INTERNAL_CRATES).is_dir();
    let crates = has_crates.then(|| watched_fingerprint(INTERNAL_CRATES, FNV_START)).transpose()?;
    // One number, which the engine exports: this package's half above, and the other crates' below.
    let source = u64::from(own) << 32 | u64::from(crates.unwrap_or(0));
    let is_current = |stamp: u64| if has_crates { stamp == source } else { stamp >> 32 == source >> 32 };
    fs::write(out.join("source.rs"), source.to_string())?;
    println!("cargo::rustc-check-cfg=cfg(has_engine)");
    if std::env::var("CARGO_CFG_TARGET_FAMILY")? == "wasm" {
        return Ok(());
    }
    println!("cargo::rerun-if-changed={BUILT}");
    match fs::read_to_string(Path::new(BUILT).join("source.txt")) {
        Ok(stamp) if stamp.parse().is_ok_and(is_current) => println!("cargo::rustc-cfg=has_engine"),
        _ if is_being_published()? => {
            return Err(
                "the package has no current browser engine; publish with `.ci/release publish`".into()
            );
        }
        Ok(_) => {
            println!("cargo::warning={BUILT} is out of date and left out; `node web/build.mjs` renews it")
        }
        Err(_) => {}
    }
    Ok(())
}

/// Cargo tries a package by building it in `package/NAME-VERSION` under its target folder.
fn is_being_published() -> io::Result<bool> {
    let is_in_place = std::env::current_dir()?.parent().is_some_and(|parent| parent.ends_with("package"));
    Ok(is_in_place && Path::new("Cargo.toml.orig").exists())
}

// FNV-1a, since the standard hasher may differ between the compilers that build the engine and the binary.
const FNV_START: u32 = 0x811c_9dc5;
const FNV_PRIME: u32 = 0x100_0193;

/// [`fingerprint`], and has cargo run this script again when the folder changes.
fn watched_fingerprint(folder: &str, hash: u32) -> io::Result<u32> {
    println!("cargo::rerun-if-changed={folder}");
    fingerprint(Path::new(folder), hash)
}

/// Goes on from `hash` over the Rust and the rules at `path`.
fn fingerprint(path: &Path, hash: u32) -> io::Result<u32> {
    if path.is_dir() && !NATIVE_ONLY.iter().any(|native| path == Path::new(native)) {
        let mut inside = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        inside.sort();
        return inside.iter().try_fold(hash, |hash, path| fingerprint(path, hash));
    }
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if is_hidden || path.extension().is_none_or(|extension| extension != "rs" && extension != "rules") {
        return Ok(hash);
    }
    Ok(fs::read(path)?.into_iter().fold(hash, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME)))
}
