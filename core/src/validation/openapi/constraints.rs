//! OpenAPI's constraints on values.

use super::formats::is_checked;
use super::numbers::{self, is_whole};
use super::ratchet::{OldItems, is_unchanged, old_members};
use super::structural::{Counts, Limits};
use super::violation::{Failure, Violation};
use super::{JsonType, NO_DEFAULTS, Structural, Subject, Validator, identity};
use crate::document::Node;
use crate::text::pattern::{LazyPattern, Problem};
use crate::validation::Field;

/// Failures are held back, as another branch or ratcheting may yet forgive them.
struct Walk<'v, 'a> {
    validator: &'v mut Validator,
    failures: Vec<Failure<'a>>,
    /// How many checks have run. Of branches that all fail, a server reports the one with most.
    matches: u64,
    /// Inside a branch, where the work is no longer bounded by the size of the object.
    in_branch: bool,
}

impl Validator {
    /// A failure of `anyOf` and the like is reported on `origin`, where the walk starts.
    pub(crate) fn constraints<'a>(
        &mut self,
        schema: &'a Structural,
        origin: Field<'a>,
        old: Option<Node<'a>>,
    ) {
        let mut walk = Walk { validator: self, failures: Vec::new(), matches: 0, in_branch: false };
        walk.value(schema, origin, old);
        for failure in walk.failures {
            match failure.violation {
                Violation::Required | Violation::TooFew(_, "properties")
                    if self.subject == Subject::UndefaultedResource =>
                {
                    failure.field.unchecked(format_args!(
                        "a server may miss a field here, but {NO_DEFAULTS}"
                    ));
                }
                _ => failure.report(origin),
            }
        }
    }
}

impl<'a> Walk<'_, 'a> {
    fn fail(&mut self, field: Field<'a>, violation: Violation<'a>) {
        self.failures.push(Failure { field, violation });
    }

    fn spend(&mut self, field: Field<'a>, steps: u64) -> bool {
        let left = self.validator.budget.steps.checked_sub(steps);
        self.validator.budget.steps = left.unwrap_or(self.validator.budget.steps);
        if left.is_none() {
            self.fail(field, Violation::Unchecked("checking it takes too many steps"));
        }
        left.is_some()
    }

    fn value(&mut self, schema: &'a Structural, field: Field<'a>, old: Option<Node<'a>>) {
        if self.in_branch && !self.spend(field, BRANCH_STEPS + size(field.value)) {
            return;
        }
        let start = self.failures.len();
        self.type_and_format(schema, field);
        if let Some(limits) = &schema.limits {
            if field.is_set() {
                self.branches(limits, field);
            }
            self.limits(limits, field);
        }
        match field.value {
            Node::List(_) => self.items(schema, field, old),
            Node::Map(_) => self.members(schema, field, old),
            Node::Int(_) | Node::Float(_) => {
                numbers::check(schema, field, &mut |violation| self.fail(field, violation));
            }
            _ => {}
        }
        if self.failures.len() > start && is_unchanged(schema, field.value, old) {
            self.failures.truncate(start);
        }
    }

    fn items(&mut self, schema: &'a Structural, list: Field<'a>, old: Option<Node<'a>>) {
        let Some(items) = &schema.items else { return };
        let old = OldItems::new(schema, old);
        for item in list.items() {
            self.value(items, item, old.get(item.value));
        }
    }

    fn members(&mut self, schema: &'a Structural, object: Field<'a>, old: Option<Node<'a>>) {
        let mut old = old_members(old);
        for (key, member) in object.members() {
            match schema.member(key) {
                Some(schema) => self.value(schema, member, old.get(key)),
                None if schema.allows_additional == Some(false) => {
                    self.fail(member.unnamed().holding(key), Violation::ForbiddenProperty);
                }
                None => {}
            }
        }
    }

    fn type_and_format(&mut self, schema: &'a Structural, field: Field<'a>) {
        // Before 1.35 a server strips these formats, which then let no list pass for a string.
        let is_plain_string = || {
            schema.ty == Some(JsonType::String)
                && schema.format.starts_with("k8s")
                && !field.is_since(35)
        };
        // A server judges a definition's defaults by their `type` alone.
        let int_or_string = schema.int_or_string && self.validator.subject != Subject::Default;
        let fits = has_type(schema, int_or_string, field.value)
            && !(field.value.as_list().is_some() && is_plain_string());
        if !fits {
            self.fail(field, Violation::Type(schema));
        }
        let is_typed = schema.ty.is_some() || int_or_string || schema.format_check.is_some();
        // The numbers are those of a server's own checks for each type of value.
        self.matches += match field.value {
            Node::Null => u64::from(fits),
            value => {
                let own = match value {
                    Node::Str(_) => 1 + u64::from(schema.format_check.is_some()),
                    Node::Map(_) => 1,
                    Node::Bool(_) => 0,
                    _ => 2,
                };
                4 + own + u64::from(is_typed) * (1 + u64::from(fits))
            }
        };
        if let (Node::Str(text), Some(check)) = (field.value, schema.format_check) {
            match check(text) {
                Some(true) => {}
                Some(false)
                    if !is_checked(&schema.format, field.context().schema.release().minor()) => {}
                Some(false) => self.fail(field, Violation::Format(&schema.format)),
                None => self.fail(field, Violation::Unchecked("its format cannot be judged here")),
            }
        }
    }

    fn limits(&mut self, limits: &'a Limits, field: Field<'a>) {
        match field.value {
            Node::Str(text) => self.text(limits, field, text),
            Node::List(items) => self.count(limits.items, field, items.len(), "items"),
            Node::Map(members) => {
                self.count(limits.properties, field, members.len(), "properties");
                let mut members = members.lookup();
                for name in &limits.required {
                    if !self.spend(field, 1) {
                        break;
                    } else if members.get(name).is_none() && self.spend(field, BRANCH_STEPS) {
                        self.fail(field.get(name), Violation::Required);
                    }
                }
            }
            _ => {}
        }
        if !limits.allowed.is_empty() && !is_allowed(&limits.allowed, field.value) {
            self.fail(field, Violation::Enum(&limits.choices));
        }
    }

    /// Only the first failure of a text is reported.
    fn text(&mut self, limits: &'a Limits, field: Field<'a>, text: &str) {
        let length = text.chars().count() as i64;
        match (limits.length, &limits.pattern) {
            (Counts { most: Some(most), .. }, _) if length > most => {
                self.fail(field, Violation::TooLong(most))
            }
            (Counts { least: Some(least), .. }, _) if length < least => {
                self.fail(field, Violation::TooShort(least));
            }
            (_, Some(pattern)) => self.pattern(pattern, field, text),
            _ => {}
        }
    }

    fn pattern(&mut self, lazy: &'a LazyPattern, field: Field<'a>, text: &str) {
        let budget = &mut self.validator.budget;
        let pattern = budget.patterns.of_literal(lazy, &mut budget.steps).map_err(Problem::text);
        match pattern.and_then(|pattern| pattern.can_judge(text).map(|()| pattern)) {
            Ok(pattern) => {
                if self.spend(field, pattern.steps(text.len())) && !pattern.regex.is_match(text) {
                    self.fail(field, Violation::Pattern(&lazy.source));
                }
            }
            Err(why) => self.fail(field, Violation::Unchecked(why)),
        }
    }

    fn count(&mut self, counts: Counts, field: Field<'a>, count: usize, what: &'static str) {
        if let Some(least) = counts.least.filter(|&least| (count as i64) < least) {
            self.fail(field.holding(count as i64), Violation::TooFew(least, what));
        }
        if let Some(most) = counts.most.filter(|&most| count as i64 > most) {
            self.fail(field.holding(count as i64), Violation::TooMany(most));
        }
    }

    fn branches(&mut self, limits: &'a Limits, field: Field<'a>) {
        if !limits.any_of.is_empty() {
            self.choose(&limits.any_of, field, Choice::AnyOf);
        }
        if !limits.one_of.is_empty() {
            self.choose(&limits.one_of, field, Choice::OneOf);
        }
        for schema in &limits.all_of {
            let branch = self.branch(schema, field);
            if branch.verdict() == Some(false) {
                self.fail(field, Violation::Branches("must validate all the schemas (allOf)"));
            }
            self.adopt(branch);
        }
        if let Some(schema) = &limits.not {
            let branch = self.branch(schema, field);
            match branch.verdict() {
                Some(true) => {
                    self.fail(field, Violation::Branches("must not validate the schema (not)"))
                }
                Some(false) => {}
                None => self.adopt(branch),
            }
        }
    }

    fn choose(&mut self, schemas: &'a [Structural], field: Field<'a>, choice: Choice) {
        let mut valid = Vec::new();
        // A branch that we cannot judge.
        let mut open = None;
        // The failed branch that came closest.
        let mut best: Option<Branch<'a>> = None;
        for schema in schemas {
            let branch = self.branch(schema, field);
            match branch.verdict() {
                Some(true) if choice == Choice::AnyOf => return self.adopt(branch),
                Some(true) => valid.push(branch),
                Some(false) => {
                    best = best.filter(|best| best.matches >= branch.matches).or(Some(branch))
                }
                None if self.validator.budget.steps < BRANCH_STEPS => return self.adopt(branch),
                None => open = Some(branch),
            }
        }
        let rule = match choice {
            Choice::OneOf => "must validate one and only one schema (oneOf)",
            Choice::AnyOf => "must validate at least one schema (anyOf)",
        };
        if valid.len() > 1 {
            self.fail(field, Violation::Branches(rule));
        } else if let Some(branch) = open.or(valid.pop()) {
            self.adopt(branch);
        } else if let Some(best) = best {
            self.fail(field, Violation::Branches(rule));
            self.adopt(best);
        }
    }

    /// Nothing inside a branch is ratcheted.
    fn branch(&mut self, schema: &'a Structural, field: Field<'a>) -> Branch<'a> {
        let mut walk =
            Walk { validator: self.validator, failures: Vec::new(), matches: 0, in_branch: true };
        walk.value(schema, field, None);
        Branch { failures: walk.failures, matches: walk.matches }
    }

    fn adopt(&mut self, branch: Branch<'a>) {
        self.failures.extend(branch.failures);
        self.matches += branch.matches;
    }
}

/// What one value costs inside a branch, or a failure that has no value. Both take memory.
const BRANCH_STEPS: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    AnyOf,
    OneOf,
}

struct Branch<'a> {
    failures: Vec<Failure<'a>>,
    matches: u64,
}

impl Branch<'_> {
    /// Whether the value fits, if we can tell.
    fn verdict(&self) -> Option<bool> {
        let is_open = |failure: &Failure<'_>| matches!(failure.violation, Violation::Unchecked(_));
        (self.failures.is_empty() || !self.failures.iter().all(is_open))
            .then_some(self.failures.is_empty())
    }
}

fn size(value: Node<'_>) -> u64 {
    (match value {
        Node::Str(text) => text.len() / 16,
        Node::List(items) => items.len() * BRANCH_STEPS as usize,
        Node::Map(members) => members.len() * BRANCH_STEPS as usize,
        _ => 0,
    }) as u64
}

fn has_type(schema: &Structural, int_or_string: bool, value: Node<'_>) -> bool {
    let is = |ty| !int_or_string && schema.ty == Some(ty);
    let takes_integers = int_or_string || is(JsonType::Integer) || is(JsonType::Number);
    let is_free = schema.ty.is_none() && !int_or_string;
    match value {
        Node::Null => schema.nullable || is_free,
        _ if is_free && schema.format_check.is_none() => true,
        // With a format, `typeValidator` lets any text or list through.
        Node::Str(_) | Node::List(_) if schema.format_check.is_some() && !takes_integers => true,
        Node::Str(_) => int_or_string || is(JsonType::String),
        Node::Int(_) => takes_integers,
        Node::Float(number) => is(JsonType::Number) || (takes_integers && is_whole(number)),
        Node::Bool(_) => is(JsonType::Boolean),
        Node::List(_) => is(JsonType::Array),
        Node::Map(_) => is(JsonType::Object),
    }
}

fn is_allowed(allowed: &[String], value: Node<'_>) -> bool {
    let has = |value| allowed.binary_search(&identity(value)).is_ok();
    match value {
        Node::Null => false,
        // A server converts the value to the type of each choice.
        Node::Float(number) => has(value) || has(Node::Int(number as i64)),
        _ => has(value),
    }
}
