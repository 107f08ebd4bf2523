//! The forms that a document may take. A result has the form of the call's first document.

use serde_json::Value;

use super::{Arena, Node, json, value};
use crate::error::Result;

/// An object or a patch in one of the [forms](self): a [`Value`], JSON text as a string or as
/// bytes, or a resource type of `k8s-openapi` or `kube` with the feature of that name.
///
/// The compiler infers `F`. The trait is sealed.
pub trait Document<F: Form>: sealed::Read<F> {}

impl<F: Form, D: sealed::Read<F> + ?Sized> Document<F> for D {}

/// Gives the result types for a [`Document`]. The trait is sealed.
pub trait Form: sealed::Sealed {
    /// What a whole object is returned as.
    type Object;
    /// What a patch or a partial object is returned as.
    type Patch;

    #[doc(hidden)]
    fn write_object(node: Node<'_>) -> Result<Self::Object>;
    #[doc(hidden)]
    fn write_patch(node: Node<'_>) -> Self::Patch;
}

pub(crate) mod sealed {
    use super::json::Skim;
    use super::{Arena, Node, Result};

    pub trait Sealed {}

    pub trait Read<F> {
        /// `similar` is another document of the call, with which this one may share equal parts.
        fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>>;

        fn read_into<'a>(&'a self, arena: &'a Arena) -> Result<Node<'a>> {
            self.read_like(arena, Node::Null)
        }

        /// For the object that a diff or a patch starts from: see `json::skim_like`.
        fn skim_like<'a>(
            &'a self,
            arena: &'a Arena,
            similar: Node<'a>,
            _: Skim,
        ) -> Result<Node<'a>> {
            self.read_like(arena, similar)
        }

        /// The length of JSON text, and zero for other forms.
        fn text_bytes(&self) -> usize {
            0
        }
    }
}

macro_rules! untyped_form {
    ($(#[$doc:meta])* $form:ident -> $output:ty, $write:expr, $read:expr, $bytes:expr, [$($input:ty),*]) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct $form;

        impl sealed::Sealed for $form {}

        impl Form for $form {
            type Object = $output;
            type Patch = $output;

            fn write_object(node: Node<'_>) -> Result<$output> {
                Ok(Self::write_patch(node))
            }

            fn write_patch(node: Node<'_>) -> $output {
                $write(node)
            }
        }

        $(impl sealed::Read<$form> for $input {
            fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
                $read(arena, self, similar, json::Skim::Never)
            }

            fn skim_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>, skim: json::Skim) -> Result<Node<'a>> {
                $read(arena, self, similar, skim)
            }

            fn text_bytes(&self) -> usize {
                $bytes(self)
            }
        })*
    };
}

untyped_form! {
    /// A [`Value`] in, a `Value` out.
    Tree -> Value, value::write, |arena, tree, _, _| value::read(arena, tree),
    |_| 0, [Value, &Value]
}

untyped_form! {
    /// JSON text in, a `String` out.
    Text -> String, json::write, json::skim_like, str::len,
    [str, &str, String, &String]
}

untyped_form! {
    /// UTF-8 JSON in, a `Vec<u8>` out.
    Bytes -> Vec<u8>, |node| json::write(node).into_bytes(), json::skim_bytes_like,
    <[u8]>::len,
    [[u8], &[u8], Vec<u8>, &Vec<u8>]
}

impl<const N: usize> sealed::Read<Bytes> for [u8; N] {
    fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
        json::parse_bytes_like(arena, self, similar)
    }
}

/// Several documents as one list, such as those that [`load_yaml`](crate::load_yaml) returns.
impl sealed::Read<Tree> for [Value] {
    fn read_like<'a>(&'a self, arena: &'a Arena, _: Node<'a>) -> Result<Node<'a>> {
        value::read_list(arena, self, 0)
    }
}

impl sealed::Read<Tree> for Vec<Value> {
    fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
        self.as_slice().read_like(arena, similar)
    }
}

impl<const N: usize> sealed::Read<Tree> for [Value; N] {
    fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
        self.as_slice().read_like(arena, similar)
    }
}

#[cfg(feature = "kube")]
pub use super::kube::{Custom, Dynamic};
#[cfg(feature = "k8s-openapi")]
pub use super::typed::Typed;
