//! The rules for both kinds of webhook configuration.

use super::expressions::Expressions;
use super::matching;
use super::reserved;
use crate::document::hash::HashSet;
use crate::validation::Field;
use crate::validation::enums::admissionregistration as enums;
use crate::validation::formats::{self, expect};
use crate::validation::selectors::LabelValues;
use crate::validation::url::Url;

/// Rules that came with `v1`. Each binds an update only if the live webhooks keep it.
const RATCHETED: [fn(Field<'_>); 3] = [unique_names, no_side_effects, known_review_version];

pub(super) fn validate(configuration: Field<'_>) {
    reserved::name(configuration);
    let hooks = configuration.get("webhooks");
    for rule in RATCHETED {
        hooks.ratcheted(rule);
    }
    let live_selectors = hooks
        .previous()
        .items()
        .flat_map(|hook| matching::SELECTORS.map(|key| hook.get(key).value));
    let label_values = LabelValues::given_live(live_selectors);
    // A server does not look at the conditions again while every webhook keeps its own.
    let keeps_conditions = hooks.list().len() == hooks.previous().list().len()
        && hooks.items().all(|hook| !hook.get("matchConditions").is_changed());
    let mut expressions = Expressions::of(hooks);
    for hook in hooks.items() {
        hook.get("name").required().format(webhook_name);
        hook.get("rules").items().for_each(matching::rule);
        matching::policy_and_selectors(hook, label_values);
        if !keeps_conditions {
            matching::match_conditions(hook.get("matchConditions"), &mut expressions);
        }
        hook.get("failurePolicy").in_enum(enums::FAILURE_POLICY_TYPE);
        hook.get("reinvocationPolicy").in_enum(enums::REINVOCATION_POLICY_TYPE);
        hook.get("timeoutSeconds").between(1, 30);
        if !hook.get("sideEffects").in_enum(enums::SIDE_EFFECT_CLASS).is_set() {
            hook.get("sideEffects").missing("must be None or NoneOnDryRun");
        }
        let mut seen = HashSet::default();
        for version in hook.get("admissionReviewVersions").required().items() {
            version
                .format(formats::dns_1035_label)
                .must(seen.insert(version.text()), "duplicate version");
        }
        client_config(hook.get("clientConfig"));
    }
}

fn unique_names(hooks: Field<'_>) {
    let mut names = HashSet::default();
    for hook in hooks.items() {
        hook.get("name").unless_empty().unique(&mut names);
    }
}

fn no_side_effects(hooks: Field<'_>) {
    for effects in hooks.items().map(|hook| hook.get("sideEffects")) {
        if matches!(effects.text(), "Some" | "Unknown") {
            effects.one_of(&["None", "NoneOnDryRun"]);
        }
    }
}

fn known_review_version(hooks: Field<'_>) {
    for versions in hooks.items().map(|hook| hook.get("admissionReviewVersions")) {
        let is_known = versions.list().is_empty() || versions.has("v1") || versions.has("v1beta1");
        versions.must(is_known, "must include at least one of v1, v1beta1");
    }
}

fn webhook_name(name: &str) -> Result<(), &'static str> {
    formats::dns_subdomain(name)?;
    expect(name.split('.').count() >= 3, "must be a domain with at least three segments")
}

pub(crate) fn client_config(config: Field<'_>) {
    match (config.optional("url"), config.optional("service")) {
        (Some(url), None) => webhook_url(url),
        (None, Some(service)) => {
            // The server passes these two to `ValidateWebhookService` in the wrong order.
            for (key, reported) in [("name", "namespace"), ("namespace", "name")] {
                if service.get(key).text().is_empty() {
                    service.get(key).renamed(reported).missing(format_args!("the service's {key}"));
                }
            }
            service.get("port").port_number();
            service.get("path").unless_empty().format(service_path);
        }
        _ => config.missing("exactly one of url or service is required"),
    }
}

/// The URL is not shown, as it may hold a password.
fn webhook_url(field: Field<'_>) {
    let Some(url) = Url::parse(field.text()) else {
        return field.missing("url must be a valid URL");
    };
    field
        .holding(url.scheme)
        .must(url.scheme.eq_ignore_ascii_case("https"), "the scheme must be https");
    field
        .holding(url.host)
        .must(!url.host.is_empty(), "host must be specified")
        .must(url.user.is_none(), "user information is not permitted in the URL")
        .must(url.raw_query.is_empty(), "query parameters are not permitted in the URL")
        .must(url.fragment.is_empty(), "fragments are not permitted in the URL");
}

fn service_path(path: &str) -> Result<(), &'static str> {
    match path.strip_prefix('/').ok_or("must start with a '/'")? {
        "" => Ok(()),
        rest => {
            rest.strip_suffix('/').unwrap_or(rest).split('/').try_for_each(formats::dns_subdomain)
        }
    }
}
