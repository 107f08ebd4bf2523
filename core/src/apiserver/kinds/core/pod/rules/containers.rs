//! Containers, init containers and ephemeral containers.

use super::{Pod, env, mounts, network, probes, resources, restart, security, texts_of};
use crate::document::hash::HashSet;
use crate::document::is_zero;
use crate::error::Reason;
use crate::validation::enums::core::{PULL_POLICY, TERMINATION_MESSAGE_POLICY};
use crate::validation::{Field, Gate, formats};

/// What only a container that keeps running may have.
const WHILE_RUNNING: [&str; 4] = ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"];

pub(super) fn check(pod: &Pod<'_>) {
    let mut names = HashSet::default();
    let mut host_ports = HashSet::default();
    for container in pod.spec.get("containers").required().items() {
        common(container, pod);
        container.get("name").or_empty().unique(&mut names);
        probes::check(container, pod.spec);
        restart::of_container(container, pod.spec);
        network::unique_host_ports(container, &mut host_ports);
    }
    for container in pod.spec.get("initContainers").items() {
        common(container, pod);
        container.get("name").or_empty().unique(&mut names);
        init(container, pod);
    }
    if let Some(ephemeral_containers) = pod.spec.optional("ephemeralContainers") {
        let targets = names.clone();
        for container in ephemeral_containers.items() {
            common(container, pod);
            container.get("name").or_empty().unique(&mut names);
            ephemeral(container, &targets);
        }
    }
    resources::pod_level(pod);
}

fn common<'a>(container: Field<'a>, pod: &Pod<'a>) {
    container.get("name").required().format(formats::dns_label);
    container.get("image").required();
    for (key, field) in container.members() {
        match key {
            "imagePullPolicy" => {
                field.in_enum(PULL_POLICY);
            }
            "terminationMessagePolicy" => {
                field.in_enum(TERMINATION_MESSAGE_POLICY);
            }
            "ports" => network::ports(field),
            "env" => env::variables(field, pod),
            "envFrom" => env::sources(field, pod),
            "volumeMounts" => mounts::mounts(field, container, pod),
            "volumeDevices" => mounts::devices(field, container, pod),
            "resources" => resources::of_container(field, pod),
            "resizePolicy" => resize_policy(field, pod),
            "securityContext" => security::container(field, pod.spec),
            _ => {}
        }
    }
}

fn init<'a>(container: Field<'a>, pod: &Pod<'a>) {
    // Each is checked alone, so the server calls each the first.
    network::unique_host_ports(container.unnamed().indexed(0), &mut HashSet::default());
    restart::of_init_container(container, pod.spec);
    if container.get("restartPolicy").text() == "Always" {
        return probes::check(container, pod.spec);
    }
    // From 1.36 an init container can be resized, but not by starting it again.
    for policy in restarts_on_resize(container).filter(|policy| policy.is_since(36)) {
        let live = pod.spec.get("initContainers").previous().items();
        let mut live = live
            .filter(|it| it.get("restartPolicy").text() != "Always")
            .flat_map(restarts_on_resize);
        if live.next().is_some() {
            break;
        }
        policy.invalid("only a sidecar can be restarted for a resize");
    }
    for field in WHILE_RUNNING.into_iter().filter_map(|key| container.optional(key)) {
        field.forbidden(
            "of init containers, only a sidecar may have this; set restartPolicy to Always",
        );
    }
}

/// The `restartPolicy` of each resize policy that restarts the container.
pub(super) fn restarts_on_resize(container: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let policies = container.get("resizePolicy").items().map(|it| it.get("restartPolicy"));
    policies.filter(|policy| policy.text() == "RestartContainer")
}

fn ephemeral(container: Field<'_>, targets: &HashSet<&str>) {
    const WHY: &str = "cannot be set for an Ephemeral Container";
    const UNUSABLE: [&str; 4] = ["ports", "resizePolicy", "restartPolicy", "restartPolicyRules"];
    for (key, field) in container.members() {
        if key == "targetContainerName" && !targets.contains(field.text()) {
            field.error(Reason::NotFound, "");
        }
        if WHILE_RUNNING.contains(&key) || UNUSABLE.contains(&key) {
            field.forbidden(WHY);
        }
    }
    // A server compares each field with Go's zero value, which an empty list or map is not.
    let resources = container.get("resources");
    let is_sent = |key| !resources.get(key).as_sent().is_null();
    if !is_zero(resources.value) || ["requests", "limits", "claims"].into_iter().any(is_sent) {
        resources.forbidden(WHY);
    }
    let has_rules = container.is_enabled(Gate::ContainerRestartRules);
    for key in
        ["ports", "resizePolicy"].into_iter().chain(has_rules.then_some("restartPolicyRules"))
    {
        let list = container.get(key);
        if list.as_sent().as_list().is_some_and(|sent| sent.is_empty()) {
            list.forbidden(WHY);
        }
    }
    for mount in container.get("volumeMounts").items() {
        mount.get("subPath").not_allowed(WHY);
        mount.get("subPathExpr").not_allowed(WHY);
    }
}

fn resize_policy(policies: Field<'_>, pod: &Pod<'_>) {
    let mut resources = HashSet::default();
    let never_restarts = pod.spec.get("restartPolicy").text() == "Never";
    for policy in policies.items() {
        policy.get("resourceName").unnamed().or_empty().unique(&mut resources);
        let member = |key| policy.unnamed().get(key).unnamed();
        member("resourceName").required().one_of(&["cpu", "memory"]);
        let restart = member("restartPolicy");
        restart.required().one_of(&["NotRequired", "RestartContainer"]);
        restart.must(
            !never_restarts || restart.text() == "NotRequired",
            "must be 'NotRequired' when the pod's `restartPolicy` is 'Never'",
        );
    }
}

/// The names of all containers of a pod spec.
pub(super) fn names<'a>(spec: Field<'a>) -> HashSet<&'a str> {
    let lists = ["containers", "initContainers", "ephemeralContainers"];
    lists.into_iter().flat_map(|list| texts_of(spec.get(list).list(), "name")).collect()
}
