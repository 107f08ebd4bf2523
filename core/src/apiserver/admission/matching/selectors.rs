//! `namespaceSelector` and `objectSelector`.

use super::Doubt;
use crate::apiserver::admission::kinds::NAMESPACE;
use crate::apiserver::admission::{Admission, AdmissionOperation, Presence};
use crate::document::{Arena, Decoded, Map};
use crate::path::Quoted;
use crate::validation::LabelSelector;

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub(super) struct ObjectSelector(Result<LabelSelector, Doubt>);

impl ObjectSelector {
    pub(super) fn new(selector: Map<'_>) -> Self {
        Self(compile(selector))
    }

    /// The old object counts too, so that a write cannot escape by taking a label off.
    pub(super) fn selects(&self, admission: &Admission<'_>) -> Result<bool, Doubt> {
        let selector = self.0.as_ref()?;
        let selects = |object| selector.selects(labels(object));
        Ok(selector.is_empty()
            || (admission.operation != AdmissionOperation::Delete && selects(admission.object))
            || admission.old_object().is_some_and(selects))
    }
}

pub(super) struct NamespaceSelector {
    whole: Result<LabelSelector, Doubt>,
    /// What it asks of the one label that every namespace has, known or not.
    by_name: LabelSelector,
}

impl NamespaceSelector {
    pub(super) fn new(selector: Map<'_>) -> Self {
        let arena = &Arena::new();
        let expressions = selector.objects("matchExpressions");
        let by_name = Map::EMPTY
            .with(arena, "matchLabels", selector.part(&["matchLabels"]).only(arena, NAME_LABEL))
            .with(
                arena,
                "matchExpressions",
                arena.list(expressions.filter(|it| it.text("key") == NAME_LABEL)),
            );
        Self { whole: compile(selector), by_name: compile(by_name).unwrap_or_default() }
    }

    pub(super) fn selects(&self, admission: &mut Admission<'_>) -> Result<bool, Doubt> {
        let selector = self.whole.as_ref()?;
        if selector.is_empty() {
            return Ok(true);
        }
        if admission.is_for(NAMESPACE) {
            let writes_labels = admission.subresource.is_empty()
                && admission.operation != AdmissionOperation::Delete;
            let stored = admission.old_object().filter(|_| !writes_labels);
            return Ok(selector.selects(labels(stored.unwrap_or(admission.object))));
        }
        if !admission.resource.namespaced {
            return Ok(true);
        }
        if let Presence::Found(namespace) = admission.own_namespace() {
            return Ok(selector.selects(labels(namespace)));
        }
        let name = admission.arena.map([(NAME_LABEL, admission.namespace)]);
        match self.by_name.selects(name) {
            true if *selector != self.by_name => Err(format!(
                "the labels of the namespace {} are not known",
                Quoted(admission.namespace)
            )),
            answer => Ok(answer),
        }
    }
}

fn compile(selector: Map<'_>) -> Result<LabelSelector, Doubt> {
    LabelSelector::from_object(selector).map_err(|error| format!("a selector is invalid: {error}"))
}

fn labels(object: Map<'_>) -> Map<'_> {
    object.part(&["metadata", "labels"])
}
