//! The objects of `kube` that are no `k8s-openapi` resources.

use k8s_openapi::serde::Serialize;
use k8s_openapi::serde::de::DeserializeOwned;
use kube_core::{CustomResourceExt, DynamicObject};
use serde_json::Value;

use super::form::{Form, sealed};
use super::{Arena, Node, typed, value};
use crate::error::Result;

/// A type with `#[derive(CustomResource)]` in. Objects come out as that type, and patches as a
/// [`Value`].
///
/// A result with a field that the type cannot hold is an error.
#[derive(Clone, Copy, Debug)]
pub struct Custom<T>(std::marker::PhantomData<T>);

impl<T> sealed::Sealed for Custom<T> {}

impl<T: CustomResourceExt + Serialize + DeserializeOwned> Form for Custom<T> {
    type Object = T;
    type Patch = Value;

    fn write_object(node: Node<'_>) -> Result<T> {
        typed::write(node, &T::api_resource().kind, "add it to the type")
    }

    fn write_patch(node: Node<'_>) -> Value {
        value::write(node)
    }
}

impl<T: CustomResourceExt + Serialize> sealed::Read<Custom<T>> for T {
    fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
        typed::read(arena, self, similar)
    }
}

/// A [`DynamicObject`] in. Objects come out as one, and patches as a [`Value`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Dynamic;

impl sealed::Sealed for Dynamic {}

impl Form for Dynamic {
    type Object = DynamicObject;
    type Patch = Value;

    fn write_object(node: Node<'_>) -> Result<DynamicObject> {
        typed::write(node, "DynamicObject", typed::LATER_VERSION)
    }

    fn write_patch(node: Node<'_>) -> Value {
        value::write(node)
    }
}

impl sealed::Read<Dynamic> for DynamicObject {
    fn read_like<'a>(&'a self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
        typed::read(arena, self, similar)
    }
}
