//! A custom resource's schema, in the form that validation walks.

use std::sync::{Arc, OnceLock};

use super::formats::{FormatCheck, format_check};
use crate::cel::{
    Declaration, Environment, Libraries, ListType, OldSelf, Problem, Program, Returns, identity,
};
use crate::document::{Decoded, Map, Node, json};
use crate::error::Reason;
use crate::release::RELEASES;
use crate::sort::Sort;
use crate::text::pattern::LazyPattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsonType {
    Array,
    Boolean,
    Integer,
    Number,
    Object,
    String,
}

impl JsonType {
    pub(crate) const NAMES: [&str; 6] =
        ["array", "boolean", "integer", "number", "object", "string"];

    fn named(name: &str) -> Option<Self> {
        let all =
            [Self::Array, Self::Boolean, Self::Integer, Self::Number, Self::Object, Self::String];
        all.into_iter().find(|ty| ty.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

#[derive(Default)]
pub(crate) struct Structural {
    pub(crate) ty: Option<JsonType>,
    pub(crate) format: Box<str>,
    pub(super) format_check: Option<FormatCheck>,
    pub(crate) nullable: bool,
    pub(crate) int_or_string: bool,
    pub(super) preserves_unknown_fields: bool,
    pub(super) embedded: bool,
    pub(super) has_default: bool,
    /// The root, or an embedded resource.
    pub(crate) is_resource: bool,
    /// Sorted by name.
    pub(super) properties: Vec<(Box<str>, Structural)>,
    pub(super) additional: Option<Box<Structural>>,
    /// `additionalProperties`, when it is a boolean.
    pub(super) allows_additional: Option<bool>,
    pub(crate) items: Option<Box<Structural>>,
    pub(crate) list_type: ListType,
    pub(super) limits: Option<Box<Limits>>,
    pub(crate) rules: Vec<Rule>,
    /// Whether this schema or one below it has each of these. They let a pass skip a subtree.
    pub(super) reaches: Reaches,
    /// What rules see of it, which is made when one first needs it.
    pub(super) declaration: OnceLock<Arc<Declaration>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Reaches {
    pub(super) rules: bool,
    pub(super) unique_lists: bool,
    pub(super) embedded: bool,
}

/// The constraints on a value, which most schemas lack.
#[derive(Default)]
pub(super) struct Limits {
    pub(super) required: Vec<Box<str>>,
    /// The [`identity`] of each value of `enum`, sorted.
    pub(super) allowed: Vec<String>,
    /// The values of `enum` in their order, as a message quotes them.
    pub(super) choices: Vec<String>,
    pub(super) pattern: Option<LazyPattern>,
    pub(super) minimum: Option<Bound>,
    pub(super) maximum: Option<Bound>,
    pub(super) multiple_of: Option<f64>,
    pub(super) length: Counts,
    pub(super) items: Counts,
    pub(super) properties: Counts,
    pub(super) all_of: Vec<Structural>,
    pub(super) any_of: Vec<Structural>,
    pub(super) one_of: Vec<Structural>,
    pub(super) not: Option<Box<Structural>>,
}

#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub(super) limit: f64,
    pub(super) is_exclusive: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) least: Option<i64>,
    pub(super) most: Option<i64>,
}

/// One of `x-kubernetes-validations`.
pub(crate) struct Rule {
    pub(super) test: Expression,
    pub(super) message: Box<str>,
    pub(super) message_expression: Option<Expression>,
    pub(super) reason: Reason,
    pub(super) field_path: Box<str>,
    pub(crate) old_self: OldSelf,
}

/// It is compiled when it is first needed.
pub(super) struct Expression {
    pub(super) source: Box<str>,
    returns: Returns,
    old_self: OldSelf,
    program: OnceLock<Result<Program, Problem>>,
}

impl Expression {
    fn new(source: &str, returns: Returns, old_self: OldSelf) -> Self {
        Self { source: source.trim().into(), returns, old_self, program: OnceLock::new() }
    }

    /// `schema` is the one that holds the rule. A server that serves it has the libraries that it
    /// needs, so those of the newest release will do.
    pub(super) fn program(&self, schema: &Structural) -> Result<&Program, &Problem> {
        let compile = || {
            let libraries = Libraries::stored(*RELEASES.end());
            let environment = Environment::for_rule(libraries, schema.declaration(), self.old_self);
            environment.compile(&self.source, self.returns)
        };
        self.program.get_or_init(compile).as_ref()
    }
}

impl Structural {
    /// Reads any JSON. A keyword of the wrong type constrains nothing.
    pub(crate) fn of_resource(schema: Map<'_>) -> Self {
        Self { is_resource: true, ..*Self::read(schema) }
    }

    /// Boxed, which keeps the frames of a deep recursion small.
    fn read(schema: Map<'_>) -> Box<Self> {
        let mut new = Self::without_children(schema);
        new.items = schema.get_map("items").map(Self::read);
        new.additional = schema.get_map("additionalProperties").map(Self::read);
        for member in schema.part(&["properties"]) {
            let child = Self::read(member.value.as_map().unwrap_or(Map::EMPTY));
            new.properties.push((member.key.into(), *child));
        }
        new.limits = Limits::read(schema);
        new.settle();
        new
    }

    fn without_children(schema: Map<'_>) -> Box<Self> {
        let embedded = flag(schema, "x-kubernetes-embedded-resource");
        Box::new(Self {
            // OpenAPI documents refer to ObjectMeta, and to nothing else.
            ty: JsonType::named(if refers(schema) { "object" } else { schema.text("type") }),
            format: schema.text("format").into(),
            format_check: schema.get_str("format").and_then(format_check),
            nullable: flag(schema, "nullable"),
            int_or_string: flag(schema, "x-kubernetes-int-or-string"),
            preserves_unknown_fields: flag(schema, "x-kubernetes-preserve-unknown-fields"),
            embedded,
            has_default: schema.get("default").is_some_and(|it| !it.is_null()),
            is_resource: embedded,
            allows_additional: schema.get("additionalProperties").and_then(Node::as_bool),
            list_type: match schema.text("x-kubernetes-list-type") {
                "set" => ListType::Set,
                "map" => ListType::Map(texts(schema, "x-kubernetes-list-map-keys")),
                _ => ListType::Atomic,
            },
            rules: schema.objects("x-kubernetes-validations").map(Rule::read).collect(),
            ..Self::default()
        })
    }

    fn settle(&mut self) {
        self.properties.order_by(|a, b| a.0.cmp(&b.0));
        let children = self.properties.iter().map(|property| &property.1);
        let children = children.chain(self.items.as_deref()).chain(self.additional.as_deref());
        let below = |has: fn(Reaches) -> bool| children.clone().any(|child| has(child.reaches));
        self.reaches = Reaches {
            rules: !self.rules.is_empty() || below(|it| it.rules),
            unique_lists: self.list_type != ListType::Atomic || below(|it| it.unique_lists),
            embedded: self.embedded || below(|it| it.embedded),
        };
    }

    pub(crate) fn property(&self, name: &str) -> Option<&Self> {
        let found = self.properties.binary_search_by(|property| (*property.0).cmp(name));
        found.ok().map(|at| &self.properties[at].1)
    }

    /// The schema of any member of an object.
    pub(crate) fn member(&self, name: &str) -> Option<&Self> {
        self.property(name).or(self.additional.as_deref())
    }

    /// The schema of each value, if this is a map and not an object with fields.
    pub(crate) fn values(&self) -> Option<&Self> {
        self.additional.as_deref().filter(|_| self.properties.is_empty() && !self.is_resource)
    }
}

impl Limits {
    fn read(schema: Map<'_>) -> Option<Box<Self>> {
        let is_limit = |key: &str| {
            ["min", "max"].iter().any(|start| key.starts_with(start))
                || key.ends_with("Of")
                || matches!(key, "required" | "enum" | "pattern" | "not")
        };
        let mut limits =
            schema.iter().any(|it| is_limit(it.key)).then(|| Self::of_scalars(schema))?;
        let Self { all_of, any_of, one_of, not, .. } = &mut *limits;
        for (key, branches) in [("allOf", all_of), ("anyOf", any_of), ("oneOf", one_of)] {
            for branch in schema.objects(key) {
                branches.push(*Structural::read(branch));
            }
        }
        *not = schema.get_map("not").map(Structural::read);
        Some(limits)
    }

    fn of_scalars(schema: Map<'_>) -> Box<Self> {
        let number = |key| match schema.get(key)? {
            Node::Int(number) => Some(number as f64),
            Node::Float(number) => Some(number),
            _ => None,
        };
        let bound = |key, exclusive| {
            number(key).map(|limit| Bound { limit, is_exclusive: flag(schema, exclusive) })
        };
        let counts = |least, most| {
            let count = |key| number(key).map(|count| count as i64);
            Counts { least: count(least), most: count(most) }
        };
        let mut allowed: Vec<_> = schema.items("enum").iter().copied().map(identity).collect();
        allowed.order();
        let choice =
            |&value: &Node<'_>| value.as_str().map_or_else(|| json::write(value), str::to_owned);
        Box::new(Self {
            required: texts(schema, "required"),
            allowed,
            choices: schema.items("enum").iter().map(choice).collect(),
            pattern: schema.get_str("pattern").map(LazyPattern::new),
            minimum: bound("minimum", "exclusiveMinimum"),
            maximum: bound("maximum", "exclusiveMaximum"),
            multiple_of: number("multipleOf"),
            length: counts("minLength", "maxLength"),
            items: counts("minItems", "maxItems"),
            properties: counts("minProperties", "maxProperties"),
            ..Self::default()
        })
    }
}

impl Rule {
    fn read(rule: Map<'_>) -> Self {
        let old_self =
            if flag(rule, "optionalOldSelf") { OldSelf::Optional } else { OldSelf::Plain };
        Self {
            test: Expression::new(rule.text("rule"), Returns::Bool, old_self),
            message: rule.text("message").trim().into(),
            message_expression: rule
                .get_str("messageExpression")
                .filter(|it| !it.is_empty())
                .map(|source| Expression::new(source, Returns::String, old_self)),
            reason: match rule.text("reason") {
                "FieldValueForbidden" => Reason::Forbidden,
                "FieldValueRequired" => Reason::Required,
                "FieldValueDuplicate" => Reason::Duplicate,
                _ => Reason::Invalid,
            },
            field_path: rule.text("fieldPath").into(),
            old_self,
        }
    }
}

fn refers(schema: Map<'_>) -> bool {
    [schema].into_iter().chain(schema.objects("allOf")).any(|it| it.get("$ref").is_some())
}

fn flag(schema: Map<'_>, key: &str) -> bool {
    schema.get(key) == Some(Node::Bool(true))
}

fn texts(schema: Map<'_>, key: &str) -> Vec<Box<str>> {
    schema.items(key).iter().filter_map(|item| item.as_str()).map(Box::from).collect()
}
