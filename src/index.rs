//! Positions in lists, a type for each list, so that one cannot be used in another.

pub(crate) use typed_index_collections::{TiSlice as Slice, TiVec as List};

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(usize);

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
pub(crate) use index_types;

/// A list of `length` copies of `value`.
pub(crate) fn filled<Index, T: Clone>(value: T, length: usize) -> List<Index, T> {
    vec![value; length].into()
}
