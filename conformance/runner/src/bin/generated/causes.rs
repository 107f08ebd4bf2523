//! Finds the causes of the listed differences in a document, and takes them out.

use kubepatch_conformance::case::Case;
use kubepatch_conformance::types::Field;
use serde_json::{Map, Value, json};

/// Go sorts lists of up to this length by insertion, which is stable.
pub(crate) const STABLE_SORT_LENGTH: usize = 12;

fn each_object(value: &mut Value, visit: fn(&mut Map<String, Value>)) {
    match value {
        Value::Object(members) => {
            visit(members);
            members.values_mut().for_each(|member| each_object(member, visit));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| each_object(item, visit)),
        _ => {}
    }
}

pub(crate) fn drop_empty_orders(document: &mut Value) {
    each_object(document, |members| {
        members.retain(|name, it| !(name.starts_with("$setElementOrder/") && *it == json!([])));
    });
}

/// Takes the objects and lists out of the lists of scalars, and the directives for scalars.
pub(crate) fn keep_only_scalars(document: &mut Value, root: &Field) {
    fn is_scalar(item: &Value) -> bool {
        !item.is_object() && !item.is_array()
    }
    each_list(document, root, &|items, list| {
        if list.item().is_scalar() {
            items.retain(is_scalar);
        }
    });
    each_object(document, |members| {
        for (name, member) in members {
            if let (true, Value::Array(items)) = (name.starts_with("$deleteFrom"), member) {
                items.retain(is_scalar);
            }
        }
    });
}

pub(crate) fn drop_nulls(document: &mut Value) {
    each_object(document, |members| members.retain(|_, member| !member.is_null()));
}

pub(crate) fn print_patch_values(document: &mut Value) {
    each_object(document, |members| {
        if let Some(value) = members.get_mut("$patch").filter(|value| !value.is_string()) {
            *value = value.to_string().into();
        }
    });
}

/// Whether two items of a merged list of more than `length` have keys that print alike.
pub(crate) fn has_duplicates(case: &Case, length: usize) -> bool {
    fn inside(value: &Value, field: &Field, length: usize) -> bool {
        match value {
            Value::Object(members) => {
                members.iter().any(|(name, member)| inside(member, field.member(name), length))
            }
            Value::Array(items) => {
                items.len() > length && repeats_key(items, field)
                    || items.iter().any(|item| inside(item, field.item(), length))
            }
            _ => false,
        }
    }
    case.documents.iter().any(|document| inside(document, &case.root, length))
}

fn repeats_key(items: &[Value], list: &Field) -> bool {
    let mut seen = std::collections::HashSet::new();
    list.merge && !items.iter().all(|item| seen.insert(printed_key(item, list)))
}

/// Go compares keys as `%v` prints them.
pub(crate) fn printed_key(item: &Value, list: &Field) -> String {
    match list.key_of(item) {
        Value::String(text) => text.clone(),
        key => key.to_string().trim_end_matches(".0").to_owned(),
    }
}

/// Visits every list, and every directive about one.
pub(crate) fn each_list(value: &mut Value, field: &Field, visit: &dyn Fn(&mut Vec<Value>, &Field)) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                let directive = name.split_once('/').filter(|_| name.starts_with('$'));
                let name = directive.map_or(name.as_str(), |(_, list)| list);
                each_list(member, field.member(name), visit);
            }
        }
        Value::Array(items) => {
            visit(items, field);
            for item in items {
                each_list(item, field.item(), visit);
            }
        }
        _ => {}
    }
}

pub(crate) fn each_merged_list(
    value: &mut Value,
    field: &Field,
    visit: impl Fn(&mut [Value], &Field),
) {
    each_list(value, field, &|items, list| {
        if list.merge {
            visit(items, list);
        }
    });
}

pub(crate) fn shorten_lists(document: &mut Value, root: &Field) {
    each_list(document, root, &|items, list| {
        if list.merge_key.is_some() && repeats_key(items, list) {
            items.truncate(STABLE_SORT_LENGTH);
        }
    });
}

/// Turns each merge key that is an object or a list into its text.
pub(crate) fn flatten_keys(document: &mut Value, root: &Field) {
    each_merged_list(document, root, |items, list| {
        let keys = items.iter_mut().filter_map(|item| match &list.merge_key {
            Some(key) => item.get_mut(key),
            None => Some(item),
        });
        for key in keys.filter(|key| key.is_object() || key.is_array()) {
            *key = key.to_string().into();
        }
    });
}

pub(crate) fn shrink_big_integers(value: &mut Value) {
    match value {
        Value::Object(members) => members.values_mut().for_each(shrink_big_integers),
        Value::Array(items) => items.iter_mut().for_each(shrink_big_integers),
        _ => {
            if let Some(big) = value.as_i64().filter(|number| number.unsigned_abs() >= 1 << 53) {
                *value = Value::from(big % 1_000_000);
            }
        }
    }
}

/// Makes each name in capitals unknown in any case, in keys and in the directives that name them.
pub(crate) fn misspell_upper_case(value: &mut Value) {
    let misspell = |text: &mut String| {
        let name = text.rsplit('/').next().unwrap_or_default();
        let is_capitals =
            name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '-');
        if is_capitals && name.len() > 1 && name.starts_with(char::is_uppercase) {
            text.push('_');
        }
    };
    match value {
        Value::Object(members) => {
            for (mut name, mut member) in std::mem::take(members) {
                misspell(&mut name);
                if let ("$retainKeys", Value::Array(names)) = (name.as_str(), &mut member) {
                    for name in names {
                        if let Value::String(name) = name {
                            misspell(name);
                        }
                    }
                }
                misspell_upper_case(&mut member);
                members.insert(name, member);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(misspell_upper_case),
        _ => {}
    }
}
