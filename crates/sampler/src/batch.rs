//! The shape of a batch, which lanes and masks share.

/// Trials in a batch. A dozen narrow registers of this size fit in the first-level cache.
pub(super) const BATCH: usize = ROWS * COLUMNS;
/// A [`Mask`](super::mask::Mask) sees a batch as a grid, with a `u16` for each column and a bit for each row.
pub(super) const ROWS: usize = 16;
pub(super) const COLUMNS: usize = 64;
