//! The rules that name operations and resources.

use crate::apiserver::admission::{Admission, AdmissionOperation};
use crate::document::{Decoded, Map};
use crate::release::Api;
use crate::schema::Kind;

pub(super) struct Rule {
    operations: Names,
    groups: Names,
    versions: Names,
    resources: Vec<ResourcePattern>,
    /// With none, it is for every object.
    object_names: Names,
    /// `None` is for both scopes.
    is_for_namespaced: Option<bool>,
}

/// As in `pods`, `pods/status` or `*/*`.
struct ResourcePattern {
    resource: String,
    subresource: String,
}

impl ResourcePattern {
    fn new(pattern: &str) -> Self {
        let (resource, subresource) = pattern.split_once('/').unwrap_or((pattern, ""));
        Self { resource: resource.to_owned(), subresource: subresource.to_owned() }
    }
}

struct Names(Vec<String>);

impl Names {
    fn new(rule: Map<'_>, key: &str) -> Self {
        Self(rule.items(key).iter().filter_map(|name| name.as_str()).map(str::to_owned).collect())
    }

    fn cover(&self, wanted: &str) -> bool {
        self.0.iter().any(|name| covers(name, wanted))
    }
}

fn covers(pattern: &str, name: &str) -> bool {
    pattern == "*" || pattern == name
}

impl Rule {
    pub(super) fn new(rule: Map<'_>) -> Self {
        Self {
            operations: Names::new(rule, "operations"),
            groups: Names::new(rule, "apiGroups"),
            versions: Names::new(rule, "apiVersions"),
            resources: Names::new(rule, "resources")
                .0
                .iter()
                .map(|it| ResourcePattern::new(it))
                .collect(),
            object_names: Names::new(rule, "resourceNames"),
            is_for_namespaced: match rule.text("scope") {
                "Namespaced" => Some(true),
                "Cluster" => Some(false),
                _ => None,
            },
        }
    }

    pub(super) fn concerns(&self, plural: &str) -> bool {
        self.resources.iter().any(|pattern| covers(&pattern.resource, plural))
    }

    /// All but the group and the version, which are what equivalent resources differ in.
    fn covers_request(&self, admission: &Admission<'_>) -> bool {
        let covers_resource = |pattern: &ResourcePattern| {
            covers(&pattern.resource, &admission.resource.plural)
                && covers(&pattern.subresource, admission.subresource)
        };
        let Names(object_names) = &self.object_names;
        self.resources.iter().any(covers_resource)
            && self.operations.cover(operation_name(admission.operation))
            && self.is_for_namespaced.is_none_or(|wanted| wanted == admission.resource.namespaced)
            && (object_names.is_empty() || object_names.iter().any(|name| name == admission.name))
    }

    fn covers_version(&self, resource: &Kind) -> bool {
        self.groups.cover(resource.group()) && self.versions.cover(resource.version())
    }
}

pub(super) fn operation_name(operation: AdmissionOperation) -> &'static str {
    match operation {
        AdmissionOperation::Create => "CREATE",
        AdmissionOperation::Update => "UPDATE",
        AdmissionOperation::Delete => "DELETE",
    }
}

/// The resource as one of the rules names it. The request's own version comes first.
pub(super) fn find<'a>(
    rules: &[Rule],
    admission: &Admission<'a>,
    covers_other_versions: bool,
) -> Option<&'a Kind> {
    let mut candidates = rules.iter().filter(|rule| rule.covers_request(admission)).peekable();
    candidates.peek()?;
    if candidates.clone().any(|rule| rule.covers_version(admission.resource)) {
        return Some(admission.resource);
    }
    if !covers_other_versions {
        return None;
    }
    candidates.find_map(|rule| equivalents(admission).find(|other| rule.covers_version(other)))
}

/// Each version at which a server serves the objects of this resource.
fn equivalents<'a>(admission: &Admission<'a>) -> impl Iterator<Item = &'a Kind> + use<'a> {
    let Admission { schema, resource, subresource, .. } = *admission;
    let other_group = match (resource.group(), &*resource.name) {
        ("", "Event") => Some("events.k8s.io"),
        ("events.k8s.io", "Event") => Some(""),
        _ => None,
    };
    let is_served = move |kind: &&Kind| {
        let is_off =
            |api: Api| !api.is_in(schema.release()) || api.is_off_by_default(schema.release());
        let has_subresource = match subresource {
            "status" => kind.status,
            "scale" => kind.scale.is_some(),
            _ => true,
        };
        kind.served
            && has_subresource
            && !Api::find(&kind.api_version, &kind.name).is_some_and(is_off)
    };
    let groups = [resource.group()].into_iter().chain(other_group);
    groups.flat_map(move |group| schema.versions(group, &resource.name)).filter(is_served)
}
