//! The OpenAPI formats that CEL can ask about too, as a server checks them.

use crate::time::Time;

pub(crate) fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(crate) fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_base64(text: &str) -> bool {
    let data = text.trim_end_matches('=');
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - data.len() <= 2
        && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/')
}

pub(crate) fn is_date(text: &str) -> bool {
    text.len() == 10 && Time::parse(&format!("{text}T00:00:00Z")).is_some()
}

/// Laxer than RFC 3339: any case, any character before the fraction, and any digits in the zone.
pub(crate) fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    let date = parts.next().unwrap_or("");
    let time = parts.next().unwrap_or("");
    let local = time.strip_suffix(['z', 'Z']).or_else(|| {
        let (local, zone) = time.rsplit_once(['+', '-'])?;
        (zone.split(':').map(str::len).eq([2, 2]) && zone.split(':').all(is_decimal))
            .then_some(local)
    });
    let Some((clock, fraction)) = local.and_then(|local| local.split_at_checked(8)) else {
        return false;
    };
    let mut digits = fraction.chars();
    is_date(date)
        && Time::parse(&format!("{date}T{clock}Z")).is_some()
        && digits.next().is_none_or(|point| point != '\n' && is_decimal(digits.as_str()))
}

/// The 32 digits. Each dash may be left out.
pub(crate) fn uuid_digits(text: &str) -> Option<Vec<u8>> {
    let mut digits = Vec::new();
    let mut rest = text;
    for width in [8, 4, 4, 4, 12] {
        let start = if digits.is_empty() { rest } else { rest.strip_prefix('-').unwrap_or(rest) };
        let (group, after) = start.split_at_checked(width).filter(|(group, _)| is_hex(group))?;
        digits.extend(group.bytes());
        rest = after;
    }
    rest.is_empty().then_some(digits)
}
