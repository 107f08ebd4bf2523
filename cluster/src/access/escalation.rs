//! Nobody may write a role or a binding that grants more than they have, unless a role says so.

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map};
use serde_json::json;

use super::rbac::{GROUP, Permissions, RoleRef, rules_of};
use super::rules::{Question, Rule};
use crate::registry::Target;
use crate::status::{self, Result, Status};
use crate::store::Stored;

/// A rule grants the product of its lists, so a short one can stand for very many permissions.
const MAX_COMPARISONS: usize = 10_000_000;
const MAX_LISTED: usize = 50;

impl Permissions<'_> {
    /// `live` is the object that the write replaces.
    pub(crate) fn check_escalation(
        self,
        target: Target<'_>,
        object: Map<'_>,
        live: Option<&Stored>,
    ) -> Result<()> {
        let resource = &target.served.resource;
        if self.are_unlimited() || resource.group() != GROUP {
            return Ok(());
        }
        let arena = &Arena::new();
        let live = live.map(|live| live.object(arena));
        if live.is_some_and(|live| differs_only_for_collector(live, object)) {
            return Ok(());
        }
        let checked = match resource.kind.as_str() {
            "Role" | "ClusterRole" => self.check_role(target, object, live),
            _ => self.check_binding(target, RoleRef::of(object))?,
        };
        let name = object.part(&["metadata"]).text("name");
        checked.map_err(|why| Status::forbidden(status::details(resource, name), &why))
    }

    fn check_role(self, target: Target<'_>, role: Map<'_>, live: Option<Map<'_>>) -> Verdict {
        let Target { served, namespace, name, .. } = target;
        if self.may("escalate", &served.resource.plural, namespace, name) {
            return Ok(());
        }
        self.check_holds(&Rule::all_of(role), namespace)?;
        let aggregates = |role: Map<'_>| {
            !role.part(&["aggregationRule"]).items("clusterRoleSelectors").is_empty()
        };
        if !aggregates(role) && !live.is_some_and(aggregates) {
            return Ok(());
        }
        // It can gather the rules of any other role.
        let any = || vec!["*".to_owned()];
        let everything =
            Rule { verbs: any(), groups: any(), resources: any(), paths: any(), names: Vec::new() };
        let why = "must have cluster-admin privileges to use the aggregationRule";
        self.check_holds(&[everything], namespace).map_err(|_| why.to_owned())
    }

    /// The error is for a role that does not exist.
    fn check_binding(self, target: Target<'_>, role: RoleRef) -> Result<Verdict> {
        let Target { served, namespace, .. } = target;
        if self.may("bind", &format!("{}s", role.kind.to_lowercase()), namespace, &role.name) {
            return Ok(Ok(()));
        }
        let Some(rules) = rules_of(self.store, &role.id(namespace)) else {
            // A server names the role, and the resource of the request.
            return Err(Status::not_found(&served.resource, &role.name));
        };
        Ok(self.check_holds(&rules, namespace))
    }

    fn may(self, verb: &str, resource: &str, namespace: &str, name: &str) -> bool {
        self.answer(&Question {
            verb,
            group: GROUP,
            resource,
            namespace,
            name,
            ..Question::default()
        })
        .allowed
    }

    fn check_holds(self, granted: &[Rule], namespace: &str) -> Verdict {
        let roles = Vec::from_iter(self.grants(namespace).filter_map(|grant| grant.rules.ok()));
        let held = Vec::from_iter(roles.iter().flat_map(|rules| rules.iter()));
        let mut permissions = granted.iter().flat_map(Rule::permissions);
        let compared = permissions.by_ref().take(MAX_COMPARISONS / held.len().max(1));
        let missing = compared.filter(|wanted| !held.iter().any(|rule| rule.allows(wanted)));
        let missing = Vec::from_iter(missing.take(MAX_LISTED).map(|it| it.to_string()));
        if missing.is_empty() {
            let why = "it grants too many permissions to compare with those of the user";
            return permissions.next().map_or(Ok(()), |_| Err(why.to_owned()));
        }
        // Tests and people search for these words.
        let groups = Vec::from_iter(self.user.groups.iter().map(|it| json!(it).to_string()));
        Err(format!(
            "user {} (groups=[{}]) is attempting to grant RBAC permissions not currently held:\n{}",
            json!(self.user.name),
            groups.join(" "),
            missing.join("\n"),
        ))
    }
}

/// The error says why the write is forbidden.
type Verdict = std::result::Result<(), String>;

/// The garbage collector holds few permissions, and must still release any role.
fn differs_only_for_collector(live: Map<'_>, object: Map<'_>) -> bool {
    fn rest<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
        let keys = ["ownerReferences", "finalizers", "managedFields"];
        keys.into_iter().fold(object, |object, key| object.without_at(arena, &["metadata", key]))
    }
    let arena = &Arena::new();
    rest(arena, live) == rest(arena, object)
}
