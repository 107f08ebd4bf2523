//! A container's own restart policy and rules.

use super::all_containers;
use crate::error::Reason;
use crate::validation::enums::core::RESTART_POLICY;
use crate::validation::{Field, Gate};

const RESTART_ALL: &str = "RestartAllContainers";

pub(super) fn of_container(container: Field<'_>, spec: Field<'_>) {
    // From 1.34 on, a server drops these fields while its `ContainerRestartRules` gate is off.
    if container.is_since(34) {
        return policy_and_rules(container, spec);
    }
    if let Some(policy) = container.optional("restartPolicy") {
        policy.forbidden("may not be set for non-init containers");
    }
}

pub(super) fn of_init_container(container: Field<'_>, spec: Field<'_>) {
    let policy = container.get("restartPolicy");
    if !container.is_since(34) {
        policy.one_of(&["Always"]);
    } else if policy.text() == "Always" && !may_restart_all(container, spec) {
        container.get("restartPolicyRules").not_allowed("may not be set with restartPolicy=Always");
    } else if policy.is_set() || container.is_since(35) {
        policy_and_rules(container, spec);
    }
}

/// Whether a rule of some container restarts them all.
pub(super) fn restarts_all(spec: Field<'_>) -> bool {
    let mut rules = all_containers(spec).flat_map(|it| it.get("restartPolicyRules").items());
    rules.any(|rule| rule.get("action").text() == RESTART_ALL)
}

/// Whether a container starts again after this exit. Its rules come first, and then its own policy.
pub(super) fn follows_exit(container: Field<'_>, pod_policy: &str, exit_code: i64) -> bool {
    let Some(own_policy) = container.optional("restartPolicy") else {
        return by_policy(pod_policy, exit_code);
    };
    let matches = |codes: Field<'_>| {
        let is_listed = codes.get("values").items().any(|code| code.int() == exit_code);
        is_listed == (codes.get("operator").text() == "In")
    };
    container.get("restartPolicyRules").items().any(|rule| matches(rule.get("exitCodes")))
        || by_policy(own_policy.text(), exit_code)
}

pub(super) fn by_policy(policy: &str, exit_code: i64) -> bool {
    policy == "Always" || (policy == "OnFailure" && exit_code != 0)
}

fn may_restart_all(container: Field<'_>, spec: Field<'_>) -> bool {
    let was_used = || {
        let mut rules = container.previous().get("restartPolicyRules").items();
        spec.is_update() && rules.any(|rule| rule.get("action").text() == RESTART_ALL)
    };
    spec.is_enabled(Gate::RestartAllContainersOnContainerExits) || was_used()
}

fn policy_and_rules(container: Field<'_>, spec: Field<'_>) {
    let policy = container.get("restartPolicy").in_enum(RESTART_POLICY);
    let Some(rules) = container.optional("restartPolicyRules") else { return };
    if !policy.is_set() {
        policy.missing("must specify restartPolicy when restart rules are used");
    }
    let at_most = |list: Field<'_>, most: usize| {
        if list.is_since(36) {
            list.max_items(most);
        } else if list.list().len() > most {
            list.error(Reason::TooLong, format_args!("may not have more than {most} items"));
        }
    };
    at_most(rules, 20);
    let actions: &[&str] =
        if may_restart_all(container, spec) { &["Restart", RESTART_ALL] } else { &["Restart"] };
    for rule in rules.items() {
        let codes = rule.get("exitCodes").required();
        if codes.is_set() {
            codes.get("operator").or_empty().one_of(&["In", "NotIn"]);
        }
        at_most(codes.get("values"), 255);
        rule.get("action").or_empty().one_of(actions);
    }
}
