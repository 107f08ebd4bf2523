//! What an update changes, and refusing the changes that no update may make.

use std::fmt::Display;

use super::Field;
use crate::document::{Equality, Node, is_zero};
use crate::error::Reason;
use crate::quantity;
use crate::schema::{Scalar, Shape, TypeId};

/// A message names this many changes, and counts the rest.
const MAX_LISTED_CHANGES: usize = 20;

/// What goes with an object of this kind when it is deleted, if any data does.
pub(crate) fn data_held_by(group: &str, kind: &str) -> Option<&'static str> {
    match (group, kind) {
        ("", "Namespace") => Some("every object in it, with the data of its claims"),
        ("", "PersistentVolumeClaim") => Some("its data, unless its volume is retained"),
        ("", "PersistentVolume") => Some("its data, unless its reclaim policy retains that"),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            Some("every object of its kind, in all namespaces")
        }
        _ => None,
    }
}

impl<'a> Field<'a> {
    /// Reports a change that no update can make.
    pub(crate) fn refuse_change(self, reason: Reason, detail: impl Display) {
        self.error_with_cure(reason, detail, self.cure_for_change());
    }

    fn cure_for_change(self) -> &'static str {
        let kind = self.context().kind;
        match data_held_by(kind.group(), &kind.name) {
            None => "to change it, delete the object and create it again",
            Some(_) => {
                "to change it, save its data, and then delete the object and create it again"
            }
        }
    }

    /// Whether this is an update that changes the field's meaning: `1Gi` is `1024Mi`.
    pub(crate) fn is_changed(self) -> bool {
        !self.changes(&[]).is_empty()
    }

    pub(crate) fn immutable(self) -> Self {
        self.immutable_except(Reason::Invalid, &[], "field is immutable")
    }

    /// As [`immutable`](Self::immutable), where the server calls the change forbidden.
    pub(crate) fn forbid_changes(self) -> Self {
        self.immutable_except(Reason::Forbidden, &[], "field is immutable")
    }

    /// Refuses every change below this field, apart from those in `mutable`, as one error. The
    /// server names only this field. Our path is the first change, and the message lists them all.
    ///
    /// `mutable` holds keys joined by dots, with no word for a list's items: `containers.image`.
    pub(crate) fn immutable_except(
        self,
        reason: Reason,
        mutable: &[&str],
        rule: impl Display,
    ) -> Self {
        self.refuse_changes(reason, &self.changes(mutable), rule);
        self
    }

    /// The deepest fields that an update changes at or below this one, apart from `mutable`.
    pub(crate) fn changes(self, mutable: &[&str]) -> Vec<Self> {
        let mut found = Vec::new();
        if self.is_update() && !is_same(self.value, self.old) {
            let ty = self.ty().filter(|_| !self.context().kind.custom);
            self.collect_changes(ty, mutable, &mut found);
        }
        found
    }

    /// Reports `changes`, which lie at or below this field, if there are any.
    pub(crate) fn refuse_changes(self, reason: Reason, changes: &[Self], rule: impl Display) {
        let Some(first) = changes.first() else { return };
        let own_path = self.path();
        let mut listed = Vec::new();
        for change in changes.iter().take(MAX_LISTED_CHANGES) {
            let [old, new] = [change.old, change.value].map(|value| match value {
                Node::Null => "unset".to_owned(),
                value => change.shown(value),
            });
            // The error's own path already names a change of this very field.
            let path = change.path();
            let subject: &dyn Display = if path == own_path { &"it" } else { &path };
            listed.push(format!("{subject} would change from {old} to {new}"));
        }
        if changes.len() > MAX_LISTED_CHANGES {
            listed.push(format!("and {} more", changes.len() - MAX_LISTED_CHANGES));
        }
        let addition = format!(": {}", listed.join("; "));
        first.reported_on(self).error_with_addition(
            reason,
            rule,
            &addition,
            self.cure_for_change(),
        );
    }

    /// This field's two values are spelled differently.
    fn collect_changes(self, ty: Option<TypeId>, mutable: &[&str], found: &mut Vec<Self>) {
        let schema = self.context().schema;
        let Some(ty) = ty else { return found.push(self) };
        match (&schema.ty(ty).shape, self.value, self.old) {
            (Shape::Scalar(Scalar::Quantity), Node::Str(new), Node::Str(old))
                if quantity::equal(new, old) => {}
            (Shape::List(_), new, old) if is_zero(new) && is_zero(old) => {}
            (Shape::List(list), Node::List(new), Node::List(old)) if new.len() == old.len() => {
                for item in self.items().filter(|item| !is_same(item.value, item.old)) {
                    item.collect_changes(Some(list.item), mutable, found);
                }
            }
            // An absent map is an empty one, but an absent struct is a nil pointer.
            (Shape::Object(object), new, old)
                if object.values.is_some()
                    || !mutable.is_empty()
                    || !(new.is_null() || old.is_null()) =>
            {
                for (key, member) in self.members().chain(self.removed_entries()) {
                    if is_same(member.value, member.old) || mutable.contains(&key) {
                        continue;
                    }
                    let below = |keys: &&'_ str| {
                        keys.starts_with(key) && keys[key.len()..].starts_with('.')
                    };
                    let below: Vec<_> = mutable
                        .iter()
                        .copied()
                        .filter(below)
                        .map(|it| &it[key.len() + 1..])
                        .collect();
                    let ty = object.field(key).map(|field| field.ty).or(object.values);
                    member.collect_changes(ty, &below, found);
                }
            }
            _ => found.push(self),
        }
    }
}

fn is_same(new: Node<'_>, old: Node<'_>) -> bool {
    new.same(old) || Equality::Numeric.holds(new, old)
}
