//! Fills each ClusterRole that has an `aggregationRule` with the rules of the roles that it selects.

use std::collections::HashSet;

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, LabelSelector, Map, Node, json};

use super::{Client, Controller, Program};
use crate::access::CLUSTER_ROLES;
use crate::status::Result;
use crate::store::{Change, Id, Store, Stored};

pub(super) static CONTROLLER: Controller = Controller {
    program: Program::ControllerManager("clusterrole-aggregation-controller"),
    wake,
    reconcile,
};

/// What the controller needs of each role, which it keeps with the role.
struct Summary {
    labels: String,
    /// `None` for a role that has its own rules.
    selectors: Option<Vec<LabelSelector>>,
}

impl Summary {
    fn new(role: Map<'_>) -> Self {
        let selectors = role.get_map("aggregationRule").map(|rule| {
            let selectors = rule.objects("clusterRoleSelectors");
            selectors.filter_map(|it| LabelSelector::from_object(it).ok()).collect()
        });
        Self { labels: json::write(role.part(&["metadata", "labels"]).into()), selectors }
    }

    fn is_selected_by(&self, selector: &LabelSelector) -> bool {
        let arena = &Arena::new();
        let labels = json::parse(arena, &self.labels).ok().and_then(Node::as_map);
        selector.selects(labels.unwrap_or(Map::EMPTY))
    }
}

/// Any role may matter to any other, so one task stands for them all.
fn wake(_: &Store, change: &Change) -> Vec<Id> {
    let is_role = &*change.id.collection == CLUSTER_ROLES;
    Vec::from_iter(is_role.then(|| Id::new(CLUSTER_ROLES, "", "")))
}

fn reconcile(client: &mut Client<'_>, _: &Id) -> Result<()> {
    let roles = client.store().list(CLUSTER_ROLES, "");
    let aggregating = roles.filter(|role| role.derived(Summary::new).selectors.is_some());
    let mut result = Ok(());
    // Backwards, since `admin` gathers from `edit`, and that from `view`.
    for role in Vec::from_iter(aggregating.cloned()).iter().rev() {
        let rules = gathered_rules(client.store(), role);
        let edited = client.edit(&role.id, "", |arena, object| {
            let rules = rules.iter().filter_map(|rule| json::parse(arena, arena.str(rule)).ok());
            let rules = arena.list(rules);
            if object.items("rules") == rules.items() {
                object
            } else {
                object.with(arena, "rules", rules)
            }
        });
        result = result.and(edited);
    }
    result
}

/// As JSON, and each once.
fn gathered_rules(store: &Store, role: &Stored) -> Vec<String> {
    let mut rules = Vec::new();
    let mut seen = HashSet::new();
    for selector in role.derived(Summary::new).selectors.iter().flatten() {
        let others = store.list(CLUSTER_ROLES, "").filter(|other| other.id != role.id);
        for source in others.filter(|it| it.derived(Summary::new).is_selected_by(selector)) {
            let arena = &Arena::for_text(source.text.len());
            let texts = source.object(arena).items("rules").iter().map(|&rule| json::write(rule));
            rules.extend(texts.filter(|text| seen.insert(text.clone())));
        }
    }
    rules
}
