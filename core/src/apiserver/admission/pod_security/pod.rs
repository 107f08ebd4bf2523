//! A Pod or a template as the controls see it, and the places where it can be at fault.

use super::labels::{Level, Standard};
use crate::document::{Decoded, Map, Node};
use crate::path::{Path, Segment};
use crate::release::{Gate, Release, When};

pub(super) const CONTAINER_LISTS: [&str; 3] =
    ["initContainers", "containers", "ephemeralContainers"];

pub(super) struct Pod<'a> {
    pub(super) annotations: Map<'a>,
    pub(super) spec: Map<'a>,
    pub(super) level: Level,
    /// The minor version of the standard. A server takes one that it does not know for its own.
    pub(super) version: u8,
    /// The server's minor version.
    pub(super) release: u8,
    /// Root in the Pod is not root on the node, and the standard makes allowance for that.
    pub(super) is_excused_by_user_namespace: bool,
}

/// Something with fields that a control reads.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) place: Place<'a>,
    pub(super) fields: Map<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Spec,
    Annotation(&'a str),
    Container { list: &'static str, name: &'a str },
    Volume(&'a str),
}

impl<'a> Pod<'a> {
    pub(super) fn new(pod: Map<'a>, standard: Standard, release: &Release) -> Self {
        let asked = standard.minor.and_then(|minor| u8::try_from(minor).ok());
        let version = asked.unwrap_or(u8::MAX).min(release.minor());
        let spec = pod.part(&["spec"]);
        let makes_allowance = match release.minor() {
            ..35 => release.meets(&[When::On(Gate::UserNamespacesPodSecurityStandards)]),
            _ => version >= 35,
        };
        let has_user_namespace = spec.get("hostUsers") == Some(Node::Bool(false));
        Self {
            annotations: pod.part(&["metadata", "annotations"]),
            spec,
            level: standard.level,
            version,
            release: release.minor(),
            is_excused_by_user_namespace: has_user_namespace && makes_allowance,
        }
    }

    /// Windows has none of the settings that the restricted level asks of Linux.
    pub(super) fn is_excused_by_windows(&self) -> bool {
        self.version >= 25 && self.spec.part(&["os"]).text("name") == "windows"
    }

    pub(super) fn own(&self) -> Part<'a> {
        Part { place: Place::Spec, fields: self.spec }
    }

    pub(super) fn containers(&self) -> impl Iterator<Item = Part<'a>> + use<'a> {
        let spec = self.spec;
        CONTAINER_LISTS.into_iter().flat_map(move |list| {
            spec.objects(list).map(move |fields| Part {
                place: Place::Container { list, name: fields.text("name") },
                fields,
            })
        })
    }

    /// Everything that has a `securityContext`.
    pub(super) fn own_and_containers(&self) -> impl Iterator<Item = Part<'a>> + use<'a> {
        [self.own()].into_iter().chain(self.containers())
    }

    pub(super) fn volumes(&self) -> impl Iterator<Item = Part<'a>> + use<'a> {
        let volumes = self.spec.objects("volumes");
        volumes.map(|fields| Part { place: Place::Volume(fields.text("name")), fields })
    }
}

impl<'a> Part<'a> {
    pub(super) fn get(self, field: Field) -> Option<Node<'a>> {
        let keys = field.split('.');
        keys.into_iter().try_fold(Node::Map(self.fields), Node::get).filter(|it| !it.is_null())
    }

    pub(super) fn flag(self, field: Field) -> Option<bool> {
        self.get(field)?.as_bool()
    }

    pub(super) fn text(self, field: Field) -> Option<&'a str> {
        self.get(field)?.as_str()
    }

    pub(super) fn items(self, field: Field) -> &'a [Node<'a>] {
        self.get(field).and_then(Node::as_list).map_or(&[], |list| list.items())
    }
}

/// Keys with dots between them, as in `securityContext.privileged`. Empty for the whole part.
pub(super) type Field = &'static str;

impl<'a> Place<'a> {
    /// What a message calls it, and its name if it has one.
    pub(super) fn described(self) -> (&'static str, Option<&'a str>) {
        match self {
            Self::Spec => ("pod", None),
            Self::Annotation(key) => ("annotation", Some(key)),
            Self::Container { name, .. } => ("container", Some(name)),
            Self::Volume(name) => ("volume", Some(name)),
        }
    }

    /// `pod_keys` lead from the object to the Pod.
    pub(super) fn path(self, pod_keys: &[&str], field: Field) -> Path {
        let item = |list: &str, name: &str| {
            vec!["spec".into(), list.into(), Segment::Key(vec![("name".into(), name.into())])]
        };
        let place = match self {
            Self::Spec => vec!["spec".into()],
            Self::Annotation(key) => vec!["metadata".into(), "annotations".into(), key.into()],
            Self::Container { list, name } => item(list, name),
            Self::Volume(name) => item("volumes", name),
        };
        let above = pod_keys.iter().copied().map(Segment::from);
        above.chain(place).chain(field.split_terminator('.').map(Segment::from)).collect()
    }
}
