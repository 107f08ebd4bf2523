//! The RBAC authorizer: what the stored roles and bindings let a user do.

use std::sync::Arc;

use kubepatch::internal::Map;
use kubepatch::internal::server::{Access, Authorizer, Decision, Decoded, User};
use serde_json::json;

use super::rules::{Question, Rule};
use super::{MASTERS, service_account, service_account_name};
use crate::builder::Authorization;
use crate::status::Result;
use crate::store::{Id, Store, Stored};

pub(crate) const GROUP: &str = "rbac.authorization.k8s.io";
pub(crate) const CLUSTER_ROLES: &str = "clusterroles.rbac.authorization.k8s.io";
pub(super) const CLUSTER_ROLE_BINDINGS: &str = "clusterrolebindings.rbac.authorization.k8s.io";
pub(super) const ROLES: &str = "roles.rbac.authorization.k8s.io";
pub(super) const ROLE_BINDINGS: &str = "rolebindings.rbac.authorization.k8s.io";

/// The roles as they apply to one user.
#[derive(Clone, Copy)]
pub(crate) struct Permissions<'a> {
    pub(super) store: &'a Store,
    pub(super) user: &'a User,
    pub(super) mode: Authorization,
}

/// A binding that names the user.
pub(crate) struct Grant<'a> {
    stored: &'a Stored,
    binding: Arc<Binding>,
    /// Which of the binding's subjects is the user.
    subject: usize,
    /// The error says that the role is missing.
    pub(crate) rules: std::result::Result<Arc<Vec<Rule>>, String>,
}

struct Binding {
    role: RoleRef,
    subjects: Vec<Subject>,
}

pub(super) struct RoleRef {
    pub(super) kind: String,
    pub(super) name: String,
}

enum Subject {
    User(String),
    Group(String),
    ServiceAccount { namespace: String, name: String, user: String },
}

impl Permissions<'_> {
    pub(super) fn are_unlimited(self) -> bool {
        matches!(self.mode, Authorization::AlwaysAllow)
            || self.user.groups.iter().any(|group| group == MASTERS)
    }

    /// The 403, unless the user may do this.
    pub(crate) fn require(self, question: &Question<'_>) -> Result<()> {
        let Decision { allowed, reason } = self.answer(question);
        if allowed { Ok(()) } else { Err(question.refusal(self.user, &reason)) }
    }

    pub(crate) fn answer(self, question: &Question<'_>) -> Decision {
        if self.are_unlimited() {
            return Decision { allowed: true, reason: String::new() };
        }
        let mut missing = Vec::new();
        for grant in self.grants(question.namespace) {
            match &grant.rules {
                Ok(rules) if rules.iter().any(|rule| rule.allows(question)) => {
                    return Decision { allowed: true, reason: grant.describe() };
                }
                Ok(_) => {}
                Err(problem) => missing.push(problem.clone()),
            }
        }
        let reason = summary(missing).map(|problems| format!("RBAC: {problems}"));
        Decision { allowed: false, reason: reason.unwrap_or_default() }
    }
}

impl<'a> Permissions<'a> {
    /// Those of the cluster, and then those of `namespace`, which may be empty.
    pub(crate) fn grants(self, namespace: &str) -> impl Iterator<Item = Grant<'a>> + use<'a> {
        let local = (!namespace.is_empty()).then(|| self.store.list(ROLE_BINDINGS, namespace));
        let bindings =
            self.store.list(CLUSTER_ROLE_BINDINGS, "").chain(local.into_iter().flatten());
        bindings.filter_map(move |stored| {
            let binding = stored.derived(Binding::new);
            let subject = binding.subjects.iter().position(|it| it.is(self.user))?;
            let id = binding.role.id(stored.id.namespace());
            let rules = rules_of(self.store, &id).ok_or_else(|| {
                let kind = binding.role.kind.to_lowercase();
                format!("{kind}.{GROUP} {} not found", json!(id.name()))
            });
            Some(Grant { stored, binding, subject, rules })
        })
    }
}

/// For a policy's `authorizer`.
impl Authorizer for Permissions<'_> {
    fn decide(&self, access: &Access<'_>) -> Decision {
        let Access { verb, path, group, resource, subresource, namespace, name, .. } = *access;
        let path = Some(path).filter(|path| !path.is_empty());
        // Unlike its tokens, this does not put the account among the authenticated.
        let account = access.service_account.map(|it| service_account(it.namespace, it.name));
        let permissions = Permissions { user: account.as_ref().unwrap_or(self.user), ..*self };
        permissions.answer(&Question { verb, path, group, resource, subresource, namespace, name })
    }
}

pub(super) fn rules_of(store: &Store, role: &Id) -> Option<Arc<Vec<Rule>>> {
    store.borrow(role).map(|stored| stored.derived(Rule::all_of))
}

/// Several errors as one, in Go's form.
pub(crate) fn summary(mut problems: Vec<String>) -> Option<String> {
    problems.sort();
    problems.dedup();
    if problems.len() > 1 { Some(format!("[{}]", problems.join(", "))) } else { problems.pop() }
}

impl Binding {
    fn new(binding: Map<'_>) -> Self {
        let own_namespace = binding.part(&["metadata"]).text("namespace");
        let subject = |subject: Map<'_>| {
            let name = subject.text("name").to_owned();
            match subject.text("kind") {
                "User" => Subject::User(name),
                "Group" => Subject::Group(name),
                _ => {
                    let given = subject.get_str("namespace").filter(|it| !it.is_empty());
                    let namespace = given.unwrap_or(own_namespace).to_owned();
                    let user = service_account_name(&namespace, &name);
                    Subject::ServiceAccount { namespace, name, user }
                }
            }
        };
        Self {
            role: RoleRef::of(binding),
            subjects: binding.objects("subjects").map(subject).collect(),
        }
    }
}

impl RoleRef {
    pub(super) fn of(binding: Map<'_>) -> Self {
        let reference = binding.part(&["roleRef"]);
        Self { kind: reference.text("kind").to_owned(), name: reference.text("name").to_owned() }
    }

    /// `namespace` is the binding's.
    pub(super) fn id(&self, namespace: &str) -> Id {
        match self.kind.as_str() {
            "Role" => Id::new(ROLES, namespace, &self.name),
            _ => Id::new(CLUSTER_ROLES, "", &self.name),
        }
    }
}

impl Subject {
    fn is(&self, user: &User) -> bool {
        match self {
            Self::User(name) | Self::ServiceAccount { user: name, .. } => *name == user.name,
            Self::Group(name) => user.groups.contains(name),
        }
    }
}

impl Grant<'_> {
    /// In the server's words, which `kubectl auth can-i` and audit tools pass on.
    fn describe(&self) -> String {
        let id = &self.stored.id;
        let binding = match id.namespace() {
            "" => format!("ClusterRoleBinding {}", json!(id.name())),
            namespace => format!("RoleBinding {}", json!(format!("{}/{namespace}", id.name()))),
        };
        let subject = match &self.binding.subjects[self.subject] {
            Subject::User(name) => format!("User {}", json!(name)),
            Subject::Group(name) => format!("Group {}", json!(name)),
            Subject::ServiceAccount { namespace, name, .. } => {
                format!("ServiceAccount {}", json!(format!("{name}/{namespace}")))
            }
        };
        let RoleRef { kind, name } = &self.binding.role;
        format!("RBAC: allowed by {binding} of {kind} {} to {subject}", json!(name))
    }
}
