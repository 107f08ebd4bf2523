//! A Job's policies for failure and success, and its lists of indexes.

use std::ops::RangeInclusive;

use super::job::is_indexed;
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::validation::enums::batch::{
    POD_FAILURE_POLICY_ACTION, POD_FAILURE_POLICY_ON_EXIT_CODES_OPERATOR,
};
use crate::validation::{Field, formats};

/// Returns whether there is such a policy.
pub(super) fn pod_failure(spec: Field<'_>) -> bool {
    let Some(policy) = spec.optional("podFailurePolicy") else { return false };
    let lists = ["containers", "initContainers"].map(|list| spec.at(&["template", "spec", list]));
    let containers =
        lists.into_iter().flat_map(Field::items).map(|it| it.get("name").text()).collect();
    for rule in policy.get("rules").max_items(20).items() {
        let action = rule.get("action").required().in_enum(POD_FAILURE_POLICY_ACTION);
        action.must(
            action.text() != "FailIndex" || spec.get("backoffLimitPerIndex").is_set(),
            "requires the backoffLimitPerIndex to be set",
        );
        if let Some(codes) = rule.optional("onExitCodes") {
            exit_codes(codes, &containers);
        }
        for pattern in rule.get("onPodConditions").max_items(20).items() {
            pattern.get("type").or_empty().format(formats::qualified_name);
            pattern.get("status").one_of(&["False", "True", "Unknown"]);
        }
        let has_conditions = !rule.get("onPodConditions").list().is_empty();
        rule.must(
            has_conditions != rule.get("onExitCodes").is_set(),
            "must specify exactly one of onExitCodes and onPodConditions",
        );
    }
    true
}

fn exit_codes(codes: Field<'_>, containers: &HashSet<&str>) {
    let operator =
        codes.get("operator").required().in_enum(POD_FAILURE_POLICY_ON_EXIT_CODES_OPERATOR);
    if let Some(name) = codes.optional("containerName") {
        name.must(containers.contains(name.text()), "must name a container or an init container");
    }
    let values = codes.get("values").max_items(255);
    values
        .must(!values.list().is_empty(), "at least one value is required")
        .must(values.items().map(Field::int).is_sorted(), "must be ordered");
    let mut seen = HashSet::default();
    for value in values.items() {
        value
            .must(value.int() != 0 || operator.text() != "In", "must not be 0 for the In operator");
        if !seen.insert(value.int()) {
            value.error(Reason::Duplicate, "");
        }
    }
}

pub(super) fn success(spec: Field<'_>) {
    let Some(policy) = spec.optional("successPolicy") else { return };
    if !is_indexed(spec) {
        return policy.invalid("requires indexed completion mode");
    }
    let completions = spec.get("completions").int();
    for rule in policy.get("rules").required().max_items(20).items() {
        let count = rule.get("succeededCount");
        let indexes = rule.get("succeededIndexes");
        if !count.is_set() && !indexes.is_set() {
            rule.missing("a rule needs succeededCount or succeededIndexes");
        }
        let listed = index_count(indexes.max_bytes(64 << 10), completions);
        count.between(0, if indexes.is_set() { listed } else { completions });
    }
}

/// Checks a list such as `1,3-5`, and counts its indexes. A bad list has none.
pub(super) fn index_count(list: Field<'_>, completions: i64) -> i64 {
    let ranges: Option<Vec<_>> = ranges(list.text(), completions).collect();
    let ranges = ranges.filter(|all| all.windows(2).all(|pair| pair[0].end() < pair[1].start()));
    list.must(ranges.is_some(), "must list rising indexes below `completions`, such as 1,3-5");
    ranges.into_iter().flatten().map(|range| range.end() - range.start() + 1).sum()
}

/// The parts of a list of indexes, with `None` for a bad one.
pub(super) fn ranges(
    text: &str,
    completions: i64,
) -> impl Iterator<Item = Option<RangeInclusive<i64>>> {
    let index =
        move |text: &str| text.parse().ok().filter(|index| (0..completions).contains(index));
    let parts = text.split(',').filter(move |_| !text.is_empty());
    parts.map(move |part| match part.split_once('-') {
        Some((first, last)) => {
            Some(index(first)?..=index(last)?).filter(|it| it.start() < it.end())
        }
        None => index(part).map(|only| only..=only),
    })
}
