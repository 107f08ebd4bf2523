//! The rules for StorageClasses and VolumeAttributesClasses.

use std::collections::{BTreeMap, BTreeSet};

use crate::apiserver::kinds::warnings;
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::validation::{Field, enums, formats, metadata};

const MAX_PARAMETERS: usize = 512;

pub(super) fn storage_class(class: Field<'_>) {
    provisioner(class.get("provisioner"));
    parameters(class.get("parameters"));
    frozen(class.get("reclaimPolicy")).unless_empty().one_of(&["Delete", "Retain"]);
    class.get("volumeBindingMode").immutable().in_enum(enums::storage::VOLUME_BINDING_MODE);
    let mut terms = HashSet::default();
    for term in class.get("allowedTopologies").items() {
        let expressions = term.get("matchLabelExpressions");
        let meaning = topology(expressions);
        // The server compares each term with empty ones too.
        let is_empty = meaning.is_empty();
        if !terms.insert(meaning) || is_empty {
            expressions.error(Reason::Duplicate, "each term must be different, and not empty");
        }
    }
}

pub(super) fn attributes_class(class: Field<'_>) {
    provisioner(class.get("driverName"));
    parameters(class.get("parameters").required());
}

fn provisioner(name: Field<'_>) {
    frozen(name).required().format(|name| formats::qualified_name(&name.to_lowercase()));
}

fn parameters(parameters: Field<'_>) {
    if frozen(parameters).map().len() > MAX_PARAMETERS {
        let detail = format_args!("may not have more than {MAX_PARAMETERS} entries");
        return parameters.error(Reason::TooLong, detail);
    }
    parameters.must(parameters.map().get("").is_none(), "a key can not be empty");
    limit_size(parameters);
}

/// A map of texts has the same limit as annotations.
pub(super) fn limit_size(map: Field<'_>) {
    let most = metadata::MAX_ANNOTATION_BYTES;
    if metadata::annotation_bytes(map.map()) > most {
        map.error(Reason::TooLong, format_args!("may not be more than {most} bytes"));
    }
}

/// Checks one term, and returns the values that it allows for each key.
fn topology(expressions: Field<'_>) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut keys = HashSet::default();
    let mut allowed = BTreeMap::new();
    for expression in expressions.items() {
        let key =
            expression.get("key").or_empty().format(formats::qualified_name).unique(&mut keys);
        let mut seen = HashSet::default();
        let values = expression.get("values").required().items();
        allowed.insert(key.text(), values.map(|value| value.unique(&mut seen).text()).collect());
    }
    allowed
}

/// A StorageClass's field, whose change has another reason from 1.36 on.
fn frozen(field: Field<'_>) -> Field<'_> {
    let is_invalid = field.is_since(36) && field.context().kind.name == "StorageClass";
    if is_invalid { field.immutable() } else { field.forbid_changes() }
}

pub(super) fn warn_of_storage_class(class: Field<'_>) {
    for term in class.get("allowedTopologies").items() {
        for key in term.get("matchLabelExpressions").items().map(|it| it.get("key")) {
            warnings::node_label(key, key.text());
        }
    }
}
