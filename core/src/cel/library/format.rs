//! Kubernetes' named formats.

use super::Availability;
use super::prelude::*;
use crate::text::url::Url;
use crate::text::{encodings, formats};

const LIBRARY: Availability = Library(31);

/// The rows, with one more for each format, and the names of the formats.
macro_rules! with_formats {
    ([$($row:expr,)*], $($name:literal)*) => {
        const NAMES: &[&str] = &[$($name),*];

        pub(super) static OVERLOADS: &[Overload] = &[$($row,)* $(
            function(concat!("format.", $name), &[], FORMAT, |_, _| Ok(Value::Format($name)))
                .when(LIBRARY),
        )*];
    };
}

with_formats! {
    [
        function("format.named", &[STRING], Type::Optional(&FORMAT), named).when(LIBRARY),
        method("validate", &[FORMAT, STRING], Type::Optional(&STRINGS), validate)
            .when(LIBRARY)
            .cost(validate_cost),
    ],
    "dns1123Label" "dns1123Subdomain" "dns1035Label" "qualifiedName" "labelValue"
    "dns1123LabelPrefix" "dns1123SubdomainPrefix" "dns1035LabelPrefix"
    "uri" "uuid" "byte" "date" "datetime"
}

/// As a search with a pattern of 128 characters.
fn validate_cost(call: &Costed<'_>) -> Estimate {
    Estimate::of(call.size(1).scan().saturating_mul(32))
}

fn named<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let name = args[0].text()?;
    Ok(machine.optional(NAMES.iter().find(|known| **known == name).map(|it| Value::Format(it))))
}

fn validate<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let name = args[0].format()?;
    let complaints = match check(name, args[1].text()?) {
        Ok(()) => None,
        // For these, the words are a server's.
        Err(words) if ["uuid", "byte", "date", "datetime"].contains(&name) => {
            Some(machine.list(&[Str(words)])?)
        }
        Err(words) => Some(Value::List(List::OwnWords(words))),
    };
    Ok(machine.optional(complaints))
}

fn check(name: &str, text: &str) -> Result<(), &'static str> {
    if let Some(whole) = name.strip_suffix("Prefix") {
        // A prefix may end in a dash. A server masks that, and the byte before it too.
        let masked = match text.as_bytes() {
            [start @ .., _, b'-'] => String::from_utf8_lossy(start).into_owned() + "a",
            _ => text.to_owned(),
        };
        return check(whole, &masked);
    }
    match name {
        "dns1123Label" => formats::dns_label(text),
        "dns1123Subdomain" => formats::dns_subdomain(text),
        "dns1035Label" => formats::dns_1035_label(text),
        "qualifiedName" => formats::qualified_name(text),
        "labelValue" => formats::label_value(text),
        "uuid" => formats::expect(
            encodings::uuid_digits(text).is_some(),
            "does not match the UUID format",
        ),
        "byte" => formats::expect(encodings::is_base64(text), "invalid base64"),
        "date" => formats::expect(encodings::is_date(text), "invalid date"),
        "datetime" => formats::expect(encodings::is_date_time(text), "invalid datetime"),
        _ => formats::expect(Url::is_request_uri(text), "invalid URI for request"),
    }
}
