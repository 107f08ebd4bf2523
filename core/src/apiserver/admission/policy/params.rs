//! The objects that a binding gives its policy as `params`.

use super::definition::{Binding, ParamChoice, ParamKind, ParamRef, Policy};
use crate::apiserver::admission::matching::{Trouble, converted};
use crate::apiserver::admission::{Admission, GroupKind, Presence};
use crate::document::{Decoded, Map};
use crate::path::{Printable, Quoted};

const DEFINITION: GroupKind<'_> =
    GroupKind { group: "apiextensions.k8s.io", kind: "CustomResourceDefinition" };

impl ParamKind {
    fn group_kind(&self) -> GroupKind<'_> {
        GroupKind::of(&self.api_version, &self.kind)
    }
}

/// Fails if the cluster surely lacks the kind.
pub(super) fn check_kind(admission: &Admission<'_>, policy: &Policy) -> Result<(), Trouble> {
    let Some(param_kind) = &policy.param_kind else { return Ok(()) };
    let ParamKind { api_version, kind } = param_kind;
    let group_kind = param_kind.group_kind();
    let has_definition = || {
        let group_of = |name: &str| name.split_once('.').is_some_and(|it| it.1 == group_kind.group);
        admission.known(DEFINITION, "").iter().any(|definition| group_of(definition.name))
    };
    let is_served = match admission.schema.find_kind(api_version, kind) {
        Some(kind) => kind.served,
        None if admission.schema.versions(group_kind.group, kind).next().is_some() => false,
        // Our schema may only lack the definition.
        None => {
            !knows_all(admission, DEFINITION, "")
                || has_definition()
                || !admission.known(group_kind, "").is_empty()
        }
    };
    if is_served {
        return Ok(());
    }
    let (api_version, kind) = (Printable(api_version), Printable(kind));
    Err(Trouble::Failed(format!(
        "failed to configure policy: its paramKind, {kind} of {api_version}, is not served"
    )))
}

/// `None` stands for the one run of a policy that gets no parameter.
pub(super) fn collect<'a>(
    admission: &mut Admission<'a>,
    policy: &Policy,
    binding: &Binding,
) -> Result<Vec<Option<Map<'a>>>, Trouble> {
    let (Some(kind), Some(reference)) = (&policy.param_kind, &binding.param_ref) else {
        return Ok(vec![None]);
    };
    let found = find(admission, kind, reference)?;
    if found.is_empty() && reference.is_required {
        return Err(unusable(
            "no params found for policy binding with `Deny` parameterNotFoundAction",
        ));
    }
    let api_version = admission.arena.str(&kind.api_version);
    let at_version = |object| converted(admission, object, api_version).map(Some);
    found.into_iter().map(at_version).collect::<Result<_, _>>().map_err(Trouble::Unknown)
}

fn find<'a>(
    admission: &mut Admission<'a>,
    param_kind: &ParamKind,
    reference: &ParamRef,
) -> Result<Vec<Map<'a>>, Trouble> {
    let kind = param_kind.group_kind();
    let namespace = namespace_of(admission, param_kind, reference)?;
    let noun = Printable(kind.kind);
    match &reference.choice {
        ParamChoice::Named(name) => match admission.get(kind, namespace, name) {
            Presence::Found(object) => Ok(vec![object]),
            Presence::Absent => Ok(Vec::new()),
            Presence::Unknown => Err(Trouble::Unknown(format!(
                "its parameter, the {noun} {}, is not known",
                Quoted(name)
            ))),
        },
        ParamChoice::Selected(Err(error)) => {
            Err(Trouble::Unknown(format!("its parameters' selector is invalid: {error}")))
        }
        ParamChoice::Selected(Ok(selector)) => {
            let mut found = admission.list(kind, namespace);
            found.retain(|object| selector.selects(object.part(&["metadata", "labels"])));
            if found.is_empty() && !knows_all(admission, kind, namespace) {
                return Err(Trouble::Unknown(format!("no {noun} that it selects is known")));
            }
            Ok(found)
        }
    }
}

/// Where to look. Empty for a kind that has no namespace.
fn namespace_of<'a: 'r, 'r>(
    admission: &Admission<'a>,
    param_kind: &ParamKind,
    reference: &'r ParamRef,
) -> Result<&'r str, Trouble> {
    let Some(kind) = admission.schema.find_kind(&param_kind.api_version, &param_kind.kind) else {
        // With no definition at hand, only its objects tell the scope of the kind.
        let known = admission.known(param_kind.group_kind(), "");
        let is_namespaced = known.iter().any(|object| !object.namespace.is_empty());
        return match (is_namespaced, reference.namespace.as_str(), admission.namespace) {
            (false, "", _) => Ok(""),
            (true, "", "") => {
                Err(Trouble::Unknown("the scope of its paramKind is not known".into()))
            }
            (true, "", namespace) | (_, namespace, _) => Ok(namespace),
        };
    };
    match (kind.namespaced, reference.namespace.as_str(), admission.request_namespace()) {
        (false, "", _) => Ok(""),
        (false, ..) => Err(unusable("paramRef has a namespace, and the paramKind has none")),
        (true, "", "") => Err(unusable("paramRef needs a namespace, as this object has none")),
        (true, "", namespace) | (true, namespace, _) => Ok(namespace),
    }
}

/// Whether an object that is not known is absent.
fn knows_all(admission: &Admission<'_>, kind: GroupKind<'_>, namespace: &str) -> bool {
    admission.objects.is_some_and(|it| matches!(it.get(kind, namespace, ""), Presence::Absent))
}

fn unusable(why: &str) -> Trouble {
    Trouble::Failed(format!("failed to configure binding: {why}"))
}
