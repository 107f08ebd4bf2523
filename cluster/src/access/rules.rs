//! A role's rules, and the questions that they answer.

use std::fmt;

use kubepatch::internal::Map;
use kubepatch::internal::server::{Decoded, StatusDetails, User};
use serde_json::json;

use crate::status::Status;

/// May this be done? It is about a `path` if it has one, and else about a resource.
#[derive(Clone, Copy, Default)]
pub(crate) struct Question<'a> {
    pub(crate) verb: &'a str,
    pub(crate) path: Option<&'a str>,
    pub(crate) group: &'a str,
    pub(crate) resource: &'a str,
    pub(crate) subresource: &'a str,
    /// Empty at the cluster's scope.
    pub(crate) namespace: &'a str,
    /// Empty for all objects, and for one that is being created.
    pub(crate) name: &'a str,
}

impl Question<'_> {
    /// As in `pods/status`.
    fn full_resource(&self) -> String {
        match self.subresource {
            "" => self.resource.to_owned(),
            subresource => format!("{}/{subresource}", self.resource),
        }
    }

    /// In the server's words, which clients' tests match on. `reason` may be empty.
    pub(super) fn refusal(&self, user: &User, reason: &str) -> Status {
        let Self { verb, group, resource, namespace, name, .. } = *self;
        let who = json!(user.name);
        let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
        if let Some(path) = self.path {
            let message =
                format!("forbidden: User {who} cannot {verb} path {}{reason}", json!(path));
            return Status::new(403, message).with_details(StatusDetails::default());
        }
        let scope = match namespace {
            "" => "at the cluster scope".to_owned(),
            _ => format!("in the namespace {}", json!(namespace)),
        };
        let what =
            format!("resource {} in API group {}", json!(self.full_resource()), json!(group));
        let object = StatusDetails {
            name: name.to_owned(),
            group: group.to_owned(),
            kind: resource.to_owned(),
            ..StatusDetails::default()
        };
        Status::forbidden(object, &format!("User {who} cannot {verb} {what} {scope}{reason}"))
    }
}

/// As the rule that would grant just this.
impl fmt::Display for Question<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path {
            Some(path) => write!(f, "{{NonResourceURLs:{}", json!([path]))?,
            None => write!(
                f,
                "{{APIGroups:{}, Resources:{}",
                json!([self.group]),
                json!([self.full_resource()])
            )?,
        }
        if !self.name.is_empty() {
            write!(f, ", ResourceNames:{}", json!([self.name]))?;
        }
        write!(f, ", Verbs:{}}}", json!([self.verb]))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Rule {
    pub(crate) verbs: Vec<String>,
    pub(crate) groups: Vec<String>,
    pub(crate) resources: Vec<String>,
    /// With none, it is for every object.
    pub(crate) names: Vec<String>,
    pub(crate) paths: Vec<String>,
}

impl Rule {
    pub(super) fn all_of(role: Map<'_>) -> Vec<Self> {
        let rule = |rule: Map<'_>| Self {
            verbs: texts(rule, "verbs"),
            groups: texts(rule, "apiGroups"),
            resources: texts(rule, "resources"),
            names: texts(rule, "resourceNames"),
            paths: texts(rule, "nonResourceURLs"),
        };
        role.objects("rules").map(rule).collect()
    }

    pub(super) fn allows(&self, question: &Question<'_>) -> bool {
        let has = |list: &[String], wanted| list.iter().any(|it| it == "*" || it == wanted);
        if !has(&self.verbs, question.verb) {
            return false;
        }
        if let Some(path) = question.path {
            return self.paths.iter().any(|pattern| match pattern.ends_with('*') {
                true => path.starts_with(pattern.trim_end_matches('*')),
                false => pattern == path,
            });
        }
        let covers = |pattern: &String| match pattern.split_once('/') {
            None => {
                pattern == "*" || (pattern == question.resource && question.subresource.is_empty())
            }
            // There is `*/status`, but no `pods/*`.
            Some((resource, subresource)) => {
                subresource == question.subresource
                    && (resource == "*" || resource == question.resource)
            }
        };
        has(&self.groups, question.group)
            && self.resources.iter().any(covers)
            && (self.names.is_empty() || self.names.iter().any(|name| name == question.name))
    }

    /// Each single thing that it allows.
    pub(super) fn permissions(&self) -> impl Iterator<Item = Question<'_>> {
        let names = || {
            let any = self.names.is_empty().then_some("");
            self.names.iter().map(String::as_str).chain(any)
        };
        let resources = self.groups.iter().flat_map(move |group| {
            self.resources.iter().flat_map(move |full| {
                let (resource, subresource) = full.split_once('/').unwrap_or((full, ""));
                names().map(move |name| Question {
                    group,
                    resource,
                    subresource,
                    name,
                    ..Question::default()
                })
            })
        });
        let paths =
            self.paths.iter().map(|path| Question { path: Some(path), ..Question::default() });
        // With no verbs there would be a long walk to nothing.
        let objects = resources.chain(paths).take_while(|_| !self.verbs.is_empty());
        objects.flat_map(|object| self.verbs.iter().map(move |verb| Question { verb, ..object }))
    }
}

pub(crate) fn texts(object: Map<'_>, key: &str) -> Vec<String> {
    object.items(key).iter().filter_map(|it| it.as_str()).map(str::to_owned).collect()
}
