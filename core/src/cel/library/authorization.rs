//! `authorizer`, with which a policy asks what the requester may do.

use super::prelude::*;
use crate::document::Node;
use crate::text::formats;

/// Answers a policy's questions about the user who made the request.
pub trait Authorizer {
    /// Whether that user, or the service account that `access` names, may do this.
    fn decide(&self, access: &Access<'_>) -> Decision;
}

/// What an [`Authorizer`] answers.
pub struct Decision {
    /// Whether the access is granted.
    pub allowed: bool,
    /// Why, in words. It may be empty.
    pub reason: String,
}

/// A verb on a path, or else on a resource. What the expression left out is empty.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// It asks for this account, and not for the requester.
    pub service_account: Option<ServiceAccount<'a>>,
    /// Such as `get` or `create`.
    pub verb: &'a str,
    /// A URL that is no resource's, such as `/healthz`.
    pub path: &'a str,
    /// The resource's API group.
    pub group: &'a str,
    /// Its plural name.
    pub resource: &'a str,
    /// Such as `status`.
    pub subresource: &'a str,
    /// The object's namespace.
    pub namespace: &'a str,
    /// The object's name.
    pub name: &'a str,
    /// As a request's query would have it.
    pub field_selector: &'a str,
    /// As a request's query would have it.
    pub label_selector: &'a str,
}

/// A service account that a policy asks about.
#[derive(Clone, Copy)]
pub struct ServiceAccount<'a> {
    /// Its namespace.
    pub namespace: &'a str,
    /// Its name.
    pub name: &'a str,
}

/// A question that is being put together.
#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub(crate) ty: Type<'static>,
    access: Access<'a>,
}

/// A server's price for one question, which lets an expression ask only two.
const QUESTION_COST: u64 = 350_000;

const ON_RESOURCE: &[Type<'_>] = &[RESOURCE_CHECK, STRING];

pub(super) static OVERLOADS: &[Overload] = &[
    method("serviceAccount", &[AUTHORIZER, STRING, STRING], AUTHORIZER, service_account),
    method("path", &[AUTHORIZER, STRING], PATH_CHECK, |machine, args| {
        refuse_blank(args[1], "path")?;
        narrow(machine, args, PATH_CHECK, |access, path| access.path = path)
    }),
    method("group", &[AUTHORIZER, STRING], GROUP_CHECK, |machine, args| {
        narrow(machine, args, GROUP_CHECK, |access, group| access.group = group)
    }),
    method("resource", &[GROUP_CHECK, STRING], RESOURCE_CHECK, |machine, args| {
        refuse_blank(args[1], "resource")?;
        narrow(machine, args, RESOURCE_CHECK, |access, resource| access.resource = resource)
    }),
    method("subresource", ON_RESOURCE, RESOURCE_CHECK, |machine, args| {
        narrow(machine, args, RESOURCE_CHECK, |access, text| access.subresource = text)
    }),
    method("namespace", ON_RESOURCE, RESOURCE_CHECK, |machine, args| {
        narrow(machine, args, RESOURCE_CHECK, |access, text| access.namespace = text)
    }),
    method("name", ON_RESOURCE, RESOURCE_CHECK, |machine, args| {
        narrow(machine, args, RESOURCE_CHECK, |access, text| access.name = text)
    }),
    method("fieldSelector", ON_RESOURCE, RESOURCE_CHECK, |machine, args| {
        narrow(machine, args, RESOURCE_CHECK, |access, text| access.field_selector = text)
    })
    .when(Library(31)),
    method("labelSelector", ON_RESOURCE, RESOURCE_CHECK, |machine, args| {
        narrow(machine, args, RESOURCE_CHECK, |access, text| access.label_selector = text)
    })
    .when(Library(31)),
    method("check", &[EACH, STRING], DECISION, ask)
        .for_each(&[PATH_CHECK, RESOURCE_CHECK])
        .cost(|_| Estimate::of(QUESTION_COST)),
    method("allowed", &[DECISION], BOOL, |_, args| match args[0] {
        Value::Decision { allowed, .. } => Ok(Bool(allowed)),
        _ => Err(no_overload()),
    }),
    method("reason", &[DECISION], STRING, |_, args| match args[0] {
        Value::Decision { reason, .. } => Ok(Str(reason)),
        _ => Err(no_overload()),
    }),
    // An `Authorizer` always decides.
    method("errored", &[DECISION], BOOL, |_, _| Ok(Bool(false))),
    method("error", &[DECISION], STRING, |_, _| Ok(Str(""))),
];

impl<'a> Check<'a> {
    pub(crate) const AUTHORIZER: Check<'static> = Check {
        ty: AUTHORIZER,
        access: Access {
            service_account: None,
            verb: "",
            path: "",
            group: "",
            resource: "",
            subresource: "",
            namespace: "",
            name: "",
            field_selector: "",
            label_selector: "",
        },
    };

    /// `authorizer.requestResource`.
    pub(crate) fn of_request(request: Node<'a>) -> Self {
        let text = |keys| request.as_map().and_then(|it| it.get_at(keys)?.as_str()).unwrap_or("");
        let access = Access {
            group: text(&["resource", "group"]),
            resource: text(&["resource", "resource"]),
            subresource: text(&["subResource"]),
            namespace: text(&["namespace"]),
            name: text(&["name"]),
            ..Self::AUTHORIZER.access
        };
        Self { ty: RESOURCE_CHECK, access }
    }
}

fn refuse_blank(text: Value<'_>, what: &str) -> Outcome<()> {
    if text.text()?.trim().is_empty() {
        return Err(failed(format!("{what} must not be empty")));
    }
    Ok(())
}

/// The first argument's question, with the second added to it.
fn narrow<'a>(
    machine: &mut Machine<'a>,
    args: &Arguments<'a>,
    ty: Type<'static>,
    add: impl FnOnce(&mut Access<'a>, &'a str),
) -> Answer<'a> {
    machine.spend(size_of::<Check<'_>>() / 16)?;
    let mut access = args[0].check()?.access;
    add(&mut access, args[1].text()?);
    Ok(Value::Check(machine.arena.alloc(Check { ty, access })))
}

fn service_account<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let name = args[2].text()?;
    let is_valid = formats::dns_label(args[1].text()?).and(formats::dns_subdomain(name));
    is_valid.map_err(|_| failed("the service account has an invalid namespace or name"))?;
    narrow(machine, args, AUTHORIZER, |access, namespace| {
        access.service_account = Some(ServiceAccount { namespace, name });
    })
}

fn ask<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let access = Access { verb: args[1].text()?, ..args[0].check()?.access };
    let authorizer = machine.authorizer.ok_or(Stop::Unknown("it asks the authorizer"))?;
    machine.spend(QUESTION_COST)?;
    let Decision { allowed, reason } = authorizer.decide(&access);
    Ok(Value::Decision { allowed, reason: machine.arena.str(&reason) })
}
