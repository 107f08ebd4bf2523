//! What an object says about who it is.
#![allow(missing_docs)]

use std::fmt;

use super::{Arena, Decoded, Map, Member, Node};
use crate::path::Printable;

/// A part that the object leaves out is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Identity<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

/// Whether the values of this kind are kept out of messages and logs. The group does not count: a
/// custom resource that is called `Secret`, or one with a misspelt `apiVersion`, is as likely to hold one.
pub(crate) fn is_secret_kind(kind: &str) -> bool {
    kind == "Secret"
}

/// Empty for the core group.
pub(crate) fn group_of(api_version: &str) -> &str {
    &api_version[..api_version.bytes().rposition(|byte| byte == b'/').unwrap_or(0)]
}

impl<'a> Identity<'a> {
    pub fn of(object: Map<'a>) -> Self {
        Self::from_parts(object, object.part(&["metadata"]))
    }

    /// The type from one map and the names from another.
    pub fn from_parts(typed: Map<'a>, named: Map<'a>) -> Self {
        Self {
            api_version: typed.text("apiVersion"),
            kind: typed.text("kind"),
            namespace: named.text("namespace"),
            name: named.text("name"),
        }
    }

    pub fn group(self) -> &'a str {
        group_of(self.api_version)
    }

    pub fn is_secret(self) -> bool {
        is_secret_kind(self.kind)
    }

    /// A map of this identity followed by `rest`: one entry of the output for several objects.
    pub fn entry(self, arena: &'a Arena, rest: impl IntoIterator<Item = Member<'a>>) -> Node<'a> {
        let Self { api_version, kind, namespace, name } = self;
        let parts =
            [("apiVersion", api_version), ("kind", kind), ("namespace", namespace), ("name", name)];
        let given = parts.into_iter().filter(|(_, text)| !text.is_empty()).map(Member::from);
        arena.map(given.chain(rest)).into()
    }

    /// All but the namespace and the version.
    pub fn key(self) -> [&'a str; 3] {
        [self.group(), self.kind, self.name]
    }
}

impl fmt::Display for Identity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.kind.is_empty() { "object" } else { self.kind };
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        let text = format!("{kind} {}{slash}{}", self.namespace, self.name);
        Printable(text.trim_end()).fmt(f)
    }
}
