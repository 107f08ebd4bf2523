//! Calls on trees that the command makes beside the call layer.
#![allow(missing_docs)]

use crate::apiserver::Verb;
use crate::document::{Arena, Node};
use crate::*;

#[doc(hidden)]
impl<'a> Diff<'a> {
    pub fn two_way_nodes(&self, arena: &'a Arena, a: Node<'a>, b: Node<'a>) -> Result<Node<'a>> {
        self.0.two_way(arena, a, b)
    }
}
#[doc(hidden)]
impl<'a> Patch<'a> {
    pub fn apply_nodes(&self, arena: &'a Arena, a: Node<'a>, b: Node<'a>) -> Result<Node<'a>> {
        self.0.apply(arena, a, b)
    }
}
#[doc(hidden)]
impl Schema {
    pub fn patch_type_nodes(&self, object: Node<'_>) -> Result<PatchType> {
        PatchType::accepted_for(self, object)
    }
}
#[doc(hidden)]
impl Ownership<'_> {
    pub fn owners_nodes<'a>(&self, arena: &'a Arena, live: Node<'a>) -> Result<Vec<Owner>> {
        kubectl::owners(arena, live)
    }
}
#[doc(hidden)]
impl<'a> ClientSideApply<'a> {
    pub fn plan_nodes(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        manifest: Node<'a>,
    ) -> Result<ClientSidePlan<Node<'a>, Node<'a>>> {
        self.0.plan(arena, live, manifest)
    }
}
#[doc(hidden)]
impl<'a> Write<'a> {
    pub fn apply_nodes(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
    ) -> Result<Node<'a>> {
        self.patch_nodes(arena, live, body, PatchType::Apply)
    }
    pub fn create_nodes(&self, arena: &'a Arena, body: Node<'a>) -> Result<Node<'a>> {
        Ok(self.0.request(arena, Verb::Create)?.send(None, body)?.object.into())
    }
    pub fn patch_nodes(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
        patch_type: PatchType,
    ) -> Result<Node<'a>> {
        Ok(self.0.request(arena, Verb::patch(patch_type))?.send(live, body)?.object.into())
    }
}
#[doc(hidden)]
impl<'a> Preview<'a> {
    pub fn run_nodes(
        &self,
        arena: &'a Arena,
        live: Option<Node<'a>>,
        body: Node<'a>,
    ) -> Result<Report<Node<'a>>> {
        self.0.run(arena, live, body)
    }
}
#[doc(hidden)]
impl<O> Report<O> {
    pub fn to_node<'a>(&self, arena: &'a Arena) -> Node<'a> {
        preview::json::report(arena, self).into()
    }
}
