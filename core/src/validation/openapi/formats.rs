//! The values of `format` that a server checks. It ignores all others.

use std::net::Ipv6Addr;

use crate::text::duration;
use crate::text::encodings::{is_base64, is_date, is_date_time, is_decimal, is_hex, uuid_digits};
use crate::validation::addresses::{Cidr, parse_ip};
use crate::validation::formats::{dns_label, dns_subdomain};
use crate::validation::url::Url;

/// Whether a text has the format, if we can tell.
pub(crate) type FormatCheck = fn(&str) -> Option<bool>;

pub(crate) fn format_check(name: &str) -> Option<FormatCheck> {
    Some(match &*name.replace('-', "") {
        "bsonobjectid" => |text| Some(text.len() == 24 && is_hex(text)),
        "byte" => |text| Some(is_base64(text)),
        "cidr" => |text| Some(Cidr::parse(text).is_some()),
        "creditcard" => |text| Some(is_credit_card(text)),
        "date" => |text| Some(is_date(text)),
        "datetime" => |text| Some(is_date_time(text)),
        "duration" => |text| Some(duration::parse_loosely(text).is_some()),
        "email" => is_email,
        "hexcolor" => |text| {
            let digits = text.strip_prefix('#').unwrap_or(text);
            Some(matches!(digits.len(), 3 | 6) && is_hex(digits))
        },
        "hostname" => |text| text.is_ascii().then(|| is_hostname(text)),
        "ipv4" => |text| Some(text.contains('.') && parse_ip(text).is_some()),
        "ipv6" => |text| Some(text.parse::<Ipv6Addr>().is_ok()),
        "isbn" => |text| Some(is_isbn(text, 10) || is_isbn(text, 13)),
        "isbn10" => |text| Some(is_isbn(text, 10)),
        "isbn13" => |text| Some(is_isbn(text, 13)),
        "mac" => |text| Some(is_mac(text)),
        "password" => |_| Some(true),
        "rgbcolor" => |text| Some(is_rgb_color(text)),
        "ssn" => |text| {
            Some(
                text.split(['-', ' ']).map(str::len).eq([3, 2, 4])
                    && text.split(['-', ' ']).all(is_decimal),
            )
        },
        "uri" => |text| Some(Url::is_request_uri(text)),
        "uuid" => |text| Some(uuid_digits(text).is_some()),
        "uuid3" => |text| Some(uuid_digits(text).is_some_and(|digits| digits[12] == b'3')),
        "uuid4" => |text| Some(is_uuid_of_version(text, b'4')),
        "uuid5" => |text| Some(is_uuid_of_version(text, b'5')),
        "k8sshortname" => |text| Some(dns_label(text).is_ok()),
        "k8slongname" => |text| Some(dns_subdomain(text).is_ok()),
        _ => return None,
    })
}

/// Whether this release checks the format. It waits until the release before it knows one too.
pub(crate) fn is_checked(name: &str, minor: u8) -> bool {
    format_check(name).is_some() && (minor >= 35 || !name.starts_with("k8s"))
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        text.split(separator).all(|group| group.len() == width && is_hex(group))
            && matches!(text.split(separator).count() * width / 2, 6 | 8 | 20)
    })
}

/// `mail.ParseAddress` also takes names, quotes, comments and groups, which we leave open.
fn is_email(text: &str) -> Option<bool> {
    let is_atoms = |text: &str| {
        let is_allowed =
            |it: char| !it.is_ascii() || (it.is_ascii_graphic() && !"@,;\\]>)".contains(it));
        text.split('.').all(|atom| !atom.is_empty() && atom.chars().all(is_allowed))
    };
    let Some((local, domain)) = text.trim_matches([' ', '\t']).split_once('@') else {
        return Some(false);
    };
    let domain = domain.trim_start_matches([' ', '\t']);
    (!text.contains(['<', '"', '(', '[', ':'])).then(|| is_atoms(local) && is_atoms(domain))
}

fn is_hostname(text: &str) -> bool {
    let is_word =
        |it: &str| it.bytes().all(|b| b.is_ascii_alphanumeric() || b"$+<=>^`|~".contains(&b));
    let is_label = |it: &str| {
        matches!(it.len(), 1..=63)
            && !it.starts_with('-')
            && !it.ends_with('-')
            && it.split('-').all(is_word)
    };
    match text.rsplit_once('.') {
        Some((labels, last)) => {
            text.len() <= 255
                && labels.split('.').all(is_label)
                && matches!(last.len(), 2..=63)
                && last.bytes().all(|byte| byte.is_ascii_alphabetic())
        }
        // The server's pattern lets a lone label have a dash only in second place.
        None => text.split_at_checked(1).is_some_and(|(first, rest)| {
            text.len() <= 63 && is_word(first) && is_word(rest.strip_prefix('-').unwrap_or(rest))
        }),
    }
}

fn is_uuid_of_version(text: &str, version: u8) -> bool {
    uuid_digits(text).is_some_and(|digits| digits[12] == version && b"89abAB".contains(&digits[16]))
}

fn is_isbn(text: &str, length: usize) -> bool {
    let digits = text.chars().filter(|&it| it != '-' && !it.is_ascii_whitespace());
    let weighted = |(at, digit): (usize, char)| match (length, at, digit) {
        (10, 9, 'X') => Some(100),
        (10, ..) => Some(digit.to_digit(10)? as usize * (at + 1)),
        _ => Some(digit.to_digit(10)? as usize * (1 + at % 2 * 2)),
    };
    digits.clone().count() == length
        && (digits.enumerate().map(weighted).sum::<Option<usize>>())
            .is_some_and(|sum| sum.is_multiple_of(if length == 10 { 11 } else { 10 }))
}

fn is_credit_card(text: &str) -> bool {
    let digits: Vec<_> =
        text.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
    let has_issuer = matches!(
        (&digits[..], digits.len()),
        ([4, ..], 13 | 16)
            | ([5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6, 5, ..] | [3, 5, ..], 16)
            | ([3, 4 | 7, ..] | [2, 1, 3, 1, ..] | [1, 8, 0, 0, ..], 15)
            | ([3, 0, 0..=5, ..] | [3, 6 | 8, ..], 14)
    );
    // Luhn's checksum.
    let weighted =
        |(at, &digit): (usize, &u8)| if at % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit };
    has_issuer && digits.iter().rev().enumerate().map(weighted).sum::<u8>().is_multiple_of(10)
}

fn is_rgb_color(text: &str) -> bool {
    let is_channel = |it: &str| it.parse::<u8>().is_ok_and(|value| value.to_string() == it);
    let inside = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    inside.is_some_and(|it| {
        it.split(',').count() == 3 && it.split(',').map(str::trim_ascii).all(is_channel)
    })
}
