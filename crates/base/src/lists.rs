//! Lists for people to read, cut short.

/// The first `most` of `items`, followed by `rest(n)` if `n` more are left out.
pub fn cut_short<T>(
    items: impl IntoIterator<Item = T>,
    most: usize,
    rest: impl FnOnce(usize) -> T,
) -> Vec<T> {
    let mut items = items.into_iter();
    let mut shown: Vec<T> = items.by_ref().take(most).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(rest));
    shown
}

/// The ending of a list that is cut short: `and 3 more`.
pub fn and_more(more: usize) -> String {
    format!("and {more} more")
}

/// Joins at most `most` names, and counts the rest: `a, b, and 3 more`.
pub fn first_names<S: Into<String>>(names: impl IntoIterator<Item = S>, most: usize) -> String {
    cut_short(names.into_iter().map(S::into), most, and_more).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_longer_list_is_cut() {
        let shown = [3, 2, 1].map(|most| first_names(["a", "b", "c"], most));
        assert_eq!(shown, ["a, b, c", "a, b, and 1 more", "a, and 2 more"]);
    }
}
