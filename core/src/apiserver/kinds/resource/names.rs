//! The names and lists that the kinds of this group share.
//!
//! From 1.35 a server generates many of these rules, which then name other fields for one fault.

pub(super) use crate::apiserver::kinds::core::pod::rules::driver_name;
use crate::document::hash::HashSet;
use crate::validation::{Field, formats};

pub(super) fn pool_name(name: Field<'_>) {
    name.required()
        .max_bytes(253)
        .format(|name| name.split('/').try_for_each(formats::dns_subdomain));
}

/// An identifier, which may follow a driver's name and a slash. The server lets more slashes pass.
pub(super) fn attribute_name(name: Field<'_>) {
    let is_given = |part: Field<'_>| match part.text() {
        "" if name.is_since(35) => {
            part.invalid("no part of the name may be empty");
            false
        }
        _ => part.required().is_set(),
    };
    let identifier = match name.text().split_once('/') {
        Some((_, rest)) if rest.contains('/') => return,
        Some((domain, rest)) => {
            if is_given(name.holding(domain)) {
                driver_name(name.holding(domain));
            }
            name.holding(rest)
        }
        None => name,
    };
    if is_given(identifier) {
        identifier.max_bytes(32).format(formats::c_identifier);
    }
}

/// The key of a map's entry. From 1.36 the server blames the map for it.
pub(super) fn key_of<'a>(entry: Field<'a>, key: &'a str) -> Field<'a> {
    if entry.is_since(36) { entry.unnamed().holding(key) } else { entry.holding(key) }
}

/// The items of a list that has a limit. From 1.35 the server looks at none if there are too many.
pub(super) fn limited(list: Field<'_>, most: usize) -> impl Iterator<Item = Field<'_>> {
    let is_skipped = list.list().len() > most && list.is_since(35);
    list.max_items(most).items().filter(move |_| !is_skipped)
}

/// Refuses an item whose `key` is in `seen`. From 1.35 the server blames the item, and not its key.
pub(super) fn unique_item<'a>(item: Field<'a>, key: &'a str, seen: &mut HashSet<&'a str>) {
    let value = item.get(key).or_empty();
    if item.is_since(35) { value.unnamed() } else { value }.unique(seen);
}

/// The items of a list, each of which needs a name of its own.
pub(super) fn named_items(list: Field<'_>, most: usize) -> impl Iterator<Item = Field<'_>> {
    let mut seen = HashSet::default();
    limited(list, most).inspect(move |&item| {
        item.get("name").or_empty().format(formats::dns_label);
        unique_item(item, "name", &mut seen);
    })
}

/// Exactly one of these members. Unlike other groups, this one blames their parent for a second.
pub(super) fn one_member(parent: Field<'_>, keys: &[&str]) {
    let rule = || format!("exactly one of {} is required", keys.join(", "));
    match parent.count_set(keys) {
        0 => parent.missing(rule()),
        1 => {}
        _ => parent.invalid(rule()),
    }
}

/// What must be true of a device before a pod is bound, and what tells that it never will be.
pub(super) fn binding_conditions(device: Field<'_>) {
    let wanted = device.get("bindingConditions");
    let failures = device.get("bindingFailureConditions");
    for (list, other) in [(wanted, failures), (failures, wanted)] {
        for condition in limited(list, 4) {
            condition.format(formats::qualified_name);
        }
        let mut seen = HashSet::default();
        for condition in list.items() {
            condition.unique(&mut seen);
        }
        list.must(
            list.is_set() || !other.is_set(),
            "the two lists of binding conditions go together",
        );
    }
    let wanted: HashSet<_> = wanted.items().map(Field::text).collect();
    for failure in failures.items() {
        failure.must(!wanted.contains(failure.text()), "is in bindingConditions too");
    }
}
