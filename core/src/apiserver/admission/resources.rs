//! What a Pod requests and may use in all, which LimitRanges and quotas both judge.

use std::collections::BTreeMap;

use crate::apiserver::kinds::peaks;
use crate::document::{Arena, Decoded, Map};
use crate::quantity::Amount;

/// Amounts by the name of their resource.
pub(super) type Amounts<'a> = BTreeMap<&'a str, Amount>;

/// Reads a decoded resource list, in which every quantity is text.
pub(super) fn amounts(list: Map<'_>) -> Amounts<'_> {
    list.into_iter().filter_map(|it| Some((it.key, Amount::parse(it.value.as_str()?)?))).collect()
}

/// A container's `resources`, or the totals of a Pod.
pub(super) struct Requirements<'a> {
    pub(super) requests: Amounts<'a>,
    pub(super) limits: Amounts<'a>,
}

impl<'a> Requirements<'a> {
    pub(super) fn of(holder: Map<'a>) -> Self {
        Self {
            requests: amounts(holder.part(&["resources", "requests"])),
            limits: amounts(holder.part(&["resources", "limits"])),
        }
    }

    /// The most that the containers need at one time. For the resources that `is_pod_level`
    /// accepts, the Pod's own amounts take the place of that.
    pub(super) fn of_pod(arena: &'a Arena, spec: Map<'a>, is_pod_level: fn(&str) -> bool) -> Self {
        let total = |side| {
            let mut total = amounts(peaks(arena, spec, side, |_| true));
            let own = amounts(spec.part(&["resources", side]));
            total.extend(own.into_iter().filter(|(name, _)| is_pod_level(name)));
            total
        };
        Self { requests: total("requests"), limits: total("limits") }
    }
}
