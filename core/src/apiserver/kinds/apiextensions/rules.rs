//! The `x-kubernetes-validations` of a definition: their members, their types and their cost.

use std::cell::RefCell;
use std::sync::Arc;

use super::schemas::has;
use crate::cel::{
    Declaration, Environment, Estimated, Libraries, MAX_REQUEST_BYTES, OldSelf, Returns,
};
use crate::document::hash::HashSet;
use crate::document::{Decoded, Map, Node};
use crate::error::Reason;
use crate::sort::Sort;
use crate::validation::Field;
use crate::validation::openapi::{Structural, field_path};

pub(super) const KEYWORD: &str = "x-kubernetes-validations";

const REASONS: [&str; 4] =
    ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

const MAX_RULE_COST: u64 = 10_000_000;
const MAX_SCHEMA_COST: u64 = 100_000_000;
/// When a schema costs too much, a server blames so many rules, if each has a hundredth of the limit.
const BLAMED_RULES: usize = 4;
/// Earlier releases estimate in other ways, so their verdict on a costly rule is left open.
const FIRST_EXACT_RELEASE: u8 = 34;

const BOUND_IT: &str = "give the lists, maps and strings that it reads, and those that hold it, a maxItems, maxProperties or maxLength";

/// Checks all but the expressions of one rule.
pub(super) fn members(rule: Field<'_>, schema: Option<&Structural>) {
    let is_blank = |field: Field<'_>| field.text().trim().is_empty();
    let has_breaks = |field: Field<'_>| field.text().trim().contains(['\n', '\r']);
    let test = rule.get("rule");
    let message = rule.get("message");
    if is_blank(test) {
        test.missing("");
    } else if has_breaks(message) || (is_blank(message) && !message.text().is_empty()) {
        message.invalid("must be one line that is not blank");
    } else if has_breaks(test) && is_blank(message) {
        message.missing("a rule of several lines needs a message");
    }
    let expression = rule.get("messageExpression");
    if is_blank(expression) && !expression.text().is_empty() {
        expression.missing("must not be blank");
    }
    rule.get("reason").one_of(&REASONS);
    let path = rule.get("fieldPath");
    if schema.is_some_and(|schema| field_path::resolve(path.text(), schema).is_none()) {
        path.invalid("must be a valid path");
    }
}

/// The expressions of the live definition. An update may keep them, whatever libraries they use.
#[derive(Default)]
pub(super) struct StoredRules<'a> {
    /// With `rule` or `messageExpression`.
    expressions: HashSet<(&'a str, &'a str)>,
    versions: &'a [Node<'a>],
}

impl<'a> StoredRules<'a> {
    pub(super) fn of(crd: Field<'a>) -> Self {
        let versions = crd.at(&["spec", "versions"]).previous().list();
        let mut stored = Self { versions, ..Self::default() };
        for version in versions.iter().filter_map(|it| it.as_map()) {
            stored.gather(version.part(&["schema", "openAPIV3Schema"]));
        }
        stored
    }

    fn gather(&mut self, schema: Map<'a>) {
        for rule in schema.objects(KEYWORD) {
            self.expressions.extend(["rule", "messageExpression"].map(|key| (key, rule.text(key))));
        }
        let properties = schema.part(&["properties"]).into_iter().map(|member| member.value);
        let elements =
            ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key));
        for child in properties.chain(elements).filter_map(Node::as_map) {
            self.gather(child);
        }
    }

    fn has_schema_of(&self, version: Field<'_>) -> bool {
        let is_same = |stored: &Node<'_>| {
            ["name", "schema"].iter().all(|key| stored.get(key) == version.value.get(key))
        };
        self.versions.iter().any(is_same)
    }
}

/// Compiles the rules of one schema, and adds up their costs.
pub(super) struct Compiler<'a> {
    stored: &'a StoredRules<'a>,
    /// A schema that an update leaves as it is escapes the limit for one rule.
    is_unchanged: bool,
    costs: RefCell<Vec<(u64, Field<'a>)>>,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(stored: &'a StoredRules<'a>, version: Field<'_>) -> Self {
        Self { stored, is_unchanged: stored.has_schema_of(version), costs: RefCell::default() }
    }

    fn add_cost(&self, expression: Field<'a>, cost: u64) {
        if cost > MAX_RULE_COST && !self.is_unchanged {
            too_costly(expression, &excess("its estimated cost", cost, MAX_RULE_COST));
        }
        self.costs.borrow_mut().push((cost, expression));
    }

    pub(super) fn check_total(&self, root: Field<'_>) {
        let mut costs = self.costs.take();
        let total = costs.iter().fold(0, |total: u64, (cost, _)| total.saturating_add(*cost));
        if total <= MAX_SCHEMA_COST {
            return;
        }
        costs.retain(|(cost, _)| *cost >= MAX_SCHEMA_COST / 100);
        costs.order_by(|(a, _), (b, _)| b.cmp(a));
        for &(_, expression) in costs.iter().take(BLAMED_RULES) {
            too_costly(
                expression,
                "it is among the costliest rules of a schema that costs too much",
            );
        }
        too_costly(root, &excess("the estimated cost of all its rules", total, MAX_SCHEMA_COST));
    }
}

fn excess(what: &str, cost: u64, limit: u64) -> String {
    match cost as f64 / limit as f64 {
        factor if factor > 100.0 => format!("{what} exceeds budget over 100 times"),
        _ => format!("{what} exceeds budget: {cost} is more than {limit}"),
    }
}

fn too_costly(field: Field<'_>, detail: &str) {
    if field.is_since(FIRST_EXACT_RELEASE) {
        field.error_with_cure(Reason::Forbidden, detail, BOUND_IT);
    } else {
        field.unchecked(format_args!(
            "a server may refuse this, as later releases find that {detail}"
        ));
    }
}

/// A schema whose rules are to be compiled, and what the schemas above it mean for them.
#[derive(Clone, Copy)]
pub(super) struct Position<'c, 'a> {
    compiler: &'c Compiler<'a>,
    schema: &'a Structural,
    /// What the rules further up see here. Only in a resource's metadata does that differ from the
    /// schema's own declaration.
    inherited: Option<&'a Arc<Declaration>>,
    /// How many values the schema can describe in one resource, if all above it have bounds.
    occurrences: Option<u64>,
    /// No list without keys lies above, so a value has an old version.
    is_correlatable: bool,
}

impl<'c, 'a> Position<'c, 'a> {
    pub(super) fn root(compiler: &'c Compiler<'a>, schema: &'a Structural) -> Self {
        Self { compiler, schema, inherited: None, occurrences: Some(1), is_correlatable: true }
    }

    /// `written` is this position's schema, here and in the next two.
    pub(super) fn of_property(self, written: Field<'_>, name: &str) -> Option<Self> {
        let inherited = self.seen_by_rules().and_then(|object| object.field(name));
        Some(Self { inherited, ..self.below(written, self.schema.property(name)?) })
    }

    pub(super) fn of_values(self, written: Field<'_>) -> Option<Self> {
        Some(self.below(written, self.schema.values()?))
    }

    pub(super) fn of_items(self, written: Field<'_>) -> Option<Self> {
        let has_keys = written.get("x-kubernetes-list-type").text() == "map";
        let is_correlatable = self.is_correlatable && has_keys;
        Some(Self { is_correlatable, ..self.below(written, self.schema.items.as_deref()?) })
    }

    fn below(self, written: Field<'_>, schema: &'a Structural) -> Self {
        let bound = |key| Some(written.value.get(key)?.as_int()?.try_into().unwrap_or(0));
        let children = match written.value.get("type").and_then(Node::as_str) {
            Some("array") => bound("maxItems"),
            Some("object") if has(written, "additionalProperties") => bound("maxProperties"),
            _ => Some(1),
        };
        let occurrences =
            self.occurrences.zip(children).map(|(own, each)| own.saturating_mul(each));
        let inherited = self.seen_by_rules().and_then(|it| it.element());
        Self { schema, occurrences, inherited, ..self }
    }

    /// `None` if there are no rules here or above.
    fn seen_by_rules(self) -> Option<&'a Arc<Declaration>> {
        self.inherited
            .or_else(|| (!self.schema.rules.is_empty()).then(|| self.schema.declaration()))
    }

    pub(super) fn compile(self, written: Field<'a>) {
        let Some(data) = self.seen_by_rules().filter(|_| !self.schema.rules.is_empty()) else {
            return;
        };
        let rules = written.get(KEYWORD);
        if !data.has_type() {
            return rules.forbidden("a rule needs a schema with a type");
        }
        for (field, rule) in rules.items().zip(&self.schema.rules) {
            self.compile_rule(field, data, rule.old_self);
        }
    }

    fn compile_rule(self, rule: Field<'a>, data: &Arc<Declaration>, old_self: OldSelf) {
        let compile = |key, returns| {
            let field = rule.get(key);
            let release = field.context().schema.release().minor();
            let is_stored = self.compiler.stored.expressions.contains(&(key, field.text()));
            let libraries =
                if is_stored { Libraries::stored(release) } else { Libraries::for_new(release) };
            let environment = Environment::for_rule(libraries, data, old_self);
            let estimated = environment.estimate(field.text(), returns, data);
            estimated.inspect_err(|problem| field.does_not_compile(problem))
        };
        let uses_old_self = match compile("rule", Returns::Bool) {
            Ok(Estimated { program, cost }) => {
                // With no bound, a server counts as many values as fit into a request.
                let fitting = MAX_REQUEST_BYTES / (data.min_bytes + 1);
                let total = cost.saturating_mul(self.occurrences.unwrap_or(fitting));
                self.compiler.add_cost(rule.get("rule"), total);
                let message = rule.get("messageExpression");
                if !message.text().is_empty()
                    && let Ok(Estimated { cost, .. }) =
                        compile("messageExpression", Returns::String)
                {
                    self.compiler.add_cost(message, cost);
                }
                program.uses_old_self
            }
            Err(problem) if problem.is_certain() => false,
            Err(_) => return,
        };
        if uses_old_self && !self.is_correlatable {
            rule.get("rule").invalid("oldSelf cannot be used below a list without keys");
        }
        if let Some(optional) = rule.optional("optionalOldSelf").filter(|_| !uses_old_self) {
            optional.invalid("is only for a rule that reads oldSelf");
        }
    }
}
