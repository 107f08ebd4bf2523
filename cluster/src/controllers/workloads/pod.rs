//! What the controllers ask of a Pod.

use std::sync::Arc;

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, LabelSelector, Map, Node, json};

use super::PODS;
use crate::controllers::conditions::is_met;
use crate::store::{Store, Stored};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Pending,
    Running,
    Succeeded,
    Failed,
}

impl Phase {
    pub(super) const ALL: [Self; 4] = [Self::Pending, Self::Running, Self::Succeeded, Self::Failed];

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "Pending",
            Self::Running => "Running",
            Self::Succeeded => "Succeeded",
            Self::Failed => "Failed",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|phase| phase.as_str() == name)
    }

    pub(super) fn is_final(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }
}

/// It is read once for each state of a Pod, as an owner looks at all of its Pods after each change.
pub(super) struct Facts {
    pub(super) phase: Phase,
    pub(super) is_ready: bool,
    /// Empty until it is scheduled.
    pub(super) node: String,
    /// As JSON.
    labels: String,
}

#[derive(Clone)]
pub(super) struct Pod {
    pub(super) stored: Arc<Stored>,
    pub(super) facts: Arc<Facts>,
}

impl Pod {
    pub(super) fn of(stored: &Arc<Stored>) -> Self {
        let facts = stored.derived(|pod| Facts {
            phase: Phase::named(pod.part(&["status"]).text("phase")).unwrap_or(Phase::Pending),
            is_ready: is_met(pod, "Ready"),
            node: pod.part(&["spec"]).text("nodeName").to_owned(),
            labels: json::write(pod.part(&["metadata", "labels"]).into()),
        });
        Self { stored: stored.clone(), facts }
    }

    pub(super) fn selected(store: &Store, namespace: &str, selector: &LabelSelector) -> Vec<Self> {
        store.list(PODS, namespace).map(Self::of).filter(|pod| pod.matches(selector)).collect()
    }

    pub(super) fn name(&self) -> &str {
        self.stored.id.name()
    }

    /// It counts as one of its owner's replicas.
    pub(super) fn is_active(&self) -> bool {
        !self.stored.is_deleting && !self.facts.phase.is_final()
    }

    pub(super) fn is_healthy(&self) -> bool {
        self.is_active() && self.facts.is_ready
    }

    pub(super) fn matches(&self, selector: &LabelSelector) -> bool {
        selector.selects(self.labels(&Arena::new()))
    }

    /// Empty if it has none.
    pub(super) fn label(&self, key: &str) -> String {
        self.labels(&Arena::new()).text(key).to_owned()
    }

    fn labels<'a>(&'a self, arena: &'a Arena) -> Map<'a> {
        json::parse(arena, &self.facts.labels).ok().and_then(Node::as_map).unwrap_or(Map::EMPTY)
    }
}
