//! Probes and lifecycle hooks.

use super::os_name;
use crate::validation::enums::core::{GRPC_PROBE_MODE, HTTP_PROTOCOL, SIGNAL, URI_SCHEME};
use crate::validation::{Field, Gate, formats};

pub(super) fn check(container: Field<'_>, spec: Field<'_>) {
    for key in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(probe) = container.optional(key) else { continue };
        handler(probe, spec);
        probe.nonnegative(&[
            "initialDelaySeconds",
            "timeoutSeconds",
            "periodSeconds",
            "successThreshold",
            "failureThreshold",
        ]);
        let grace = probe.get("terminationGracePeriodSeconds").at_least(1);
        if key == "readinessProbe" {
            grace.must(!grace.is_set(), "must not be set for readinessProbes");
        } else {
            let threshold = probe.get("successThreshold");
            threshold.must(threshold.int() == 1, "must be 1");
        }
    }
    for (key, field) in container.get("lifecycle").members() {
        match (key, os_name(spec)) {
            ("postStart" | "preStop", _) => handler(field, spec),
            ("stopSignal", "") => field.forbidden("may not be set without `spec.os.name`"),
            ("stopSignal", "linux") => {
                field.in_enum(SIGNAL);
            }
            ("stopSignal", "windows") => {
                field.one_of(&["SIGKILL", "SIGTERM"]);
            }
            _ => {}
        }
    }
}

fn handler(handler: Field<'_>, spec: Field<'_>) {
    let types = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"];
    let Some((key, action)) = handler.exactly_one(&types, "handler type") else { return };
    match key {
        "exec" => {
            action.get("command").required();
        }
        "sleep" => {
            let grace = spec.get("terminationGracePeriodSeconds").int();
            let seconds = action.get("seconds").unnamed();
            // Zero came with 1.33. An update is spared, as the live pod may have it.
            let allows_zero =
                spec.is_enabled(Gate::PodLifecycleSleepActionAllowZero) || spec.is_update();
            let least = if allows_zero { 0 } else { 1 };
            if !(least..=grace).contains(&seconds.int()) {
                seconds.invalid(format_args!(
                    "must be between {least} and terminationGracePeriodSeconds ({grace})"
                ));
            }
        }
        _ => {
            action.get("port").or_zero().port_number_or_name();
        }
    }
    if key == "grpc" {
        action.get("mode").in_enum(GRPC_PROBE_MODE);
    }
    if key == "httpGet" {
        let scheme = action.get("scheme").in_enum(URI_SCHEME);
        let protocol = action.get("protocol").in_enum(HTTP_PROTOCOL);
        if protocol.text() == "HTTP2" && scheme.text() != "HTTP" {
            protocol.invalid("HTTP2 needs the scheme HTTP");
        } else if protocol.text() == "HTTP2" {
            action.get("host").must(!action.get("host").is_set(), "must be empty with HTTP2");
        }
        for header in action.get("httpHeaders").items() {
            header.unnamed().get("name").unnamed().or_empty().format(header_name);
        }
    }
}

fn header_name(text: &str) -> Result<(), &'static str> {
    formats::expect(
        formats::is_word(text, |byte| byte.is_ascii_alphanumeric() || byte == b'-', b""),
        "a header's name has only letters, digits and '-'",
    )
}
