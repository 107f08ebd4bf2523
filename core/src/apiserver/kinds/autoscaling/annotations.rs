//! The JSON in which version 1 keeps the fields of version 2 that it lacks.
//!
//! The tables give each field its name in the annotation and its place in version 2. They are in the
//! order in which the server writes them, as an annotation is compared as text.

use self::Absent::*;
use crate::apiserver::kinds::strategy::Keys;
use crate::document::{Arena, Map, Member, Node, json};
use crate::sort::Sort;

pub(super) struct Field {
    name: &'static str,
    place: Keys,
    absent: Absent,
    /// The fields of the struct that it holds, or of each struct in its list.
    inside: &'static [Field],
}

/// How Go writes a field that is not set.
#[derive(Clone, Copy)]
enum Absent {
    Omitted,
    Null,
    /// It is no pointer, so it always has a value.
    Zero(&'static str),
}

const fn field(name: &'static str, place: Keys, absent: Absent) -> Field {
    Field { name, place, absent, inside: &[] }
}

const fn nested(
    name: &'static str,
    place: Keys,
    absent: Absent,
    inside: &'static [Field],
) -> Field {
    Field { name, place, absent, inside }
}

const fn selector(name: &'static str) -> Field {
    nested(name, &["metric", "selector"], Omitted, SELECTOR)
}

const SELECTOR: &[Field] = &[
    field("matchLabels", &["matchLabels"], Omitted),
    nested("matchExpressions", &["matchExpressions"], Omitted, REQUIREMENT),
];
const REQUIREMENT: &[Field] = &[
    field("key", &["key"], Zero("")),
    field("operator", &["operator"], Zero("")),
    field("values", &["values"], Omitted),
];
const REFERENCE: &[Field] =
    &[field("kind", &["kind"], Zero("")), NAME, field("apiVersion", &["apiVersion"], Omitted)];
const TYPE: Field = field("type", &["type"], Zero(""));
const NAME: Field = field("name", &["name"], Zero(""));
const CONTAINER: Field = field("container", &["container"], Zero(""));
const METRIC_NAME: Field = field("metricName", &["metric", "name"], Zero(""));
const DESCRIBED: Field = nested("target", &["describedObject"], Omitted, REFERENCE);

const TARGET_VALUE: Keys = &["target", "value"];
const TARGET_AVERAGE: Keys = &["target", "averageValue"];
const TARGET_UTILIZATION: Field =
    field("targetAverageUtilization", &["target", "averageUtilization"], Omitted);
const OPTIONAL_TARGET_AVERAGE: Field = field("targetAverageValue", TARGET_AVERAGE, Omitted);

#[rustfmt::skip]
pub(super) const METRIC: &[Field] = &[
    TYPE,
    nested("object", &["object"], Omitted, &[
        DESCRIBED, METRIC_NAME, field("targetValue", TARGET_VALUE, Zero("0")),
        selector("selector"), field("averageValue", TARGET_AVERAGE, Omitted),
    ]),
    nested("pods", &["pods"], Omitted, &[
        METRIC_NAME, field("targetAverageValue", TARGET_AVERAGE, Zero("0")), selector("selector"),
    ]),
    nested("resource", &["resource"], Omitted, &[NAME, TARGET_UTILIZATION, OPTIONAL_TARGET_AVERAGE]),
    nested("containerResource", &["containerResource"], Omitted, &[
        NAME, TARGET_UTILIZATION, OPTIONAL_TARGET_AVERAGE, CONTAINER,
    ]),
    nested("external", &["external"], Omitted, &[
        METRIC_NAME, selector("metricSelector"), field("targetValue", TARGET_VALUE, Omitted),
        OPTIONAL_TARGET_AVERAGE,
    ]),
];

const CURRENT_AVERAGE: Keys = &["current", "averageValue"];
const CURRENT_VALUE: Field = field("currentValue", &["current", "value"], Zero("0"));
const REQUIRED_CURRENT_AVERAGE: Field = field("currentAverageValue", CURRENT_AVERAGE, Zero("0"));
const CURRENT_UTILIZATION: Field =
    field("currentAverageUtilization", &["current", "averageUtilization"], Omitted);

#[rustfmt::skip]
pub(super) const CURRENT_METRIC: &[Field] = &[
    TYPE,
    nested("object", &["object"], Omitted, &[
        DESCRIBED, METRIC_NAME, CURRENT_VALUE, selector("selector"),
        field("averageValue", CURRENT_AVERAGE, Omitted),
    ]),
    nested("pods", &["pods"], Omitted, &[METRIC_NAME, REQUIRED_CURRENT_AVERAGE, selector("selector")]),
    nested("resource", &["resource"], Omitted, &[NAME, CURRENT_UTILIZATION, REQUIRED_CURRENT_AVERAGE]),
    nested("containerResource", &["containerResource"], Omitted, &[
        NAME, CURRENT_UTILIZATION, REQUIRED_CURRENT_AVERAGE, CONTAINER,
    ]),
    nested("external", &["external"], Omitted, &[
        METRIC_NAME, selector("metricSelector"), CURRENT_VALUE,
        field("currentAverageValue", CURRENT_AVERAGE, Omitted),
    ]),
];

pub(super) const CONDITION: &[Field] = &[
    TYPE,
    field("status", &["status"], Zero("")),
    field("lastTransitionTime", &["lastTransitionTime"], Null),
    field("reason", &["reason"], Omitted),
    field("message", &["message"], Omitted),
    field("observedGeneration", &["observedGeneration"], Omitted),
];

/// The server writes its internal type here, so these have the names of Go's fields.
pub(super) const BEHAVIOR: &[Field] = &[
    nested("ScaleUp", &["scaleUp"], Null, RULES),
    nested("ScaleDown", &["scaleDown"], Null, RULES),
];
const RULES: &[Field] = &[
    field("StabilizationWindowSeconds", &["stabilizationWindowSeconds"], Null),
    field("SelectPolicy", &["selectPolicy"], Null),
    nested("Policies", &["policies"], Null, POLICY),
    field("Tolerance", &["tolerance"], Null),
];
const POLICY: &[Field] = &[
    field("Type", &["type"], Zero("")),
    field("Value", &["value"], Omitted),
    field("PeriodSeconds", &["periodSeconds"], Omitted),
];

impl Field {
    /// `value`, or else the zero that stands for none.
    fn or_zero<'a>(&self, value: Option<Node<'a>>) -> Option<Node<'a>> {
        let zero = if let Zero(text) = self.absent { Some(text.into()) } else { None };
        value.filter(|value| !value.is_null()).or(zero)
    }
}

/// An annotation's value in the form of version 2. A wrong type stays, for decoding to refuse.
pub(super) fn read<'a>(arena: &'a Arena, fields: &[Field], value: Node<'a>) -> Node<'a> {
    match value {
        _ if fields.is_empty() => value,
        Node::List(items) => arena.list(items.into_iter().map(|it| read(arena, fields, it))).into(),
        Node::Map(given) => Node::Map(fields.iter().fold(Map::EMPTY, |result, field| {
            // `encoding/json` ignores the case of names.
            let member = given.iter().rfind(|member| member.key.eq_ignore_ascii_case(field.name));
            field.or_zero(member.map(|member| member.value)).map_or(result, |value| {
                result.with_at(arena, field.place, read(arena, field.inside, value))
            })
        })),
        _ => value,
    }
}

/// The annotation for a decoded value of version 2.
pub(super) fn write<'a>(arena: &'a Arena, fields: &[Field], value: Node<'a>) -> &'a str {
    let escape = |text: String, character: char| {
        text.replace(character, &format!("\\u{:04x}", u32::from(character)))
    };
    let text = json::write(renamed(arena, fields, value));
    arena.str(&['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(text, escape))
}

fn renamed<'a>(arena: &'a Arena, fields: &[Field], value: Node<'a>) -> Node<'a> {
    match value {
        Node::List(items) => {
            arena.list(items.into_iter().map(|item| renamed(arena, fields, item))).into()
        }
        Node::Map(labels) if fields.is_empty() => {
            let mut members = arena.collect(labels);
            members.order_by_key(|member| member.key);
            arena.finish_map(members).into()
        }
        Node::Map(given) => Node::Map(arena.map(fields.iter().filter_map(|field| {
            let null = matches!(field.absent, Null).then_some(Node::Null);
            let value = field.or_zero(given.get_at(field.place)).or(null)?;
            Some(Member { key: field.name, value: renamed(arena, field.inside, value) })
        }))),
        _ => value,
    }
}
