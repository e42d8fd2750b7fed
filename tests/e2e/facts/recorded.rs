//! Pairs of versions, each with what the real aws provider planned for it against a mock of AWS.

use rayon::prelude::*;

use super::compare;
use crate::cases::{cases, copy_of};

/// An update may be uncertain, or come from the provider's `default_tags`, which is listed as not analysed.
#[test]
fn exactly_the_planned_replacements_are_predicted_and_each_is_certain() {
    cases("aws").into_par_iter().for_each(|(case, expected)| {
        let planned = expected["changes"].as_object().unwrap().iter();
        let planned = planned
            .map(|(address, action)| format!("{address} {}", action.as_str().unwrap().split('-').next().unwrap()));
        let is_grave = |change: &String| change.contains(" replace") || change.contains(" destroy");
        let mut predicted = compare(&copy_of(&case)).0;
        predicted.retain(is_grave);
        assert_eq!(predicted, planned.filter(is_grave).collect::<Vec<_>>(), "{}", case.display());
    });
}
