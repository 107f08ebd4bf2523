//! Every option, and how an operation reads one.

use std::str::FromStr;

use super::Call;
use crate::document::{Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;

pub struct OptionSpec {
    pub name: &'static str,
    pub takes: Takes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Flag,
    Text,
    TextList,
    /// RFC 3339 text, into which a front end turns its own type for times.
    Time,
}

macro_rules! options {
    ($($constant:ident: $name:literal, $takes:ident;)*) => {
        $(pub const $constant: &OptionSpec = &OptionSpec { name: $name, takes: Takes::$takes };)*
        pub const ALL: &[&OptionSpec] = &[$($constant),*];
    };
}

options! {
    COMPLETE: "complete", Flag;
    FAIL_ON: "failOn", TextList;
    FAITHFUL: "faithful", Flag;
    FIELD_MANAGER: "fieldManager", Text;
    FORCE: "force", Flag;
    FROM_MANAGERS: "fromManagers", TextList;
    HELM: "helm", Text;
    IGNORE: "ignore", TextList;
    KIND: "kind", Text;
    LOCK: "lock", Flag;
    NAMESPACE: "namespace", Text;
    NOW: "now", Time;
    OVERWRITE: "overwrite", Flag;
    PRUNE: "prune", Flag;
    SHOW_SECRETS: "showSecrets", Flag;
    SUBRESOURCE: "subresource", Text;
    TO_MANAGER: "toManager", Text;
    TYPE: "type", Text;
    UNKEYED_LISTS: "unkeyedLists", Text;
    VALIDATE: "validate", Flag;
    VIA: "via", Text;
}

impl Takes {
    pub(super) fn expected(self) -> &'static str {
        match self {
            Self::Flag => "true or false",
            Self::Text => "a string",
            Self::TextList => "an array of strings",
            Self::Time => "RFC 3339 text or a valid Date",
        }
    }

    fn accepts(self, value: Node<'_>) -> bool {
        match (self, value) {
            (_, Node::Null)
            | (Self::Flag, Node::Bool(_))
            | (Self::Text | Self::Time, Node::Str(_)) => true,
            (Self::TextList, Node::List(items)) => items.iter().all(|item| item.as_str().is_some()),
            _ => false,
        }
    }
}

/// Checks options that no signature has: a misspelt `force` must not pass for an absent one.
/// Operations ignore each other's options, so that one object can serve several.
pub fn checked(options: Node<'_>) -> Result<Map<'_>> {
    let refuse = |message| Err(Error::new(ErrorKind::InvalidValue, message));
    let options = match options {
        Node::Null => Map::EMPTY,
        Node::Map(options) => options,
        other => {
            return refuse(format!("the options must be an object, not {}", other.type_name()));
        }
    };
    for Member { key, value } in options {
        let Some(option) = ALL.iter().find(|option| option.name == key) else {
            let known: Vec<_> = ALL.iter().map(|option| option.name).collect();
            return refuse(format!(
                "there is no option {}; the options are {}",
                Quoted(key),
                known.join(", ")
            ));
        };
        if !option.takes.accepts(value) {
            return refuse(format!("the option {key} must be {}", option.takes.expected()));
        }
    }
    Ok(options)
}

impl<'a> Call<'a> {
    pub(super) fn flag(self, option: &OptionSpec) -> Option<bool> {
        self.options.get(option.name)?.as_bool()
    }

    pub(super) fn is_set(self, option: &OptionSpec) -> bool {
        self.flag(option) == Some(true)
    }

    pub(super) fn text(self, option: &OptionSpec) -> Option<&'a str> {
        self.options.get_str(option.name)
    }

    pub(super) fn choice<T: FromStr<Err = Error>>(self, option: &OptionSpec) -> Result<Option<T>> {
        self.text(option).map(str::parse).transpose()
    }

    pub(super) fn required(self, option: &OptionSpec) -> Result<&'a str> {
        self.text(option).ok_or_else(|| missing(option))
    }

    pub(super) fn required_list(self, option: &OptionSpec) -> Result<Vec<&'a str>> {
        let items = self.options.get_list(option.name).ok_or_else(|| missing(option))?;
        Ok(items.into_iter().filter_map(Node::as_str).collect())
    }
}

fn missing(option: &OptionSpec) -> Error {
    Error::new(ErrorKind::InvalidValue, format!("this call needs the option {}", option.name))
}
