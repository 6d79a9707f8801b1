//! Typed indices: each list has a newtype for its positions, so that one list's cannot be used in another.

pub use typed_index_collections::{TiSlice as Slice, TiVec as List};

/// Declares a newtype around `usize` for each name.
#[macro_export]
macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(usize);

        impl From<usize> for $name {
            #[inline(always)]
            fn from(position: usize) -> Self {
                Self(position)
            }
        }

        impl From<$name> for usize {
            #[inline(always)]
            fn from(index: $name) -> Self {
                index.0
            }
        }
    )*};
}
pub use crate::index_types;

/// A list of `length` copies of `value`.
pub fn filled<Index, T: Clone>(value: T, length: usize) -> List<Index, T> {
    vec![value; length].into()
}
