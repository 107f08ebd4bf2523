//! What a right result is, said without reference to how kubepatch computes it.

use std::collections::BTreeSet;

use kubepatch::PatchType;
use serde_json::{Map, Value, json};

use crate::case::{Answer, Case, Op};
use crate::types::{Field, Shape};

/// Says what is wrong, if anything is.
pub type Finding = Result<(), String>;

/// Equality of JSON, in which 7.0 is 7 as Go prints it so. No int64 is rounded.
#[must_use]
pub fn equal(a: &Value, b: &Value) -> bool {
    alike(a, b, false)
}

/// The same, but a null member counts as absent. [`is_right`] also checks where nulls come from.
#[must_use]
pub fn equivalent(a: &Value, b: &Value) -> bool {
    alike(a, b, true)
}

fn alike(a: &Value, b: &Value, skip_nulls: bool) -> bool {
    match (a, b) {
        (Value::Object(left), Value::Object(right)) => {
            let is_member = |value: &&Value| !(skip_nulls && value.is_null());
            let count = |members: &Map<String, Value>| members.values().filter(is_member).count();
            count(left) == count(right)
                && left.iter().filter(|(_, value)| is_member(value)).all(|(key, value)| {
                    right.get(key).is_some_and(|other| alike(value, other, skip_nulls))
                })
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b, skip_nulls))
        }
        (Value::Number(a), Value::Number(b)) => {
            let are_floats = a.is_f64() || b.is_f64() || !a.is_i64() && !b.is_i64();
            if are_floats { a.as_f64() == b.as_f64() } else { a == b }
        }
        _ => a == b,
    }
}

/// Fails with the message unless the condition holds.
///
/// # Errors
/// The message.
pub fn require(condition: bool, message: &str) -> Finding {
    if condition { Ok(()) } else { Err(message.to_owned()) }
}

/// JSON text in any layout gives the answer that `Value`s give. Returns it.
///
/// # Errors
/// Both answers, where they differ.
pub fn answer_in_every_form(case: &Case) -> Result<Answer, String> {
    let answer = case.answer();
    let mut texts: Vec<_> = case.documents.iter().map(Value::to_string).collect();
    for second in [texts[1].clone(), format!("{:#}", case.documents[1])] {
        texts[1] = second;
        let from_text = case.answer_to_text(&texts);
        if !from_text.agrees_with(&answer) {
            return Err(format!("values give {answer:?} but text gives {from_text:?}"));
        }
    }
    Ok(answer)
}

/// The object that a diff's patch is meant for.
#[must_use]
pub fn target(case: &Case) -> &Value {
    &case.documents[if case.op == Op::Diff3 { 2 } else { 0 }]
}

/// Whether a diff of these documents is asked to delete `resourceVersion`, which only a faithful one does.
#[must_use]
pub fn drops_version(documents: &[Value]) -> bool {
    let version = |document: &Value| document.pointer("/metadata/resourceVersion").cloned();
    let modified = version(&documents[1]);
    modified.as_ref().is_none_or(Value::is_null) && documents.iter().any(|d| version(d).is_some())
}

/// Whether `result`, which a diff's patch made of its target, is what was asked for.
///
/// # Errors
/// What is missing from it, or should not be there.
pub fn is_right(case: &Case, result: &Value) -> Finding {
    let no_schema = Field::default();
    let root = if case.patch_type == PatchType::Strategic { &case.root } else { &no_schema };
    is_right_for(&case.documents, root, result)
}

/// The same for the two or three documents of a diff, whose type is `root`.
///
/// # Errors
/// What is missing from the result, or should not be there.
pub fn is_right_for(documents: &[Value], root: &Field, result: &Value) -> Finding {
    let mut all: Vec<Value> = documents.iter().chain([result]).cloned().collect();
    if drops_version(documents) {
        all.iter_mut().for_each(forget_version);
        if all[1]["metadata"].is_null() {
            // To keep the version, a patch empties `metadata`: a three-way one, of its own fields only.
            let may_stay =
                |metadata: &Value| documents.len() == 3 || equivalent(metadata, &json!({}));
            for object in all.iter_mut().filter_map(Value::as_object_mut) {
                object.retain(|name, member| !(name == "metadata" && may_stay(member)));
            }
        }
    }
    if let [original, modified, current, result] = &all[..] {
        ThreeWay { original, modified, current, result }.check(root, false)?;
        return has_no_new_null(result, &[modified, current], root);
    }
    require(equivalent(&all[1], &all[2]), "the result is not the modified object")?;
    has_no_new_null(&all[2], &[&all[1]], root)
}

/// A patch cannot always write a null, but it must leave none that no source has at that place.
fn has_no_new_null(result: &Value, sources: &[&Value], field: &Field) -> Finding {
    match result {
        Value::Object(members) => members.iter().try_for_each(|(name, member)| {
            let inner: Vec<_> = sources.iter().filter_map(|source| source.get(name)).collect();
            let finding = if member.is_null() {
                require(inner.contains(&member), " is a null that nobody wrote")
            } else {
                has_no_new_null(member, &inner, field.member(name))
            };
            finding.map_err(|what| format!(".{name}{what}"))
        }),
        Value::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
            // In a three-way result, the item of a merged list has no fixed position.
            let has_moved = sources.len() > 1 && field.merge;
            let is_source = |(at, other): &(usize, &Value)| {
                if has_moved {
                    equivalent(field.key_of(other), field.key_of(item))
                } else {
                    *at == index
                }
            };
            let lists = sources.iter().filter_map(|source| source.as_array());
            let others = lists.flat_map(|list| list.iter().enumerate()).filter(is_source);
            let inner: Vec<_> = others.map(|(_, other)| other).collect();
            has_no_new_null(item, &inner, field.item()).map_err(|what| format!("[{index}]{what}"))
        }),
        _ => Ok(()),
    }
}

/// Takes the `resourceVersion` out.
pub fn forget_version(document: &mut Value) {
    if let Some(Value::Object(metadata)) = document.get_mut("metadata") {
        metadata.remove("resourceVersion");
    }
}

/// The values at one place of a three-way diff. An absent one is null.
#[derive(Clone, Copy)]
struct ThreeWay<'v> {
    original: &'v Value,
    modified: &'v Value,
    current: &'v Value,
    result: &'v Value,
}

impl<'v> ThreeWay<'v> {
    fn map(self, step: impl Fn(&'v Value) -> &'v Value) -> Self {
        ThreeWay {
            original: step(self.original),
            modified: step(self.modified),
            current: step(self.current),
            result: step(self.result),
        }
    }

    fn check(self, field: &Field, retain_keys: bool) -> Finding {
        match (self.modified, self.result) {
            (Value::Null, result) if !self.original.is_null() => {
                require(result.is_null(), " was not deleted")
            }
            (Value::Null, result) => {
                require(equivalent(result, self.current), " is not as another writer left it")
            }
            (Value::Object(_), Value::Object(_)) if !field.replace => {
                self.check_members(field, retain_keys || field.retain_keys)
            }
            (Value::Array(_), Value::Array(_)) if field.merge => self.check_items(field),
            (modified, result) => require(equivalent(modified, result), " is not as modified"),
        }
    }

    fn check_members(self, field: &Field, retain_keys: bool) -> Finding {
        let documents = [self.modified, self.current, self.result];
        // Kubernetes has no rules for the values of a map with free keys, so their lists are atomic.
        let (has_free_keys, no_rules) = (matches!(field.shape, Shape::Map(_)), Field::default());
        let inner = |name| if has_free_keys { &no_rules } else { field.member(name) };
        let names = documents.into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        for name in names.collect::<BTreeSet<_>>() {
            let member = self.map(|object| &object[name]);
            // A null asks for a deletion, and under retainKeys so does silence.
            let may_go =
                retain_keys || [self.original, self.modified].iter().any(|d| d.get(name).is_some());
            let went = member.modified.is_null() && member.result.is_null();
            if !(may_go && went) {
                member.check(inner(name), false).map_err(|what| format!(".{name}{what}"))?;
            }
        }
        Ok(())
    }

    fn check_items(self, list: &Field) -> Finding {
        let items = |list: &'v Value| list.as_array().into_iter().flatten();
        let mut rest = items(self.result);
        let in_order =
            items(self.modified).all(|wanted| rest.any(|item| holds(item, wanted, list.item())));
        require(in_order, " lacks an item of modified, or has them out of order")?;

        for key in items(self.current).chain(items(self.result)).map(|item| list.key_of(item)) {
            let with_key = |all| {
                items(all).filter(|item| equivalent(list.key_of(item), key)).collect::<Vec<_>>()
            };
            let groups = [self.original, self.modified, self.current, self.result].map(with_key);
            let [original, modified, current, result] = &groups;
            let finding = if groups.iter().all(|group| group.len() < 2) {
                let item = self.map(|all| with_key(all).first().copied().unwrap_or(&Value::Null));
                item.check(list.item(), list.retain_keys)
            } else if original.is_empty() && modified.is_empty() {
                let kept = current.len() == result.len()
                    && current.iter().zip(result).all(|(a, b)| equivalent(a, b));
                require(kept, " are not as another writer left them")
            } else {
                // Which of several items with one key is whose is open, unless nobody else came.
                let untouched = original == current;
                require(!untouched || result.len() == modified.len(), " are too many")
            };
            finding.map_err(|what| format!("[{key}]{what}"))?;
        }
        Ok(())
    }
}

/// Whether `value` has all that `wanted` has.
fn holds(value: &Value, wanted: &Value, field: &Field) -> bool {
    match (value, wanted) {
        (Value::Object(_), Value::Object(members)) => members.iter().all(|(name, member)| {
            member.is_null() || holds(&value[name], member, field.member(name))
        }),
        (Value::Array(items), Value::Array(wanted)) if field.merge => {
            let mut rest = items.iter();
            wanted.iter().all(|wanted| rest.any(|item| holds(item, wanted, field.item())))
        }
        _ => equivalent(value, wanted),
    }
}

/// Checks a case against the promises that need no reference, applying patches with kubepatch.
///
/// # Errors
/// The promise that is broken.
pub fn check_alone(case: &Case) -> Finding {
    let answer = answer_in_every_form(case)?;
    if case.op == Op::Patch || case.faithful || case.op == Op::Diff3 && case.oddities.faults {
        return Ok(());
    }
    match &answer {
        Answer::Document(patch) => match case.with(Op::Patch, &[target(case), patch]).answer() {
            Answer::Document(result) => is_right(case, &result),
            failure => Err(format!("the patch {patch} does not apply: {failure:?}")),
        },
        Answer::Conflict => require(!case.overwrite, "a conflict in spite of overwrite"),
        _ => require(case.oddities.faults, &format!("valid objects give {answer:?}")),
    }
}
