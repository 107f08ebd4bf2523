//! The taints of devices, and the rules that add them.

use super::names::{driver_name, pool_name};
use crate::validation::enums::resource::DEVICE_TAINT_EFFECT;
use crate::validation::{Field, conditions, formats};

pub(super) fn taint(taint: Field<'_>) {
    taint.get("key").or_empty().format(formats::qualified_name);
    taint.get("value").format(formats::label_value);
    // An effect that a later release stored may stay.
    let effect = taint.get("effect");
    if effect.old.is_null() || effect.is_changed() {
        effect.required().in_enum(DEVICE_TAINT_EFFECT);
    }
}

pub(super) fn rule(rule: Field<'_>) {
    let spec = rule.get("spec");
    taint(spec.get("taint"));
    let selector = spec.get("deviceSelector");
    selector.optional("driver").into_iter().for_each(driver_name);
    selector.optional("pool").into_iter().for_each(pool_name);
    selector.get("device").format(formats::dns_label);
}

pub(super) fn rule_status(rule: Field<'_>) {
    conditions::conditions(rule.at(&["status", "conditions"]).max_items(8));
}
