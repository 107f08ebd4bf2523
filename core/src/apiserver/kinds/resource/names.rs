//! The names and lists that the kinds of this group share.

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
    let identifier = match name.text().split_once('/') {
        Some((_, rest)) if rest.contains('/') => return,
        Some((domain, rest)) => {
            if name.holding(domain).required().is_set() {
                driver_name(name.holding(domain));
            }
            name.holding(rest)
        }
        None => name,
    };
    identifier.required().max_bytes(32).format(formats::c_identifier);
}

/// The items of a list, each of which needs a name of its own.
pub(super) fn named_items(list: Field<'_>, most: usize) -> impl Iterator<Item = Field<'_>> {
    let mut seen = HashSet::default();
    list.max_items(most).items().inspect(move |item| {
        item.get("name").or_empty().format(formats::dns_label).unique(&mut seen);
    })
}

/// Exactly one of these members. Unlike other groups, this one blames their parent for a second.
pub(super) fn one_member(parent: Field<'_>, keys: &[&str]) {
    let rule = || format!("exactly one of {} is required", keys.join(", "));
    match parent.count_set(keys) {
        0 if !parent.has_newer_member() => parent.missing(rule()),
        0 | 1 => {}
        _ => parent.invalid(rule()),
    }
}
