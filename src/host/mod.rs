//! What the library needs of a computer: its disk and its threads. The other modules, but for `cli`, use neither.

mod disk;
pub(crate) mod folder;
pub(crate) mod threads;
mod write;

pub use disk::Disk;
pub(crate) use write::Destination;
