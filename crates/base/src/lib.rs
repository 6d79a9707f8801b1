//! What every layer of hitcurve shares: errors with their places, file access, stated limits and number formats.

pub mod error;
pub mod files;
pub mod index;
pub mod limits;
pub mod lists;
pub mod number;
pub mod simd;
pub mod source;
