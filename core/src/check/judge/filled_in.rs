//! What a deploy tool fills in before a server sees the manifest: Flux's variables, the values that
//! SOPS has encrypted, and what a kustomization overrides. An error there proves nothing.

use super::write::Prediction;
use super::{Judge, schemaless, sops};
use crate::check::{Before, Code, Finding, Object, Severity, Verdict, path};
use crate::document::{Arena, Decoded, Map, Node, yaml};
use crate::error::Reason;
use crate::path::{Path, Segment};
use crate::preview::{Change, WarningCode, json};
use crate::schema::{Scalar, Schema, Shape, TypeId};

const NAME: &[&str] = &["metadata", "name"];
const DATA_LOSS: Code = Code::Warning(WarningCode::DataLoss);
const DEPENDS: &str = "this depends on a value that is filled in later";
const FLUX_SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// Where a placeholder has the wrong type, the rest is judged with each of these in its place.
#[derive(Clone, Copy)]
pub(super) enum StandIn {
    Low,
    High,
}

impl<'a> Judge<'a> {
    /// `prediction` less its errors about what is filled in later. With no other, it is `unchecked`.
    pub(super) fn excusing_filled_in(
        self,
        stored: Option<Map<'a>>,
        manifest: Object<'a>,
        mut prediction: Prediction<'a>,
    ) -> Prediction<'a> {
        if !prediction.verdict.fails() {
            return prediction;
        }
        self.blame_the_name(manifest, &mut prediction.findings);
        let is_filled_in = |finding: &&Finding| self.filler_of(manifest, finding).is_some();
        let direct = Vec::from_iter(prediction.findings.iter().filter(is_filled_in).cloned());
        let needs_replace = prediction.verdict == Verdict::NeedsReplace;
        let mut is_any_excused = false;
        for finding in &mut prediction.findings {
            let filler = self
                .filler_of(manifest, finding)
                .or_else(|| self.filler_in_base(finding).filter(|_| needs_replace))
                .or(follows_from(finding, &direct).then_some(DEPENDS));
            if let Some(filler) = filler {
                *finding = excused(finding, filler);
                is_any_excused = true;
            }
        }
        if !is_any_excused {
            return prediction;
        }
        prediction.findings.dedup();
        if prediction.object.is_none() {
            self.add_errors_beside_placeholders(stored, manifest, &mut prediction);
            prediction.changes = self.changes_as_written(stored, manifest.map);
        }
        if prediction.findings.iter().all(|finding| finding.severity != Severity::Error) {
            if prediction.verdict == Verdict::NeedsReplace {
                prediction.findings.retain(|it| it.code != DATA_LOSS);
            }
            prediction.verdict = Verdict::Unchecked;
            prediction.object = None;
        }
        prediction
    }

    /// A server copies a name to other places, such as a Namespace's label. If the name is filled in
    /// later, the errors that only it causes are moved to it.
    fn blame_the_name(self, manifest: Object<'a>, findings: &mut [Finding]) {
        let at_name = Finding::new(Code::Refusal(Reason::Invalid), path(NAME), "");
        if self.filler_of(manifest, &at_name).is_none() {
            return;
        }
        let renamed = Object { map: manifest.map.with_at(self.arena, NAME, "any"), ..manifest };
        let with_name = self.predict(None, manifest).findings;
        let without = self.predict(None, renamed).findings;
        for error in findings.iter_mut().filter(|it| it.severity == Severity::Error) {
            let is_among = |others: &[Finding]| others.iter().any(|other| other.path == error.path);
            if is_among(&with_name) && !is_among(&without) {
                *error = at_name.clone();
            }
        }
    }

    /// Who changes the place of an error.
    pub(super) fn filler_of(self, manifest: Object<'a>, error: &Finding) -> Option<&'static str> {
        let Code::Refusal(reason) = error.code else { return None };
        if reason == Reason::NotSupported
            && !is_declared(&self.cluster.schema, manifest, &error.path)
        {
            return None;
        }
        let overrides = manifest.origin.overrides.unwrap_or_default();
        if overrides.iter().any(|it| it.covers(manifest.map, &error.path)) {
            return Some("its kustomization overrides this");
        }
        let segments = json::segments(self.arena, &error.path);
        let value = yaml::part_at(manifest.map.into(), &segments)?;
        // Other reasons are about an object or a list as such, whatever its values are.
        if value.is_container() && !matches!(reason, Reason::Invalid | Reason::Duplicate) {
            return None;
        }
        if any_text(value, &sops::is_encrypted) {
            return Some("this is encrypted");
        }
        (takes_variables(manifest.map) && any_text(value, &has_variable))
            .then_some("a variable is filled in here later")
    }

    /// A change from a placeholder may be no change at all.
    fn filler_in_base(self, error: &Finding) -> Option<&'static str> {
        let base = self.step.earlier.last().filter(|_| self.plan.deploy.before == Before::Base)?;
        self.filler_of(self.plan.deploy.earlier[*base], error)
            .map(|_| "the base has a placeholder here")
    }

    /// A value of the wrong type ends a write before validation, and so hides every other error.
    fn add_errors_beside_placeholders(
        self,
        stored: Option<Map<'a>>,
        manifest: Object<'a>,
        prediction: &mut Prediction<'a>,
    ) {
        let predict_with = |stand_in| {
            let map = with_stand_ins(self.arena, &self.cluster.schema, manifest.map, stand_in);
            (!map.same(manifest.map)).then(|| self.predict(stored, Object { map, ..manifest }))
        };
        let (Some(low), Some(high)) = (predict_with(StandIn::Low), predict_with(StandIn::High))
        else {
            return;
        };
        let is_certain = |finding: &Finding| {
            let is_about_failure = finding.code.is_error() || finding.code == DATA_LOSS;
            is_about_failure
                && high.findings.contains(finding)
                && self.filler_of(manifest, finding).or(self.filler_in_base(finding)).is_none()
        };
        prediction.findings.extend(low.findings.into_iter().filter(is_certain));
        if low.verdict == Verdict::NeedsReplace {
            prediction.verdict = low.verdict;
        }
    }

    fn changes_as_written(
        self,
        stored: Option<Map<'a>>,
        manifest: Map<'a>,
    ) -> Vec<Change<Node<'a>>> {
        let before = match (self.plan.deploy.before, self.step.earlier.last()) {
            (Before::Base, Some(&base)) => {
                let base = self.as_sent(
                    self.step.placed(self.arena, self.plan.deploy.earlier[base]).map,
                    None,
                );
                Some(schemaless::as_applied(self.arena, base))
            }
            _ => stored,
        };
        self.unchecked(before, manifest, "", None).changes
    }
}

/// Whether `error` may go once the values that `causes` are about are filled in.
fn follows_from(error: &Finding, causes: &[Finding]) -> bool {
    causes.iter().any(|cause| match (cause.code, cause.path.segments(), error.code) {
        // Something refers to an item by the name that it will have.
        (_, [.., Segment::Field(key)], Code::Refusal(Reason::NotFound)) => key == "name",
        // A choice, such as a Service's type, decides what may stand beside it.
        (
            Code::Refusal(Reason::NotSupported),
            [parent @ .., _],
            Code::Refusal(Reason::Invalid | Reason::Forbidden),
        ) => error.path.segments().starts_with(parent),
        _ => false,
    })
}

fn excused(error: &Finding, filler: &str) -> Finding {
    let problem = format!("{filler}; as it stands, a server would refuse it");
    let notice = Finding::warning(WarningCode::Unchecked, error.path.clone(), problem);
    Finding { severity: Severity::Notice, ..notice }
}

fn takes_variables(manifest: Map<'_>) -> bool {
    let says_no = |key| manifest.part(&["metadata", key]).text(FLUX_SUBSTITUTE) == "disabled";
    !says_no("labels") && !says_no("annotations")
}

/// `${NAME}`, perhaps with a default. `$${NAME}` is how Flux is told to leave one alone.
fn has_variable(text: &str) -> bool {
    text.match_indices("${").any(|(at, _)| {
        let name = &text[at + 2..];
        !text[..at].ends_with('$')
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    })
}

fn any_text(value: Node<'_>, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Node::Str(text) => is_wanted(text),
        Node::List(items) => items.into_iter().any(|item| any_text(item, is_wanted)),
        Node::Map(map) => map.iter().any(|it| is_wanted(it.key) || any_text(it.value, is_wanted)),
        _ => false,
    }
}

/// No value mends a field that the schema lacks.
fn is_declared(schema: &Schema, manifest: Object<'_>, path: &Path) -> bool {
    let Ok(kind) = schema.kind_of(manifest.map) else { return true };
    let step = |ty: TypeId, segment: &Segment| match (&schema.ty(ty).shape, segment) {
        (Shape::Object(object), Segment::Field(name)) => object.kept_type(name),
        (Shape::List(list), _) => Some(list.item),
        _ => Some(ty),
    };
    path.segments().iter().try_fold(kind.ty, step).is_some()
}

/// `manifest` with a value of the right type for each placeholder that has the wrong one.
pub(super) fn with_stand_ins<'a>(
    arena: &'a Arena,
    schema: &Schema,
    manifest: Map<'a>,
    stand_in: StandIn,
) -> Map<'a> {
    let Ok(kind) = schema.kind_of(manifest) else { return manifest };
    stand_in.fill(arena, schema, manifest.into(), kind.ty).as_map().unwrap_or(manifest)
}

impl StandIn {
    fn fill<'a>(self, arena: &'a Arena, schema: &Schema, value: Node<'a>, ty: TypeId) -> Node<'a> {
        let fill = |value, ty| Ok::<_, ()>(Some(self.fill(arena, schema, value, ty)));
        let filled = match (value, &schema.ty(ty).shape) {
            (Node::Map(map), Shape::Object(object)) => arena
                .edit_map(map, |key, it| {
                    object.kept_type(key).map_or(Ok(Some(it)), |ty| fill(it, ty))
                })
                .map(Node::Map),
            (Node::List(items), Shape::List(list)) => {
                arena.edit_list(items, |_, item| fill(item, list.item)).map(Node::List)
            }
            (Node::Str(text), shape) if has_variable(text) || sops::is_encrypted(text) => {
                Ok(self.of_shape(shape).unwrap_or(value))
            }
            _ => Ok(value),
        };
        filled.unwrap_or(value)
    }

    /// `None` where any string has the right type. An object or a list has no stand-in either, so
    /// nothing more is judged there.
    fn of_shape(self, shape: &Shape) -> Option<Node<'static>> {
        let Shape::Scalar(scalar) = shape else { return None };
        let (low, high) = match scalar {
            Scalar::Int32 | Scalar::Int64 | Scalar::Number => (Node::Int(1), Node::Int(32_000)),
            Scalar::Boolean => (Node::Bool(false), Node::Bool(true)),
            Scalar::Quantity => (Node::Str("1m"), Node::Str("1Ei")),
            Scalar::Bytes => (Node::Str("e30="), Node::Str("MQ==")),
            Scalar::Duration => (Node::Str("1s"), Node::Str("1000h")),
            Scalar::Time | Scalar::MicroTime => (Node::Null, Node::Null),
            Scalar::String | Scalar::IntOrString | Scalar::Formatted => return None,
        };
        Some(match self {
            Self::Low => low,
            Self::High => high,
        })
    }
}
