//! What Kubernetes' extensions demand: unique list items, embedded resources, and known fields.

use super::{ListType, Structural, identity};
use crate::document::Node;
use crate::document::hash::HashMap;
use crate::error::Reason;
use crate::validation::{Field, formats, metadata};

/// The items or members that have a schema, and for which `wanted` holds. A map's are `[key]`.
pub(super) fn children<'a>(
    schema: &'a Structural,
    field: Field<'a>,
    wanted: fn(&Structural) -> bool,
    visit: &mut dyn FnMut(&'a Structural, Field<'a>, Option<&'a str>),
) {
    // Plain loops, as unoptimised iterator adapters would each add a frame to every level.
    if let Some(items) = schema.items.as_deref().filter(|items| wanted(items)) {
        for item in field.items() {
            visit(items, item, None);
        }
    }
    let values = schema.values();
    for (key, member) in field.members_or_entries(values.is_some()) {
        if let Some(schema) = values.or_else(|| schema.property(key)).filter(|it| wanted(it)) {
            visit(schema, member, Some(key));
        }
    }
}

/// Finds the second item with each identity in sets and keyed lists, and items that have no keys.
pub(super) fn list_errors<'a>(
    schema: &'a Structural,
    field: Field<'a>,
    found: &mut Vec<(Field<'a>, Reason)>,
) {
    let arena = field.context().arena;
    let is_keyless = |item: &Field<'_>| item.is_set() && item.value.as_map().is_none();
    let mut seen = HashMap::<String, usize>::default();
    let mut count = |item: Field<'a>| {
        let count = seen.entry(identity(item.value)).or_default();
        *count += 1;
        found.extend((*count == 2).then_some((item, Reason::Duplicate)));
    };
    match &schema.list_type {
        ListType::Atomic => {}
        ListType::Set => field.items().for_each(count),
        ListType::Map(keys) => match field.items().find(is_keyless) {
            Some(item) => found.push((item, Reason::Invalid)),
            None => field.items().for_each(|item| {
                let given =
                    keys.iter().filter_map(|key| Some((&**key, item.value.get(key)?).into()));
                count(item.holding(arena.map_last_wins(&given.collect::<Vec<_>>())));
            }),
        },
    }
    children(schema, field, |it| it.reaches.unique_lists, &mut |schema, child, _| {
        list_errors(schema, child, found);
    });
}

pub(super) fn embedded_resources<'a>(schema: &'a Structural, field: Field<'a>) {
    if schema.embedded && field.value.as_map().is_some() {
        type_name(field, "apiVersion", |text| match text.matches('/').count() {
            0 | 1 => Ok(()),
            _ => Err("unexpected GroupVersion string"),
        });
        type_name(field, "kind", |text| formats::dns_1035_label(&text.to_lowercase()));
        if let Some(metadata) = field.optional("metadata") {
            metadata::embedded_meta(metadata);
        }
    }
    children(schema, field, |it| it.reaches.embedded, &mut |schema, child, _| {
        embedded_resources(schema, child);
    });
}

fn type_name<'a>(resource: Field<'a>, key: &'a str, format: formats::Format) {
    let field = resource.get(key);
    match resource.value.get(key) {
        None => field.missing(""),
        Some(Node::Str("")) => field.invalid("must not be empty"),
        Some(Node::Str(text)) => _ = format(text).map_err(|rule| field.invalid(rule)),
        Some(_) => field.invalid("must be a string"),
    }
}

/// Whether pruning would remove anything from `value`.
pub(crate) fn has_unknown_fields(schema: &Structural, value: Node<'_>) -> bool {
    holds_unknown_field(schema, value, Unknown::Pruned)
}

/// What becomes of an unknown field.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unknown {
    Pruned,
    Preserved,
}

/// A list hands down to its items that it preserves unknown fields. An object does not.
fn holds_unknown_field(schema: &Structural, value: Node<'_>, inherited: Unknown) -> bool {
    let unknown = if schema.preserves_unknown_fields { Unknown::Preserved } else { inherited };
    match (value, &schema.items) {
        (Node::List(items), Some(schema)) => {
            items.iter().any(|&item| holds_unknown_field(schema, item, unknown))
        }
        (Node::Map(members), _) => members.iter().any(|member| match schema.member(member.key) {
            _ if schema.is_resource && matches!(member.key, "apiVersion" | "kind" | "metadata") => {
                false
            }
            Some(schema) => has_unknown_fields(schema, member.value),
            None => unknown == Unknown::Pruned && schema.allows_additional.is_none(),
        }),
        _ => false,
    }
}
