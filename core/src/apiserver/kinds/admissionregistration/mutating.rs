//! The rules for MutatingAdmissionPolicies and their bindings.

use super::policy::{binding_target, common_spec};
use super::reserved;
use crate::cel::Returns;
use crate::validation::Field;

/// Each `patchType`, with the field that it needs and the type of that field's expression.
const PATCHES: [(&str, &str, Returns); 2] = [
    ("ApplyConfiguration", "applyConfiguration", Returns::Object),
    ("JSONPatch", "jsonPatch", Returns::JsonPatches),
];

pub(super) fn validate(policy: Field<'_>) {
    reserved::name(policy);
    let spec = policy.get("spec");
    let mut expressions = common_spec(spec).with_patch_types();
    no_deletions(spec.get("matchConstraints"));
    spec.get("reinvocationPolicy").required().one_of(&["IfNeeded", "Never"]);
    for mutation in spec.get("mutations").required().items() {
        let chosen = mutation.get("patchType").required().one_of(&PATCHES.map(|(name, ..)| name));
        if !PATCHES.iter().any(|(name, ..)| *name == chosen.text()) {
            continue;
        }
        for (name, key, returns) in PATCHES {
            let patch = mutation.get(key);
            if name != chosen.text() {
                patch.must(!patch.is_set(), "is only for the patchType of its name");
            } else if patch.required().is_set() {
                expressions.check(patch.get("expression"), returns);
            }
        }
    }
}

pub(super) fn validate_binding(binding: Field<'_>) {
    reserved::name(binding);
    let spec = binding.get("spec");
    binding_target(spec);
    no_deletions(spec.get("matchResources"));
}

/// A deletion has no object to change. The server names these places without their indexes.
fn no_deletions(matching: Field<'_>) {
    for rule in matching.get("resourceRules").items() {
        for operation in rule.unnamed().get("operations").items() {
            operation.unnamed().one_of(&["*", "CONNECT", "CREATE", "UPDATE"]);
        }
    }
}
