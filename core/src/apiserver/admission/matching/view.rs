//! A write as a policy or a webhook sees it: the objects at its version, and the `AdmissionRequest`.

use super::Doubt;
use super::rules::operation_name;
use crate::apiserver::admission::{Admission, AdmissionOperation, Presence, User};
use crate::apiserver::{VersionConverter, at_version_of};
use crate::cel::{Authorizer, Evaluation, Unknown, Variable};
use crate::document::{Arena, Decoded, Map, Node, is_secret_kind, is_zero};
use crate::fieldmanager::MANAGED_FIELDS;
use crate::path::Printable;
use crate::schema::{Conversion, Kind};

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// `None` for a deletion.
    pub(crate) object: Option<Map<'a>>,
    pub(crate) old_object: Option<Map<'a>>,
    /// Without its `uid` and the two objects, and without `userInfo` if there is no requester.
    pub(crate) request: Map<'a>,
    authorizer: Option<&'a dyn Authorizer>,
}

impl<'a> View<'a> {
    /// `resource` is the one that a rule has matched.
    pub(crate) fn new(admission: &Admission<'a>, resource: &'a Kind) -> Result<Self, Doubt> {
        let at_version = |object: Option<Map<'a>>| match object {
            Some(object) if is_of_kind(object, admission.resource) => {
                converted(admission, object, &resource.api_version).map(Some)
            }
            // A `Scale` is the same at every version of its parent.
            other => Ok(other),
        };
        let given =
            Some(admission.object).filter(|_| admission.operation != AdmissionOperation::Delete);
        let object = at_version(given)?;
        let old_object = at_version(admission.old_object())?;
        let sent = given.or(admission.old_object()).unwrap_or(Map::EMPTY);
        let seen = object.or(old_object).unwrap_or(Map::EMPTY);

        let arena = admission.arena;
        let members: [(&str, Node<'a>); 11] = [
            ("kind", kind_of(arena, seen).into()),
            ("resource", resource_of(arena, resource).into()),
            ("subResource", admission.subresource.into()),
            ("requestKind", kind_of(arena, sent).into()),
            ("requestResource", resource_of(arena, admission.resource).into()),
            ("requestSubResource", admission.subresource.into()),
            ("name", admission.name.into()),
            ("namespace", admission.request_namespace().into()),
            ("operation", operation_name(admission.operation).into()),
            ("userInfo", admission.user.map_or(Node::Null, |user| user_info(arena, user).into())),
            ("options", options(admission).into()),
        ];
        let request = without_empty(arena, members).with(arena, "dryRun", admission.dry_run);
        Ok(Self { object, old_object, request, authorizer: admission.authorizer })
    }
}

fn is_of_kind(object: Map<'_>, kind: &Kind) -> bool {
    object.text("kind") == &*kind.name
}

/// `object` at another version of its kind.
pub(crate) fn converted<'a>(
    admission: &Admission<'a>,
    object: Map<'a>,
    api_version: &'a str,
) -> Result<Map<'a>, Doubt> {
    let Admission { arena, schema, .. } = *admission;
    if object.text("apiVersion") == api_version {
        return Ok(object);
    }
    let relabelled = object.with(arena, "apiVersion", api_version);
    let webhook = admission.environment.conversion_webhook();
    if let Some(webhook) = webhook.filter(|_| is_of_kind(object, admission.resource))
        && let Ok(to) = schema.kind_of(relabelled)
    {
        let converter = VersionConverter::new(arena, schema, to);
        return converter.converted_by(webhook, object, to).map_err(|error| error.to_string());
    }
    match schema.kind_of(relabelled) {
        // Nothing is pruned or defaulted on the way to a policy.
        Ok(kind) if kind.conversion == Conversion::None => Some(relabelled),
        Ok(_) => at_version_of(arena, schema, object, relabelled.into()).ok(),
        Err(_) => None,
    }
    .filter(|converted| converted.text("apiVersion") == api_version)
    .ok_or_else(|| format!("it needs an object converted to {}", Printable(api_version)))
}

fn kind_of<'a>(arena: &'a Arena, object: Map<'a>) -> Map<'a> {
    let api_version = object.text("apiVersion");
    let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
    arena.map([("group", group), ("version", version), ("kind", object.text("kind"))])
}

fn resource_of<'a>(arena: &'a Arena, kind: &'a Kind) -> Map<'a> {
    arena.map([("group", kind.group()), ("version", kind.version()), ("resource", &*kind.plural)])
}

fn user_info<'a>(arena: &'a Arena, user: &'a User) -> Map<'a> {
    let list = |texts: &'a [String]| arena.list(texts.iter().map(String::as_str));
    let extra = arena.map(user.extra.iter().map(|(key, values)| (key.as_str(), list(values))));
    let members = [
        ("username", user.name.as_str().into()),
        ("uid", user.uid.as_str().into()),
        ("groups", list(&user.groups).into()),
        ("extra", extra.into()),
    ];
    without_empty(arena, members)
}

/// A patch shows the options of the create or the update that it amounts to.
fn options<'a>(admission: &Admission<'a>) -> Map<'a> {
    let (kind, manager) = match admission.operation {
        AdmissionOperation::Create => ("CreateOptions", admission.field_manager),
        AdmissionOperation::Update => ("UpdateOptions", admission.field_manager),
        AdmissionOperation::Delete => ("DeleteOptions", ""),
    };
    let members = [
        ("kind", kind.into()),
        ("apiVersion", "meta.k8s.io/v1".into()),
        ("dryRun", admission.arena.list(admission.dry_run.then_some("All")).into()),
        ("fieldManager", manager.into()),
    ];
    without_empty(admission.arena, members)
}

fn without_empty<'a, const N: usize>(
    arena: &'a Arena,
    members: [(&'a str, Node<'a>); N],
) -> Map<'a> {
    arena.map(members.into_iter().filter(|&(_, value)| !is_zero(value)))
}

/// All that an expression can read.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) view: View<'a>,
    /// `Absent` for an object that is in none.
    pub(crate) namespace: Presence<Map<'a>>,
    pub(crate) params: Option<Map<'a>>,
    pub(crate) variables: &'a [Variable],
    /// Those of the new object are settled after admission here, and before it on a server.
    pub(crate) hides_managed_fields: bool,
    is_for_conditions: bool,
    hides_secrets: bool,
}

impl<'a> Inputs<'a> {
    pub(crate) fn new(view: View<'a>) -> Self {
        Self {
            view,
            namespace: Presence::Absent,
            params: None,
            variables: &[],
            hides_managed_fields: false,
            is_for_conditions: false,
            hides_secrets: false,
        }
    }

    /// A server gives match conditions no `namespaceObject`, and the resource of the URL.
    pub(super) fn for_conditions(self) -> Self {
        Self { namespace: Presence::Absent, is_for_conditions: true, ..self }
    }

    /// For an expression whose result is shown. Reading a Secret's value then stops it.
    pub(crate) fn without_secrets(self) -> Self {
        Self { hides_secrets: true, ..self }
    }

    pub(crate) fn sees_secret(&self) -> bool {
        [self.view.object, self.view.old_object, self.params].into_iter().flatten().any(is_secret)
    }

    pub(crate) fn evaluation(self, arena: &'a Arena) -> Evaluation<'a> {
        let mut evaluation = Evaluation::new(arena);
        let mut unknown = |why| {
            let unknown = Unknown::new(arena, why);
            evaluation.unknown(unknown);
            unknown.node()
        };
        let View { mut object, old_object, mut request, authorizer } = self.view;
        if request.get("userInfo").is_none() {
            request = request.with(arena, "userInfo", unknown("it reads the requester"));
        }
        if self.is_for_conditions {
            request = request.set(arena, "resource", request.get("requestResource"));
        }
        if self.hides_managed_fields {
            let fields = unknown("it reads the managedFields of the new object");
            object = object.map(|object| object.with_at(arena, &MANAGED_FIELDS, fields));
        }
        let namespace = match self.namespace {
            Presence::Found(namespace) => namespace.into(),
            Presence::Absent => Node::Null,
            Presence::Unknown => unknown("it reads the Namespace, which is not known"),
        };
        let mask = self.hides_secrets.then(|| unknown("it reads a Secret"));
        for (name, object) in
            [("object", object), ("oldObject", old_object), ("params", self.params)]
        {
            let shown = |object| mask.map_or(object, |mask| masked(arena, object, mask));
            evaluation.bind(name, object.map_or(Node::Null, |object| shown(object).into()));
        }
        evaluation.bind("request", request.into());
        evaluation.bind("namespaceObject", namespace);
        evaluation.variables(self.variables);
        if let Some(authorizer) = authorizer {
            evaluation.authorizer(authorizer);
        }
        evaluation
    }
}

fn is_secret(object: Map<'_>) -> bool {
    is_secret_kind(object.text("kind"))
}

/// `object` with `mask` for each value, if it is a Secret. kubectl keeps a copy in an annotation.
fn masked<'a>(arena: &'a Arena, object: Map<'a>, mask: Node<'a>) -> Map<'a> {
    if !is_secret(object) {
        return object;
    }
    let mask_all = |values: Map<'a>| match values.is_empty() {
        true => values,
        false => arena.map(values.iter().map(|member| (member.key, mask))),
    };
    let places: [&[&str]; 3] = [&["data"], &["stringData"], &["metadata", "annotations"]];
    places.into_iter().fold(object, |object, keys| object.edit(arena, keys, mask_all))
}
