//! The values of an evaluation. They live in its arena.

use std::net::IpAddr;

use super::Stop;
use super::library::{Quantity, Semver, Timestamp};
use crate::document::{Map, Node};
use crate::validation::openapi::Structural;
use crate::validation::url::Url;

pub(super) type Outcome<T> = Result<T, Stop>;

/// The types that an expression can name.
pub(super) const TYPE_NAMES: [&str; 15] = [
    "null_type",
    "bool",
    "int",
    "uint",
    "double",
    "string",
    "bytes",
    "list",
    "map",
    "type",
    "optional_type",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "net.IP",
    "net.CIDR",
];

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(&'a str),
    Bytes(&'a [u8]),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    List(List<'a>),
    /// A map that the expression built.
    Map(&'a [(Value<'a>, Value<'a>)]),
    /// An object or map of the resource.
    Object(Map<'a>, &'a Structural),
    /// What a schema preserves but gives no type. It can only be compared.
    Untyped(&'a Node<'a>),
    Optional(Option<&'a Value<'a>>),
    Type(&'static str),
    Url(&'a Url<'a>),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Quantity(&'a Quantity),
    Semver(&'a Semver<'a>),
    Format(&'static str),
}

#[derive(Clone, Copy)]
pub(super) enum List<'a> {
    Built(&'a [Value<'a>]),
    /// A list of the resource, with the list's schema. Items get their types when they are read.
    Stored(crate::document::List<'a>, &'a Structural),
}

impl List<'_> {
    pub(super) fn len(self) -> usize {
        match self {
            Self::Built(items) => items.len(),
            Self::Stored(items, _) => items.len(),
        }
    }
}

impl<'a> Value<'a> {
    pub(super) fn as_bool(self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(value) } else { None }
    }

    pub(super) fn as_str(self) -> Option<&'a str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub(super) fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    /// How many items or members a list or map has.
    pub(super) fn len(self) -> Option<usize> {
        match self {
            Self::List(list) => Some(list.len()),
            Self::Map(entries) => Some(entries.len()),
            Self::Object(members, _) => Some(members.len()),
            _ => None,
        }
    }

    /// The steps that reading all of a text costs.
    pub(super) fn text_steps(self) -> usize {
        match self {
            Self::Str(text) => text.len() / 16,
            Self::Bytes(bytes) => bytes.len() / 16,
            Self::Url(url) => url.len() / 16,
            Self::Semver(version) => version.prerelease.len() / 16,
            _ => 0,
        }
    }

    pub(super) fn type_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::Str(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) | Self::Object(..) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Url(_) => "kubernetes.URL",
            Self::Ip(_) => "net.IP",
            Self::Cidr(..) => "net.CIDR",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Format(_) => "kubernetes.NamedFormat",
            Self::Untyped(_) => return None,
        })
    }
}

#[cold]
pub(super) fn failed(message: impl Into<String>) -> Stop {
    Stop::Failed(message.into())
}
