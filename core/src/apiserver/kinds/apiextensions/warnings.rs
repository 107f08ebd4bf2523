//! What a server warns of in a definition's schemas.

use std::collections::BTreeMap;

use super::schemas::{branches, inner, properties};
use crate::document::Decoded;
use crate::path::Quoted;
use crate::validation::Field;
use crate::validation::openapi::is_format_checked;

/// Each warning, and the first place that draws it.
type Found<'a> = BTreeMap<String, Field<'a>>;

/// An update is warned only of what the live definition would not be.
pub(super) fn definition(crd: Field<'_>) {
    let known = of_versions(crd.previous());
    for (warning, place) in of_versions(crd) {
        if !known.contains_key(&warning) {
            place.warn(warning);
        }
    }
}

fn of_versions(crd: Field<'_>) -> Found<'_> {
    let mut found = Found::new();
    for version in crd.at(&["spec", "versions"]).items() {
        gather(version.at(&["schema", "openAPIV3Schema"]), &mut found);
    }
    found
}

fn gather<'a>(schema: Field<'a>, found: &mut Found<'a>) {
    let format = schema.map().text("format");
    if !format.is_empty() && schema.is_since(34) && !takes_format(schema, format) {
        let warning = format!("unrecognized format {}", Quoted(format));
        found.entry(warning).or_insert(schema.get("format"));
    }
    let items = schema.map().part(&["items"]).text("type");
    let is_set = schema.map().text("x-kubernetes-list-type") == "set";
    if is_set && matches!(items, "object" | "array") && schema.is_since(37) {
        let warning = format!(
            "x-kubernetes-list-type: server-side apply and CEL cannot compare the items of a set of {items}s"
        );
        found.entry(warning).or_insert(schema.get("x-kubernetes-list-type"));
    }
    let single = ["items", "additionalProperties"].into_iter().filter_map(|key| inner(schema, key));
    for child in properties(schema).map(|(_, child)| child).chain(single).chain(branches(schema)) {
        gather(child, found);
    }
}

fn takes_format(schema: Field<'_>, format: &str) -> bool {
    let is_checked = || is_format_checked(format, schema.context().schema.release().minor());
    match schema.map().text("type") {
        "string" => is_checked(),
        // Until then a server looks only at the formats of strings.
        _ if !schema.is_since(36) => true,
        "" => is_checked(),
        "integer" => matches!(format, "int32" | "int64"),
        "number" => matches!(format, "float" | "double"),
        _ => false,
    }
}
