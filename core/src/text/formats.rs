//! The formats of Kubernetes' names.

/// Accepts a text, or says what it must be.
pub(crate) type Format = fn(&str) -> Result<(), &'static str>;

pub(crate) fn expect(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(rule) }
}

pub(crate) fn is_lower_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

/// Whether `text` starts and ends with an `edge` byte, and has only those and `inner` between.
pub(crate) fn is_word(text: impl AsRef<[u8]>, edge: fn(u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_ref();
    [bytes.first(), bytes.last()].into_iter().all(|byte| byte.copied().is_some_and(edge))
        && bytes.iter().all(|byte| edge(*byte) || inner.contains(byte))
}

/// An RFC 1123 label, such as `my-name`.
pub(crate) fn dns_label(text: &str) -> Result<(), &'static str> {
    expect(text.len() <= 63, "must be no more than 63 characters")?;
    expect(
        is_word(text, is_lower_alphanumeric, b"-"),
        "a lowercase RFC 1123 label must consist of a-z, 0-9 and '-', and start and end with a letter or digit",
    )
}

/// An RFC 1035 label, which unlike RFC 1123's cannot start with a digit.
pub(crate) fn dns_1035_label(text: &str) -> Result<(), &'static str> {
    expect(text.len() <= 63, "must be no more than 63 characters")?;
    expect(
        is_word(text, is_lower_alphanumeric, b"-")
            && text.starts_with(|c: char| c.is_ascii_lowercase()),
        "a DNS-1035 label must consist of a-z, 0-9 and '-', start with a letter, and end with a letter or digit",
    )
}

/// An RFC 1123 subdomain, such as `example.com`.
pub(crate) fn dns_subdomain(text: &str) -> Result<(), &'static str> {
    expect(text.len() <= 253, "must be no more than 253 characters")?;
    let mut labels = text.as_bytes().split(|&byte| byte == b'.');
    expect(
        labels.all(|label| is_word(label, is_lower_alphanumeric, b"-")),
        // The server's own words, which tests of operators compare.
        "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', \
        and must start and end with an alphanumeric character (e.g. 'example.com', regex used for \
        validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')",
    )
}

/// The key of a label or an annotation, such as `example.com/MyName`.
pub(crate) fn qualified_name(text: &str) -> Result<(), &'static str> {
    let slash = memchr::memchr(b'/', text.as_bytes());
    let (prefix, name) = slash.map_or((None, text), |at| (Some(&text[..at]), &text[at + 1..]));
    expect(
        prefix.is_none_or(|prefix| dns_subdomain(prefix).is_ok()),
        "prefix part must be a lowercase RFC 1123 subdomain, such as example.com",
    )?;
    expect(name.len() <= 63, "name part must be no more than 63 characters")?;
    expect(
        is_word(name, |byte| byte.is_ascii_alphanumeric(), b"-_."),
        "name part must consist of letters, digits, '-', '_' and '.', and start and end with a letter or digit",
    )
}

pub(crate) fn label_value(text: &str) -> Result<(), &'static str> {
    expect(text.len() <= 63, "must be no more than 63 characters")?;
    expect(
        text.is_empty() || is_word(text, |byte| byte.is_ascii_alphanumeric(), b"-_."),
        "a valid label must be empty, or consist of letters, digits, '-', '_' and '.', and start and end with a letter or digit",
    )
}

/// Any name that can stand in a URL as one segment.
pub(crate) fn path_segment(text: &str) -> Result<(), &'static str> {
    expect(text != "." && text != "..", "may not be '.' or '..'")?;
    expect(!text.contains(['/', '%']), "may not contain '/' or '%'")
}

/// An IANA service name, such as `http`.
pub(crate) fn port_name(text: &str) -> Result<(), &'static str> {
    expect(text.len() <= 15, "must be no more than 15 characters")?;
    expect(
        is_word(text, is_lower_alphanumeric, b"-") && !text.contains("--"),
        "must consist of a-z, 0-9 and single hyphens between them",
    )?;
    expect(
        text.bytes().any(|byte| byte.is_ascii_lowercase()),
        "must contain at least one letter (a-z)",
    )
}

pub(crate) fn percent(text: &str) -> Result<(), &'static str> {
    expect(
        text.strip_suffix('%').is_some_and(|it| is_word(it, |byte| byte.is_ascii_digit(), b"")),
        "must be a whole number, or a percentage such as 25%",
    )
}

/// A key of a ConfigMap or a Secret, which may become a file's name.
pub(crate) fn config_key(text: &str) -> Result<(), &'static str> {
    expect(text.len() <= 253, "must be no more than 253 characters")?;
    expect(
        is_word(text, |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte), b""),
        "a key has only letters, digits, '-', '_' and '.'",
    )?;
    expect(text != "." && !text.starts_with(".."), "must not be '.' or start with '..'")
}

/// A file's path that never goes up.
pub(crate) fn no_backsteps(text: &str) -> Result<(), &'static str> {
    expect(text.split('/').all(|part| part != ".."), "must not contain '..'")
}

/// The name of a controller, such as `acme.io/foo`.
pub(crate) fn domain_prefixed_path(text: &str) -> Result<(), &'static str> {
    const RULE: &str = "must be a domain-prefixed path, such as acme.io/foo";
    let (domain, path) = text.split_once('/').ok_or(RULE)?;
    dns_subdomain(domain)?;
    let is_allowed =
        |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(&byte);
    expect(is_word(path, is_allowed, b""), RULE)
}

pub(crate) fn c_identifier(text: &str) -> Result<(), &'static str> {
    expect(
        is_word(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_', b"")
            && !text.starts_with(|c: char| c.is_ascii_digit()),
        "must consist of letters, digits and '_', and not start with a digit",
    )
}
