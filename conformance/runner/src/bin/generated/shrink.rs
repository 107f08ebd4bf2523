//! Cuts a failing case down to what makes it fail.

use kubepatch_conformance::case::Case;
use kubepatch_conformance::types::Field;
use serde_json::Value;

/// Removes members and items, one at a time, for as long as `fails` holds.
pub(crate) fn shrink(mut case: Case, mut fails: impl FnMut(&Case) -> bool) -> Case {
    loop {
        let before = case.documents.clone();
        for document in 0..case.documents.len() {
            let mut position = 0;
            loop {
                let mut smaller = case.clone();
                if !remove(
                    &mut smaller.documents[document],
                    &mut position.clone(),
                    None,
                    &case.root,
                ) {
                    break;
                }
                if fails(&smaller) {
                    case = smaller;
                } else {
                    position += 1;
                }
            }
        }
        if case.documents == before {
            return case;
        }
    }
}

/// Removes the value that has `skip` others before it. What makes an object valid stays.
fn remove(value: &mut Value, skip: &mut usize, key: Option<&str>, field: &Field) -> bool {
    let is_next = |skip: &mut usize| skip.checked_sub(1).map(|rest| *skip = rest).is_none();
    match value {
        Value::Object(members) => {
            let mut names: Vec<String> = members.keys().cloned().collect();
            names.retain(|name| ![Some("apiVersion"), Some("kind"), key].contains(&Some(name)));
            names.iter().any(|name| {
                if is_next(skip) {
                    return members.remove(name).is_some();
                }
                remove(&mut members[name], skip, None, field.member(name))
            })
        }
        Value::Array(items) => (0..items.len()).any(|index| {
            if is_next(skip) {
                items.remove(index);
                return true;
            }
            remove(&mut items[index], skip, field.merge_key.as_deref(), field.item())
        }),
        _ => false,
    }
}
