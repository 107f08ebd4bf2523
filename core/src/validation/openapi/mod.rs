//! Validates a custom resource by the schema of its CustomResourceDefinition.

mod constraints;
pub(crate) mod field_path;
mod formats;
mod ratchet;
mod rules;
mod structural;
mod structure;
mod violation;

use std::fmt::Write;

pub(crate) use formats::format_check;
pub(crate) use structural::{Expression, JsonType, ListType, Structural};

use super::Field;
use super::cel::MAX_WRITE_STEPS;
use crate::document::{Arena, Map, Node, json};
use crate::error::Reason;
use crate::schema::{Constraints, Name, Scale, Source};
use crate::sort::Sort;

pub(crate) const NO_DEFAULTS: &str =
    "OpenAPI v2 leaves out defaults; load the CRD or the v3 document";

/// After an error with one of these reasons, a server evaluates no rule.
const BLOCKING: [Reason; 5] =
    [Reason::NotSupported, Reason::Required, Reason::TooLong, Reason::TooMany, Reason::TypeInvalid];

/// What the checks of one write share.
pub(crate) struct Validator {
    /// How many are left for rules, patterns and branches.
    steps: u64,
    lacks_defaults: bool,
    ratchets: bool,
}

/// All that a server checks of a custom resource, besides its metadata.
pub(crate) fn custom_resource(object: Field<'_>) {
    let context = object.context();
    let Some(constraints) = &context.kind.constraints else { return };
    let schema = compiled(constraints);
    let old = context.live.map(Node::Map);
    let mut validator = Validator {
        steps: MAX_WRITE_STEPS,
        lacks_defaults: constraints.source == Source::OpenApiV2,
        ratchets: true,
    };
    // Unknown fields have the reason `NotSupported`, and are no part of a server's validation.
    let unknown_fields = object.reasons().iter().filter(|&&it| it == Reason::NotSupported).count();
    let to_status = context.subresource == "status";
    if !to_status {
        validator.constraints(schema, object, old);
    } else if let Some(schema) =
        schema.property("status").filter(|_| object.value.get("status").is_some())
    {
        validator.constraints(schema, object.get("status"), old.and_then(|old| old.get("status")));
    }
    if let Some(scale) =
        context.kind.scale.as_ref().filter(|_| constraints.source == Source::Definition)
    {
        scale_paths(scale, object, to_status);
    }
    if !to_status && schema.reaches.embedded {
        structure::embedded_resources(schema, object);
    }
    if schema.reaches.unique_lists {
        unique_lists(schema, object, old);
    }
    let blocking = object.reasons().iter().filter(|reason| BLOCKING.contains(reason)).count();
    if schema.reaches.rules && blocking > unknown_fields {
        named(object).holding(Node::Null).invalid(
            "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation",
        );
    } else {
        validator.rules(schema, object, old);
    }
}

fn compiled(constraints: &Constraints) -> &Structural {
    constraints.compiled(|text| {
        let arena = Arena::new();
        // The text was written from a tree, so it parses.
        Structural::of_resource(
            json::parse(&arena, text).ok().and_then(Node::as_map).unwrap_or(Map::EMPTY),
        )
    })
}

/// Duplicates in the live object switch this check off for the whole update.
fn unique_lists<'a>(schema: &'a Structural, object: Field<'a>, old: Option<Node<'a>>) {
    let errors = |object| {
        let mut found = Vec::new();
        structure::list_errors(schema, object, &mut found);
        found
    };
    let found = errors(object);
    if !found.is_empty() && old.is_none_or(|old| errors(object.holding(old)).is_empty()) {
        for (item, reason) in found {
            let is_duplicate = reason == Reason::Duplicate;
            item.error(
                reason,
                if is_duplicate { "" } else { "must be an object for an array of list-type map" },
            );
        }
    }
}

fn scale_paths<'a>(scale: &'a Scale, object: Field<'a>, to_status: bool) {
    let check = |keys: &'a [Name], fits: fn(Node<'_>) -> bool, rule| {
        let mut field = object;
        for (at, key) in keys.iter().enumerate() {
            let is_last = at + 1 == keys.len();
            let Some(value) = field.value.get(key) else { return };
            field = field.get(key);
            if !(if is_last { fits(value) } else { value.is_null() || value.as_map().is_some() }) {
                return field
                    .reported_as(object.context().arena.str(&format!(".{}", keys.join("."))))
                    .invalid(rule);
            }
        }
    };
    let is_count = |value: Node<'_>| {
        value.as_int().is_some_and(|count| (0..=i32::MAX.into()).contains(&count))
    };
    for keys in [&scale.spec_replicas, &scale.status_replicas].into_iter().skip(to_status.into()) {
        check(keys, is_count, "should be an integer from 0 to 2147483647");
    }
    check(&scale.label_selector, |value| value.as_str().is_some(), "should be a string");
}

impl Validator {
    pub(crate) fn for_defaults() -> Self {
        Self { steps: MAX_WRITE_STEPS, lacks_defaults: false, ratchets: false }
    }

    /// Checks a `default` of a CustomResourceDefinition against the schema that holds it.
    pub(crate) fn default_value<'a>(
        &mut self,
        schema: &'a Structural,
        default: Field<'a>,
        is_metadata: bool,
    ) {
        if !is_metadata && structure::has_unknown_fields(schema, default.value, false) {
            default.invalid("must not have unknown fields");
        }
        // Rules see a default both as an update that changes nothing, and as a new value.
        let stages: [&dyn Fn(&mut Self); 4] = [
            &|_| structure::embedded_resources(schema, default),
            &|this| this.constraints(schema, default, None),
            &|this| this.rules(schema, default, Some(default.value)),
            &|this| this.rules(schema, default, None),
        ];
        for stage in stages {
            if !default.passes(|_| stage(self)) {
                break;
            }
        }
    }
}

/// A server calls the root `<nil>`.
fn named(field: Field<'_>) -> Field<'_> {
    if field.is_root() { field.reported_as("<nil>") } else { field }
}

/// A text that equal values share, and no others. It ends in a comma, so that several can be joined.
pub(crate) fn identity(value: Node<'_>) -> String {
    fn write(text: &mut String, value: Node<'_>) {
        match value {
            Node::Float(number) if number.fract() == 0.0 => _ = write!(text, "{}", number + 0.0),
            Node::List(items) => {
                text.push('[');
                items.into_iter().for_each(|item| write(text, item));
                text.push(']');
            }
            Node::Map(members) => {
                let mut sorted = members.to_vec();
                sorted.order_by_key(|member| member.key);
                text.push('{');
                for member in sorted {
                    *text += &json::write(member.key.into());
                    text.push(':');
                    write(text, member.value);
                }
                text.push('}');
            }
            scalar => *text += &json::write(scalar),
        }
        text.push(',');
    }
    let mut text = String::new();
    write(&mut text, value);
    text
}
