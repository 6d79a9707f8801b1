//! Data that a page holds compressed until it is wanted. `pack.js` reads it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

const LEVEL: u8 = 6;

/// `value` as JSON, deflated, in base 64. flate2 would choose its backend by the build's features, and vary the bytes.
pub(super) fn pack(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).unwrap_or_default();
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, LEVEL))
}
