//! How much of a device's capacity one of several claims may ask for.

use crate::document::hash::HashSet;
use crate::validation::resources::UNIT;
use crate::validation::{Field, Gate};

use super::names::limited;

const ABOVE_CAPACITY: &str = "must not be above the capacity's value";

pub(super) fn request_policy(capacity: Field<'_>, device: Field<'_>) {
    let Some(policy) = capacity.optional("requestPolicy") else { return };
    if !device.get("allowMultipleAllocations").is_true() {
        return policy.forbidden("needs allowMultipleAllocations");
    }
    let whole = capacity.get("value").amount();
    let default = policy.get("default");
    match (policy.optional("validValues"), policy.optional("validRange")) {
        (None, None) => {}
        (Some(_), Some(_)) => policy.forbidden("may not have both validValues and validRange"),
        _ if !default.is_set() => default.missing("validValues and validRange need a default"),
        (Some(values), None) => valid_values(values, default.amount(), whole),
        (None, Some(range)) => valid_range(range, default, whole),
    }
}

/// An amount as the server compares it: rounded up to a whole number, unless fractions count.
fn rounded(amount: Field<'_>) -> i128 {
    if amount.is_enabled(Gate::DRAFractionalCapacityRange) {
        amount.amount()
    } else {
        (amount.amount() - 1).div_euclid(UNIT) + 1
    }
}

fn valid_values(values: Field<'_>, default: i128, whole: i128) {
    for (before, value) in values.items().zip(values.items().skip(1)) {
        value.must(value.amount() >= before.amount(), "the list must be sorted");
    }
    let mut seen = HashSet::default();
    let mut has_default = false;
    for value in limited(values, 10) {
        value.must(value.amount() <= whole, ABOVE_CAPACITY).unique_by(rounded(value), &mut seen);
        has_default |= value.amount() == default;
    }
    values.must(has_default, "must hold the default");
}

fn valid_range(range: Field<'_>, default: Field<'_>, whole: i128) {
    // The server looks for the default inside the range.
    let default = default.reported_on(range).suffixed("default");
    let min = range.get("min").required();
    if !min.is_set() {
        return;
    }
    min.must(min.amount() <= whole, ABOVE_CAPACITY);
    default.must(default.amount() >= min.amount(), "must not be below min");
    let max = range.optional("max");
    if let Some(max) = max {
        max.must(max.amount() >= min.amount(), "must not be below min")
            .must(max.amount() <= whole, ABOVE_CAPACITY);
        default.must(default.amount() <= max.amount(), "must not be above max");
    }
    let Some(step) = range.optional("step") else { return };
    if !step.passes(Field::positive_amount) {
        return;
    }
    step.must(
        min.amount().saturating_add(step.amount()) <= whole,
        "one step from min must fit into the capacity",
    );
    for stop in max.into_iter().chain([default]) {
        let distance = rounded(stop).saturating_sub(rounded(min));
        step.must(
            distance % rounded(step) == 0,
            "the default and max must be whole steps from min",
        );
    }
}
