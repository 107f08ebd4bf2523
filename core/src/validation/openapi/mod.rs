//! Validates a custom resource by the schema of its CustomResourceDefinition.

mod constraints;
mod declaration;
pub(crate) mod field_path;
mod formats;
mod numbers;
mod ratchet;
mod rules;
mod structural;
mod structure;
mod violation;

pub(crate) use formats::is_checked as is_format_checked;
pub(crate) use structural::{JsonType, Structural};

use super::Field;
use crate::cel::{Budget, ListType, identity};
use crate::document::{Arena, Map, Node, json};
use crate::error::Reason;
use crate::schema::{Constraints, Name, Scale, Source};

pub(crate) const NO_DEFAULTS: &str =
    "OpenAPI v2 leaves out defaults; load the CRD or the v3 document";

/// After an error with one of these reasons, a server evaluates no rule.
const BLOCKING: [Reason; 5] =
    [Reason::NotSupported, Reason::Required, Reason::TooLong, Reason::TooMany, Reason::TypeInvalid];

/// Tests of controllers match on these words.
const RULES_WERE_SKIPPED: &str = "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation";

/// What the checks of one write share.
pub(crate) struct Validator {
    /// For rules, patterns and branches.
    budget: Budget,
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Resource,
    /// A resource whose schema does not tell the defaults that a server would have filled in.
    UndefaultedResource,
    /// A `default` of a CustomResourceDefinition.
    Default,
}

/// All that a server checks of a custom resource, besides its metadata.
pub(crate) fn custom_resource(object: Field<'_>) {
    let context = object.context();
    let Some(constraints) = &context.kind.constraints else { return };
    let schema = compiled(constraints);
    let old = context.live.map(Node::Map);
    let subject = match constraints.source {
        Source::OpenApiV2 => Subject::UndefaultedResource,
        Source::Definition | Source::OpenApiV3 => Subject::Resource,
    };
    let mut validator = Validator { budget: Budget::default(), subject };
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
        scale_paths(scale, object);
    }
    if !to_status && schema.reaches.embedded {
        structure::embedded_resources(schema, object);
    }
    if schema.reaches.unique_lists {
        unique_lists(schema, object, old);
    }
    let blocking = object.reasons().iter().filter(|reason| BLOCKING.contains(reason)).count();
    if schema.reaches.rules && blocking > unknown_fields {
        named(object).holding(Node::Null).invalid(RULES_WERE_SKIPPED);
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
                if is_duplicate { "" } else { "an item of a list with keys must be an object" },
            );
        }
    }
}

fn scale_paths<'a>(scale: &'a Scale, object: Field<'a>) {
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
    const COUNT: &str = "should be an integer from 0 to 2147483647";
    if object.context().subresource != "status" {
        check(&scale.spec_replicas, is_count, COUNT);
    }
    check(&scale.status_replicas, is_count, COUNT);
    check(&scale.label_selector, |value| value.as_str().is_some(), "should be a string");
}

/// Where in a resource a default stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// At or below `apiVersion`, `kind` or `metadata`, whose fields the schema need not declare.
    Metadata,
    Content,
}

impl Validator {
    pub(crate) fn for_defaults() -> Self {
        Self { budget: Budget::default(), subject: Subject::Default }
    }

    /// Checks a `default` of a CustomResourceDefinition against the schema that holds it.
    pub(crate) fn default_value<'a>(
        &mut self,
        schema: &'a Structural,
        default: Field<'a>,
        part: Part,
    ) {
        if part == Part::Content && structure::has_unknown_fields(schema, default.value) {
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
