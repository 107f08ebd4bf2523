//! The values of an evaluation. They live in its arena.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Stop;
use crate::cel::Declaration;
use crate::cel::library::{Check, Quantity, Timestamp};
use crate::cel::types::Type;
use crate::cel::types::short::*;
use crate::document::{self, Map, Node};
use crate::text::url::Url;

pub(crate) type Outcome<T> = Result<T, Stop>;

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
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
    Map(&'a [Entry<'a>]),
    /// An object or map of the data.
    Object(Map<'a>, &'a Declaration),
    /// What a schema preserves but gives no type. It can only be compared.
    Untyped(&'a Node<'a>),
    /// An `Object` or a `JSONPatch` of a mutation.
    Built(&'a Built<'a>),
    Optional(Option<&'a Value<'a>>),
    Type(&'a str),
    Url(&'a Url<'a>),
    Ip(IpAddr),
    Cidr(IpNet),
    Quantity(&'a Quantity),
    /// A valid version. It stays text, because the arena would never free a parsed one.
    Semver(&'a str),
    Format(&'static str),
    Check(&'a Check<'a>),
    Decision {
        allowed: bool,
        reason: &'a str,
    },
    Variables,
}

#[derive(Clone, Copy)]
pub(crate) enum List<'a> {
    Built(&'a [Value<'a>]),
    /// A list of the data, with the list's declaration. Items get their types when they are read.
    Stored(document::List<'a>, &'a Declaration),
    /// One complaint, which a server words in another way.
    OwnWords(&'static str),
}

/// A key and its value, or an index and its item.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) key: Value<'a>,
    pub(crate) value: Value<'a>,
}

pub(crate) struct Built<'a> {
    pub(super) type_name: &'a str,
    pub(super) fields: &'a [Entry<'a>],
}

impl List<'_> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Built(items) => items.len(),
            Self::Stored(items, _) => items.len(),
            Self::OwnWords(_) => 1,
        }
    }
}

/// Defines a method that gives a variant's content, and fails for any other value.
macro_rules! accessors {
    ($($name:ident: $variant:ident -> $content:ty,)*) => {$(
        pub(crate) fn $name(self) -> Outcome<$content> {
            if let Self::$variant(content) = self { Ok(content) } else { Err(no_overload()) }
        }
    )*};
}

impl<'a> Value<'a> {
    accessors! {
        bool: Bool -> bool,
        int: Int -> i64,
        uint: Uint -> u64,
        double: Double -> f64,
        text: Str -> &'a str,
        bytes: Bytes -> &'a [u8],
        duration: Duration -> i64,
        timestamp: Timestamp -> Timestamp,
        list: List -> List<'a>,
        optional: Optional -> Option<&'a Value<'a>>,
        url: Url -> &'a Url<'a>,
        ip: Ip -> IpAddr,
        cidr: Cidr -> IpNet,
        quantity: Quantity -> &'a Quantity,
        semver: Semver -> &'a str,
        format: Format -> &'static str,
        check: Check -> &'a Check<'a>,
    }

    pub(crate) fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    /// How many items or members a list or map has.
    pub(crate) fn len(self) -> Outcome<usize> {
        match self {
            Self::List(list) => Ok(list.len()),
            Self::Map(entries) => Ok(entries.len()),
            Self::Object(members, _) => Ok(members.len()),
            _ => Err(no_overload()),
        }
    }

    /// The steps that reading all of a text costs.
    pub(crate) fn text_steps(self) -> usize {
        match self {
            Self::Str(text) | Self::Semver(text) => text.len() / 16,
            Self::Bytes(bytes) => bytes.len() / 16,
            Self::Url(url) => url.len() / 16,
            _ => 0,
        }
    }

    /// A running program does not know what a list, a map or an optional value may hold.
    pub(crate) fn ty(self) -> Type<'a> {
        match self {
            Self::Null => Type::Null,
            Self::Bool(_) => BOOL,
            Self::Int(_) => INT,
            Self::Uint(_) => UINT,
            Self::Double(_) => DOUBLE,
            Self::Str(_) => STRING,
            Self::Bytes(_) => BYTES,
            Self::Duration(_) => DURATION,
            Self::Timestamp(_) => TIMESTAMP,
            Self::List(_) => Type::List(&DYN),
            Self::Map(_) | Self::Object(..) => Type::Map(&DYN, &DYN),
            Self::Untyped(_) => DYN,
            Self::Built(built) => Type::Built(built.type_name),
            Self::Optional(_) => Type::Optional(&DYN),
            Self::Type(_) => Type::Name(&DYN),
            Self::Url(_) => URL,
            Self::Ip(_) => IP,
            Self::Cidr(_) => CIDR,
            Self::Quantity(_) => QUANTITY,
            Self::Semver(_) => SEMVER,
            Self::Format(_) => FORMAT,
            Self::Check(check) => check.ty,
            Self::Decision { .. } => DECISION,
            Self::Variables => Type::Variables,
        }
    }
}

#[cold]
pub(crate) fn failed(message: impl Into<String>) -> Stop {
    Stop::Failed(message.into())
}

/// A dynamic value has a type that the operation does not take.
#[cold]
pub(crate) fn no_overload() -> Stop {
    failed("no such overload")
}
