//! The hash behind seeds and symbols.

/// Folds `word` into `state` with SplitMix64's finaliser. Seeds depend on it, so unlike the
/// standard library's hashers it is the same on every platform and compiler.
pub fn mix(state: u64, word: u64) -> u64 {
    let scramble = |mut x: u64| {
        x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    };
    scramble(scramble(state.wrapping_add(0x9e37_79b9_7f4a_7c15)) ^ word)
}

/// A hash of the text's bytes that is the same on every platform.
pub fn hash_text(text: &str) -> u64 {
    text.bytes().fold(0, |state, byte| mix(state, byte.into()))
}
