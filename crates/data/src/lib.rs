//! Users' data: the [`value`]s that rules compute with, the [`sheet`]s that people save, and the [`table`]s made
//! of them.

pub mod sheet;
pub mod table;
pub mod value;
