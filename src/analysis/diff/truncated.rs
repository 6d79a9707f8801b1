//! The first of some things, and how many they are in all.

/// The most changes of one kind that are listed for one scenario. A pull request's comment has little room.
pub(super) const MOST_LISTED: usize = 20;

/// A list that keeps its first [`MOST_LISTED`] items, and counts them all.
pub(crate) struct Truncated<T> {
    pub listed: Vec<T>,
    pub count: usize,
}

impl<T> Default for Truncated<T> {
    fn default() -> Self {
        Self { listed: Vec::new(), count: 0 }
    }
}

impl<T> FromIterator<T> for Truncated<T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| list.push(item));
        list
    }
}

impl<T> Truncated<T> {
    pub(super) fn push(&mut self, item: T) {
        self.count += 1;
        if self.listed.len() < MOST_LISTED {
            self.listed.push(item);
        }
    }
}
