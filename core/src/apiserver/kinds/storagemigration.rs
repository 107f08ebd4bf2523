//! StorageVersionMigrations.

use crate::apiserver::kinds::strategy::*;
use crate::validation::{Field, conditions, formats};

pub(crate) const GROUP: Group = Group {
    name: "storagemigration.k8s.io",
    strategies: &[Strategy::of("StorageVersionMigration")
        .with(&[
            RequiresResourceVersion,
            StatusUpdatePreserves(METADATA),
            StatusResetField(METADATA),
            UpdateRevalidatesMetadata,
        ])
        .validate(validate)
        .validate_status(validate_status)],
    ..Group::EMPTY
};

fn validate(migration: Field<'_>) {
    let resource = migration.get("spec").immutable().get("resource");
    resource.get("resource").required().format(formats::dns_1035_label);
    resource.get("group").unless_empty().format(formats::dns_subdomain);
}

fn validate_status(migration: Field<'_>) {
    let version = migration.at(&["status", "resourceVersion"]).format(resource_version);
    version.must(!version.previous().is_set() || !version.is_changed(), "field is immutable");
    let list = migration.at(&["status", "conditions"]);
    conditions::conditions(list);
    list.must(!(holds(list, "Succeeded") && holds(list, "Failed")), "Succeeded excludes Failed");
    for outcome in ["Succeeded", "Failed"] {
        if holds(list.previous(), outcome) && !holds(list, outcome) {
            list.invalid(format_args!("{outcome} stays true once it is"));
        }
    }
}

fn resource_version(text: &str) -> Result<(), &'static str> {
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit()) && !text.starts_with('0');
    formats::expect(is_number, "must be a positive whole number, with no leading zero")
}

fn holds(conditions: Field<'_>, kind: &str) -> bool {
    let condition = conditions.items().find(|it| it.get("type").text() == kind);
    condition.is_some_and(|it| it.get("status").text() == "True")
}
