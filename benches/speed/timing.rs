//! Sizes a piece of work, and times two side by side.

use std::time::{Duration, Instant};

const ROUNDS: usize = 7;
/// No round starts after this, so a slow row takes fewer.
const PATIENCE: Duration = Duration::from_secs(6);

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The size, from `least` up, at which work takes about `target` seconds. `time` gives its seconds at a size.
pub fn calibrate(least: u64, target: f64, mut time: impl FnMut(u64) -> f64) -> u64 {
    let mut size = least;
    loop {
        let growth = target / time(size);
        // A shorter run is too much start-up and noise to scale from.
        if growth <= 3.0 {
            return least.max((size as f64 * growth) as u64);
        }
        size = (size as f64 * (growth / 2.0).clamp(2.0, 100.0)) as u64;
    }
}

/// The best time of each. They take turns, so that a slow spell of the machine hits both.
pub fn side_by_side(mut first: impl FnMut() -> f64, mut second: impl FnMut() -> f64) -> (f64, f64) {
    let start = Instant::now();
    (0..ROUNDS)
        .take_while(|_| start.elapsed() < PATIENCE)
        .fold((f64::INFINITY, f64::INFINITY), |best, _| (best.0.min(first()), best.1.min(second())))
}
