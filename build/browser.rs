//! Embeds the engine and the editor of shared pages, if `node web/build.mjs` has made them from this very source.
//! An engine from other source could give other results than the binary that shares it.

use std::error::Error;
use std::path::Path;
use std::{fs, io};

/// What the engine is made of.
const SOURCES: [&str; 2] = ["src", "scenarios/rules"];
const NATIVE_ONLY: [&str; 2] = ["src/cli", "src/host"];
const BUILT: &str = "web/built";

pub fn write(out: &Path) -> Result<(), Box<dyn Error>> {
    let mut source = FNV_START;
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        source = fingerprint(Path::new(folder), source)?;
    }
    fs::write(out.join("source.rs"), source.to_string())?;
    println!("cargo::rustc-check-cfg=cfg(has_engine)");
    if std::env::var("CARGO_CFG_TARGET_FAMILY")? == "wasm" {
        return Ok(());
    }
    println!("cargo::rerun-if-changed={BUILT}");
    match fs::read_to_string(Path::new(BUILT).join("source.txt")) {
        Ok(built_from) if built_from == source.to_string() => println!("cargo::rustc-cfg=has_engine"),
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
const FNV_START: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// Goes on from `hash` over the Rust and the rules at `path`.
fn fingerprint(path: &Path, hash: u64) -> io::Result<u64> {
    if path.is_dir() && !NATIVE_ONLY.iter().any(|native| path == Path::new(native)) {
        let mut inside = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        inside.sort();
        return inside.iter().try_fold(hash, |hash, path| fingerprint(path, hash));
    }
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if is_hidden || path.extension().is_none_or(|extension| extension != "rs" && extension != "rules") {
        return Ok(hash);
    }
    Ok(fs::read(path)?.into_iter().fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME)))
}
