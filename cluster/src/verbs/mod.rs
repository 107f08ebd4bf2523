//! Requests for resources, by verb.

mod actions;
mod admission;
mod delete;
mod list_options;
mod read;
mod write;

use bytes::Bytes;
use http::{Request, Response};

pub(crate) use self::actions::Action;
pub(crate) use self::write::{Origin, WriteOptions};
use crate::exchange::Exchange;
use crate::query::Query;
use crate::registry::Target;
use crate::response::Body;
use crate::route::{Route, Verb};
use crate::state::State;
use crate::status::{Result, Status};
use crate::view::View;
use crate::webhooks::Calls;

/// A request that has found its resource.
#[derive(Clone, Copy)]
struct Routed<'a> {
    exchange: &'a Exchange,
    verb: Verb,
    request: &'a Request<Bytes>,
    query: &'a Query,
    target: Target<'a>,
    view: &'a View,
}

impl<'a> Routed<'a> {
    fn calls(self) -> Option<&'a Calls> {
        self.exchange.calls.as_ref()
    }
}

/// Whether a write or a deletion is stored.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Run {
    #[default]
    Real,
    Dry,
}

impl State {
    pub(crate) fn answer(
        &mut self,
        exchange: &Exchange,
        request: &Request<Bytes>,
        route: &Route<'_>,
        query: &Query,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>> {
        let Route { group, version, resource, namespace, name, subresource, .. } = *route;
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
            served
                .resource
                .deprecation
                .clone()
                .filter(|_| routing.is_ok() || served.resource.custom),
        );
        let verb = routing?;
        let view = &View::negotiate(target, verb, request.headers(), query, self.clock)?;
        let routed = Routed { exchange, verb, request, query, target, view };
        if let Some(action) = served.action(subresource) {
            return self.answer_action(action, routed, warnings);
        }
        match verb {
            Verb::Get => self.answer_get(routed),
            Verb::List => self.answer_list(routed),
            Verb::Watch => self.answer_watch(routed),
            Verb::Delete => self.answer_delete(routed, warnings),
            Verb::DeleteCollection => self.answer_delete_collection(routed, warnings),
            Verb::Create | Verb::Update | Verb::Patch => self.answer_write(routed, warnings),
        }
    }
}

fn check_route(route: &Route<'_>, target: Target<'_>) -> Result<Verb> {
    let Route { namespace, name, subresource, .. } = *route;
    let resource = &target.served.resource;
    let is_action = target.served.action(subresource).is_some();
    if resource.unmodelled_subresources.contains(&subresource) && !is_action {
        return Err(Status::not_supported(format_args!("{}/{subresource}", resource.plural)));
    }
    let is_across_namespaces = resource.namespaced && namespace.is_empty();
    let has_subresource =
        subresource.is_empty() || target.served.subresources().any(|it| it == subresource);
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
    let fits_path = |verb| match verb {
        Verb::List | Verb::Watch => true,
        Verb::Create if !subresource.is_empty() => true,
        Verb::Create | Verb::DeleteCollection => name.is_empty() && !is_across_namespaces,
        _ => !name.is_empty(),
    };
    let mut allowed = target.served.verbs(subresource).filter(|&verb| fits_path(verb));
    allowed.find(|&verb| route.verb == Some(verb)).ok_or_else(|| {
        if resource.custom && !subresource.is_empty() {
            Status::verb_not_supported(resource, route.verb_name())
        } else {
            Status::method_not_allowed()
        }
    })
}
