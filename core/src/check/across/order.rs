//! `apply-order`: what one `kubectl apply` needs before the deploy has made it.
//!
//! The input cannot prove these, since the cluster may have the object already, and other tools sort
//! what they apply. Each cause draws one warning, at the first object that it affects.

use super::Judged;
use crate::check::definitions::is_definition;
use crate::check::pairing::settled;
use crate::check::plan::DEFINITION;
use crate::check::{Finding, path};
use crate::document::Decoded;
use crate::document::hash::{HashMap, HashSet};
use crate::path::Quoted;
use crate::preview::WarningCode;

const IN_EVERY_CLUSTER: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

pub(super) fn compare(judged: &mut Judged<'_, '_>) {
    if judged.plan.helm.is_some() {
        // Helm sorts by kind, but it too looks up every kind first.
        return new_definitions(judged);
    }
    late_namespaces(judged);
    late_accounts(judged);
    new_definitions(judged);
}

fn late_namespaces(judged: &mut Judged<'_, '_>) {
    let mut to_come = HashMap::default();
    for step in judged.steps_of("Namespace") {
        let identity = judged.identity(step);
        if judged.is_new(step)
            && !IN_EVERY_CLUSTER.contains(&identity.name)
            // kustomize puts Namespaces first.
            && judged.subject(step).origin.overrides.is_none()
        {
            to_come.insert(identity.name, step);
        }
    }
    // An object that is in the namespace already shows that it exists.
    for step in judged.steps() {
        let namespace = judged.identity(step).namespace;
        if to_come.contains_key(namespace) && !judged.is_new(step) {
            to_come.remove(namespace);
        }
    }
    for step in judged.steps() {
        let namespace = judged.identity(step).namespace;
        if let Some(creator) = to_come.remove(namespace).filter(|&creator| creator > step) {
            let place = judged.subject(creator).place();
            let problem =
                format!("the namespace {} is created only later, at {place}", Quoted(namespace));
            let warning = Finding::warning(
                WarningCode::ApplyOrder,
                path(&["metadata", "namespace"]),
                problem,
            );
            judged.add(step, warning.with_cure("put the Namespace before all that is in it"));
        }
    }
}

/// A controller tries a workload's Pods again, but nobody does that for a Pod of the manifests.
fn late_accounts(judged: &mut Judged<'_, '_>) {
    let new = |kind| {
        Vec::from_iter(judged.steps_of(kind).filter(|&step| judged.is_new(step))).into_iter()
    };
    let identity = |step| settled(judged.identity(step));
    let mut to_come: HashMap<_, _> =
        new("ServiceAccount").map(|it| ((identity(it).namespace, identity(it).name), it)).collect();
    let mut warnings = Vec::new();
    for step in new("Pod") {
        let account = judged.subject(step).map.part(&["spec"]).text("serviceAccountName");
        let creator = to_come.remove(&(identity(step).namespace, account));
        if let Some(creator) = creator.filter(|&creator| creator > step) {
            let place = judged.subject(creator).place();
            let problem =
                format!("the ServiceAccount {} is created only later, at {place}", Quoted(account));
            let warning = Finding::warning(
                WarningCode::ApplyOrder,
                path(&["spec", "serviceAccountName"]),
                problem,
            );
            warnings.push((step, warning.with_cure("put the ServiceAccount before the Pod")));
        }
    }
    warnings.into_iter().for_each(|(step, warning)| judged.add(step, warning));
}

/// kubectl looks up every kind before it sends anything, so the order of the files does not help.
fn new_definitions(judged: &mut Judged<'_, '_>) {
    let named_so = judged.steps().filter(|&it| judged.identity(it).kind == DEFINITION.kind);
    let definitions = named_so.map(|step| judged.subject(step)).filter(is_definition);
    let defined: HashSet<_> = definitions
        .map(|definition| definition.map.part(&["spec"]))
        .map(|spec| (spec.text("group"), spec.part(&["names"]).text("kind")))
        .collect();
    if defined.is_empty() {
        return;
    }
    let mut warned = HashSet::default();
    for step in judged.steps() {
        let identity = judged.identity(step);
        let (version, kind) = (identity.api_version, identity.kind);
        if defined.contains(&(identity.group(), kind))
            && judged.is_new(step)
            && judged.verdict(step).is_applied()
            && judged.cluster.earlier_schema.find_kind(version, kind).is_none()
            && warned.insert((version, kind))
        {
            let problem = format!(
                "this deploy also brings the definition of {} in {}, and kubectl looks up every kind \
                 before it applies anything",
                Quoted(kind),
                Quoted(version),
            );
            let warning = Finding::warning(WarningCode::ApplyOrder, path(&["kind"]), problem);
            judged.add(step, warning.with_cure("apply the definition first, or apply twice"));
        }
    }
}
