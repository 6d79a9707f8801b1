//! Which of the CPU's instruction sets the kernels run on. The choice changes the time, and never a result.

use std::sync::OnceLock;

use fearless_simd::Level;

static CHOSEN: OnceLock<Level> = OnceLock::new();

/// Every instruction set that this CPU can run, by name, from the narrowest up.
pub fn instruction_sets() -> Vec<(&'static str, Level)> {
    let mut levels = vec![("baseline", Level::baseline())];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(Level::new().as_sse4_2().map(|level| ("sse4.2", Level::Sse4_2(level))));
        levels.extend(Level::new().as_avx2().map(|level| ("avx2", Level::Avx2(level))));
    }
    levels.push(("widest", Level::new()));
    levels
}

/// Has the whole process work on `level`, to measure what a narrower CPU would do. Only the first call counts, and
/// only before any work.
pub fn choose_instruction_set(level: Level) {
    let _ = CHOSEN.set(level);
}

/// The one that was chosen, or else the widest.
#[inline]
pub fn level() -> Level {
    *CHOSEN.get_or_init(Level::new)
}
