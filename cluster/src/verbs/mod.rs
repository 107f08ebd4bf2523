//! Requests for resources, by verb.

mod admission;
mod delete;
mod list_options;
mod read;
mod write;

use bytes::Bytes;
use http::{Request, Response};

pub(crate) use self::admission::Contents;
pub(crate) use self::write::WriteOptions;
use crate::query::Query;
use crate::registry::Target;
use crate::response::Body;
use crate::route::Route;
use crate::state::State;
use crate::status::{Result, Status};
use crate::view::View;

/// A request that has found its resource.
#[derive(Clone, Copy)]
struct Routed<'a> {
    request: &'a Request<Bytes>,
    query: &'a Query,
    target: Target<'a>,
    view: &'a View,
}

impl State {
    pub(crate) fn answer(
        &mut self,
        request: &Request<Bytes>,
        route: &Route<'_>,
        query: &Query,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>> {
        let Route { verb, group, version, resource, namespace, name, subresource, .. } = *route;
        let Some(served) = &self.registry.find(group, version, resource).cloned() else {
            return Err(match self.registry.is_unsupported(group, resource) {
                true => Status::not_supported(resource),
                false => Status::no_such_resource(),
            });
        };
        let target = Target { served, namespace, name, subresource };
        // Only a custom resource's handler is reached by every path below it.
        let routing = check_route(route, target);
        warnings.extend(
            served.deprecation.clone().filter(|_| routing.is_ok() || served.resource.custom),
        );
        routing?;
        let view = &View::negotiate(target, verb, request.headers(), query, self.clock)?;
        let routed = Routed { request, query, target, view };
        match verb {
            "get" => self.answer_get(routed),
            "list" => self.answer_list(routed),
            "watch" => self.answer_watch(routed),
            "delete" => self.answer_delete(routed, warnings),
            "deletecollection" => self.answer_delete_collection(routed, warnings),
            _ => self.answer_write(routed, warnings),
        }
    }
}

fn check_route(route: &Route<'_>, target: Target<'_>) -> Result<()> {
    let (Route { verb, namespace, name, subresource, .. }, resource) =
        (*route, &target.served.resource);
    if resource.unmodelled_subresources.contains(&subresource) {
        return Err(Status::not_supported(format_args!("{}/{subresource}", resource.plural)));
    }
    let is_across_namespaces = resource.namespaced && namespace.is_empty();
    let has_subresource = subresource.is_empty() || resource.subresources.contains(&subresource);
    if resource.custom && resource.namespaced != namespace.is_empty() && !has_subresource {
        return Err(Status::not_found(resource, name));
    }
    if route.has_rest
        || (!resource.namespaced && !namespace.is_empty())
        || (is_across_namespaces && !name.is_empty())
        || !has_subresource
        || namespace.contains('/')
    {
        return Err(Status::no_such_resource());
    }
    let fits_path = match verb {
        "list" | "watch" => true,
        "create" | "deletecollection" => name.is_empty() && !is_across_namespaces,
        _ => !name.is_empty(),
    };
    if fits_path && target.served.verbs(subresource).any(|allowed| allowed == verb) {
        return Ok(());
    }
    Err(match resource.custom && !subresource.is_empty() {
        true => Status::verb_not_supported(resource, verb),
        false => Status::method_not_allowed(),
    })
}
