//! The rules for LimitRanges.

use std::collections::BTreeMap;

use crate::document::hash::HashSet;
use crate::validation::resources::{self, UNIT};
use crate::validation::{Field, formats};

/// The resource lists of one limit. The amounts of the first four may not fall, in this order.
const LISTS: [&str; 5] = ["min", "defaultRequest", "default", "max", "maxLimitRequestRatio"];

pub(super) fn validate(range: Field<'_>) {
    let mut types = HashSet::default();
    for limit in range.at(&["spec", "limits"]).items() {
        let kind = limit.get("type").or_empty().format(limit_type).unique(&mut types).text();
        let name_format = match kind {
            "Pod" | "Container" => resources::container_resource_name,
            _ => resources::resource_name,
        };
        let mut by_resource = BTreeMap::<_, [_; 5]>::new();
        for (position, key) in LISTS.into_iter().enumerate() {
            if kind == "Pod" && key.starts_with("default") {
                limit.get(key).not_allowed("may not be specified when `type` is 'Pod'");
                continue;
            }
            for (name, amount) in limit.get(key).entries() {
                amount.holding(name).format(name_format);
                by_resource.entry(name).or_default()[position] = Some(amount);
            }
        }
        let bounds_storage =
            ["min", "max"].iter().any(|key| limit.get(key).key("storage").is_set());
        if kind == "PersistentVolumeClaim" && !bounds_storage {
            limit.get("max").renamed("limits").missing("min or max must give an amount of storage");
        }
        by_resource.into_iter().for_each(|(name, amounts)| consistent(name, amounts));
    }
}

fn limit_type(text: &str) -> Result<(), &'static str> {
    formats::qualified_name(text)?;
    formats::expect(
        text.contains('/') || matches!(text, "Pod" | "Container" | "PersistentVolumeClaim"),
        "must be Pod, Container, PersistentVolumeClaim, or a name with a domain",
    )
}

fn consistent(name: &str, [min, request, default, max, ratio]: [Option<Field<'_>>; 5]) {
    // The lesser, the greater, and the one that the server blames.
    let orders = [
        (min, max, min, "must not be above max"),
        (min, request, request, "must not be below min"),
        (request, max, request, "must not be above max"),
        (request, default, request, "must not be above default"),
        (min, default, default, "must not be below min"),
        (default, max, default, "must not be above max"),
    ];
    for order in orders {
        if let (Some(lesser), Some(greater), Some(blamed), rule) = order {
            blamed.must(lesser.amount() <= greater.amount(), rule);
        }
    }
    if let (Some(request), Some(default), false) =
        (request, default, resources::can_overcommit(name))
    {
        request.must(request.amount() == default.amount(), "must equal default for this resource");
    }
    let Some(ratio) = ratio else { return };
    ratio.must(ratio.amount() >= UNIT, "must be at least 1");
    if let (Some(min), Some(max)) = (min, max) {
        let [given, min, max] = [ratio, min, max].map(|it| (it.amount() / (UNIT / 1000)) as f64);
        if given / 1000.0 > max / min {
            ratio.invalid("must not be above max divided by min");
        }
    }
}
