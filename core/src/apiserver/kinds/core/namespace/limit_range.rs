//! The rules for LimitRanges.

use std::collections::BTreeMap;

use crate::document::hash::HashSet;
use crate::validation::resources::{self, UNIT};
use crate::validation::{Field, formats};

/// What one limit says of one resource.
#[derive(Default)]
struct Bounds<'a> {
    min: Option<Field<'a>>,
    default_request: Option<Field<'a>>,
    default: Option<Field<'a>>,
    max: Option<Field<'a>>,
    /// The most that a limit may be, divided by its request.
    ratio: Option<Field<'a>>,
}

pub(super) fn validate(range: Field<'_>) {
    let mut types = HashSet::default();
    for limit in range.at(&["spec", "limits"]).items() {
        let kind = limit.get("type").or_empty().format(limit_type).unique(&mut types).text();
        let name_format = match kind {
            "Pod" | "Container" => resources::container_resource_name,
            _ => resources::resource_name,
        };
        let mut by_resource = BTreeMap::<_, Bounds<'_>>::new();
        for key in ["min", "defaultRequest", "default", "max", "maxLimitRequestRatio"] {
            if kind == "Pod" && key.starts_with("default") {
                limit.get(key).not_allowed("may not be specified when `type` is 'Pod'");
                continue;
            }
            for (name, amount) in limit.get(key).entries() {
                amount.holding(name).format(name_format);
                let bounds = by_resource.entry(name).or_default();
                match key {
                    "min" => bounds.min = Some(amount),
                    "defaultRequest" => bounds.default_request = Some(amount),
                    "default" => bounds.default = Some(amount),
                    "max" => bounds.max = Some(amount),
                    _ => bounds.ratio = Some(amount),
                }
            }
        }
        let bounds_storage =
            ["min", "max"].iter().any(|key| limit.get(key).key("storage").is_set());
        if kind == "PersistentVolumeClaim" && !bounds_storage {
            limit.get("max").renamed("limits").missing("min or max must give an amount of storage");
        }
        by_resource.into_iter().for_each(|(name, bounds)| consistent(name, bounds));
    }
}

fn limit_type(text: &str) -> Result<(), &'static str> {
    formats::qualified_name(text)?;
    formats::expect(
        text.contains('/') || matches!(text, "Pod" | "Container" | "PersistentVolumeClaim"),
        "must be Pod, Container, PersistentVolumeClaim, or a name with a domain",
    )
}

fn consistent(name: &str, bounds: Bounds<'_>) {
    let Bounds { min, default_request, default, max, ratio } = bounds;
    must_be(min, i128::le, max, "must not be above max");
    must_be(default_request, i128::ge, min, "must not be below min");
    must_be(default_request, i128::le, max, "must not be above max");
    must_be(default_request, i128::le, default, "must not be above default");
    must_be(default, i128::ge, min, "must not be below min");
    must_be(default, i128::le, max, "must not be above max");
    if !resources::can_overcommit(name) {
        must_be(default_request, i128::eq, default, "must equal default for this resource");
    }
    let Some(ratio) = ratio else { return };
    ratio.must(ratio.amount() >= UNIT, "must be at least 1");
    if let Some(min) = min
        && let Some(max) = max
    {
        // The server divides thousandths, as floats.
        let thousandths = |amount: Field<'_>| (amount.amount() / (UNIT / 1000)) as f64;
        if thousandths(ratio) / 1000.0 > thousandths(max) / thousandths(min) {
            ratio.invalid("must not be above max divided by min");
        }
    }
}

/// Blames `amount` unless it stands in this relation to `other`. Either may be absent.
fn must_be(
    amount: Option<Field<'_>>,
    relation: fn(&i128, &i128) -> bool,
    other: Option<Field<'_>>,
    rule: &str,
) {
    if let Some(amount) = amount
        && let Some(other) = other
    {
        amount.must(relation(&amount.amount(), &other.amount()), rule);
    }
}
