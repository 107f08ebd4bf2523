//! The annotations that mean something on a pod.

use super::super::prepare::APP_ARMOR_ANNOTATION as APP_ARMOR;
use super::{all_containers, containers, descending_path, os_name, tolerations};
use crate::document::{Node, json};
use crate::error::{ErrorKind, Reason};
use crate::validation::{Field, formats};

pub(super) const MIRROR: &str = "kubernetes.io/config.mirror";
const TOLERATIONS: &str = "scheduler.alpha.kubernetes.io/tolerations";
const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
pub(crate) const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
pub(crate) const SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";

pub(super) fn check(annotations: Field<'_>, spec: Field<'_>) {
    let mut names = None;
    for (key, annotation) in annotations.entries() {
        if key == MIRROR {
            let is_bound = spec.optional("nodeName").is_some();
            annotation.must(is_bound, "must set spec.nodeName if mirror pod annotation is set");
        } else if key == TOLERATIONS && !annotation.text().is_empty() {
            annotated_tolerations(annotation);
        } else if key == DELETION_COST {
            annotation.ratcheted(|cost| cost.format(deletion_cost));
        } else if key == POD_SECCOMP || key.starts_with(SECCOMP) {
            annotation.renamed(key).format(seccomp_profile);
        } else if let Some(container) = key.strip_prefix(APP_ARMOR) {
            let names = names.get_or_insert_with(|| containers::names(spec));
            annotation.format(app_armor_profile);
            annotation.holding(container).must(names.contains(container), "container not found");
        }
    }
}

fn annotated_tolerations(annotation: Field<'_>) {
    const KEYS: [&str; 5] = ["key", "operator", "value", "effect", "tolerationSeconds"];
    // Go matches keys in any case, which these rules do not.
    let is_plain = |item: &Node<'_>| {
        item.as_map().is_some_and(|it| it.iter().all(|it| KEYS.contains(&it.key)))
    };
    match json::parse(annotation.context().arena, annotation.text()) {
        Ok(Node::List(list)) if list.iter().all(is_plain) => {
            tolerations(annotation.renamed(TOLERATIONS).holding(list));
        }
        Ok(Node::List(_)) => annotation.unchecked("these tolerations have unusual keys"),
        Ok(Node::Null) => {}
        Err(error) if error.kind() == ErrorKind::Limit => {
            annotation.unchecked("this JSON nests too deeply to be checked")
        }
        _ => annotation.unnamed().invalid("must be a JSON list of tolerations"),
    }
}

fn deletion_cost(text: &str) -> Result<(), &'static str> {
    let is_plain = text == "0" || !text.starts_with(['+', '0']);
    formats::expect(is_plain && text.parse::<i32>().is_ok(), "must be a 32bit integer")
}

fn seccomp_profile(text: &str) -> Result<(), &'static str> {
    match text.strip_prefix("localhost/") {
        Some(path) => descending_path(path),
        None => formats::expect(
            matches!(text, "runtime/default" | "docker/default" | "unconfined"),
            "must be runtime/default, unconfined or localhost/PATH",
        ),
    }
}

fn app_armor_profile(text: &str) -> Result<(), &'static str> {
    formats::expect(
        matches!(text, "" | "runtime/default" | "unconfined") || text.starts_with("localhost/"),
        "must be runtime/default, unconfined or localhost/NAME",
    )
}

/// A profile that is given both ways is the same in both.
pub(super) fn match_fields(annotations: Field<'_>, spec: Field<'_>) {
    let is_profile =
        |key: &str| key == POD_SECCOMP || key.starts_with(SECCOMP) || key.starts_with(APP_ARMOR);
    if !annotations.map().iter().any(|annotation| is_profile(annotation.key)) {
        return;
    }
    let mut annotations = annotations.map().lookup();
    let mut annotation =
        |prefix: &str, name: &str| annotations.get(&format!("{prefix}{name}"))?.as_str();
    let seccomp = |holder: Field<'_>, annotation: Option<&str>| {
        let annotation =
            annotation.map(|it| if it == "docker/default" { "runtime/default" } else { it });
        same_profile(holder.at(&["securityContext", "seccompProfile"]), annotation);
    };
    seccomp(spec, annotation(POD_SECCOMP, ""));
    let of_pod = spec.at(&["securityContext", "appArmorProfile"]).value;
    for container in all_containers(spec) {
        let name = container.get("name").text();
        seccomp(container, annotation(SECCOMP, name));
        if os_name(spec) != "windows" {
            let own = container.at(&["securityContext", "appArmorProfile"]);
            same_profile(
                if own.is_set() { own } else { own.holding(of_pod) },
                annotation(APP_ARMOR, name),
            );
        }
    }
}

fn same_profile(profile: Field<'_>, annotation: Option<&str>) {
    let Some(annotation) = annotation else { return };
    let (key, is_same) = match (profile.get("type").text(), annotation.strip_prefix("localhost/")) {
        ("Unconfined", _) => ("type", annotation == "unconfined"),
        ("RuntimeDefault", _) => ("type", annotation == "runtime/default"),
        ("Localhost", None) => ("type", false),
        ("Localhost", Some(name)) => {
            ("localhostProfile", profile.get("localhostProfile").value == name.into())
        }
        _ => return,
    };
    if !is_same {
        profile.get(key).forbidden("the profile in the annotation and in the field must match");
    }
}

/// A Pod keeps its AppArmor and mirror annotations as they were.
pub(super) fn update(annotations: Field<'_>) {
    for (key, annotation) in annotations.entries().chain(annotations.removed_entries()) {
        if key == MIRROR || key.starts_with(APP_ARMOR) {
            annotation.immutable_except(Reason::Forbidden, &[], "this annotation is immutable");
        }
    }
}
