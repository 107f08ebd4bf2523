//! Cures that name an option or a call, which each language and the command spell their own way.

use std::fmt;

/// A cure for an [`Error`](super::Error). It prints as the end of the error's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hint {
    /// Give the schema the kind's CustomResourceDefinition.
    LoadCrd,
    /// Name the type of a fragment.
    NameKind,
    /// Use a JSON merge patch, which needs no schema.
    UseMergePatch,
    /// The patch is a list of operations, so its type is JSON patch.
    UseJsonPatch,
    /// List the field in the patch's `$retainKeys`.
    RetainField,
    /// The applier conflicts with its own earlier updates, which it can take over.
    Migrate,
    /// Tell an overlay what to do with every list that has no keys.
    ChooseUnkeyedLists,
}

impl Hint {
    /// The name in JSON, such as `load-crd`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::LoadCrd => "load-crd",
            Self::NameKind => "name-kind",
            Self::UseMergePatch => "use-merge-patch",
            Self::UseJsonPatch => "use-json-patch",
            Self::RetainField => "retain-field",
            Self::Migrate => "migrate",
            Self::ChooseUnkeyedLists => "choose-unkeyed-lists",
        }
    }

    /// The cure in the library's own words.
    pub fn words(self) -> &'static str {
        match self {
            Self::LoadCrd => "load its CRD with with_crds",
            Self::NameKind => "name a fragment's type with kind= (such as \"PodSpec\")",
            Self::UseMergePatch => "use type=\"merge\"",
            Self::UseJsonPatch => "for a list of operations, use the type \"json\"",
            Self::ChooseUnkeyedLists => r#"or set unkeyed_lists to "append" or "replace""#,
            Self::RetainField => "add it to `$retainKeys`",
            Self::Migrate => {
                "a server counts one name's Update and Apply as two managers, \
                so hand the updated fields to the applier with migrate"
            }
        }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words())
    }
}
