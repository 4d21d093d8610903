//! The order of JavaScript's `localeCompare` in English, which OpenClaw sorts by.

use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::{Collator, CollatorBorrowed};

pub fn compare(a: &str, b: &str) -> Ordering {
    // English uses ICU's root order, and its data is compiled in.
    static ROOT: LazyLock<Option<CollatorBorrowed<'static>>> =
        LazyLock::new(|| Collator::try_new(Default::default(), Default::default()).ok());
    ROOT.as_ref()
        .map_or_else(|| a.cmp(b), |collator| collator.compare(a, b))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_order_is_not_that_of_bytes() {
        let mut names = [
            "天", "Zebra", "b2", "b10", "b-2", "か", "b_1", "한", "apple",
        ];
        names.sort_by(|a, b| super::compare(a, b));
        assert_eq!(
            names,
            [
                "apple", "b_1", "b-2", "b10", "b2", "Zebra", "한", "か", "天"
            ]
        );
    }
}
