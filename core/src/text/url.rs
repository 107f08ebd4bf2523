//! URLs, as Go's `net/url` reads them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::net::Ipv6Addr;

/// The parts as they are written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Url<'t> {
    pub(crate) scheme: &'t str,
    pub(crate) user: Option<&'t str>,
    /// With its port.
    pub(crate) host: &'t str,
    path: &'t str,
    /// What follows a scheme that no slash follows, as in `mailto:a@example.com`.
    opaque: &'t str,
    pub(crate) raw_query: &'t str,
    pub(crate) fragment: &'t str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grammar {
    /// What follows the method in an HTTP request: an absolute URL or path.
    RequestUri,
    /// It may also be relative, or start with `//host`.
    Reference,
}

impl<'t> Url<'t> {
    /// As `ParseRequestURI`, which takes an absolute URL or path, and knows no fragments.
    pub(crate) fn is_request_uri(text: &'t str) -> bool {
        Self::read(text, Grammar::RequestUri).is_some()
    }

    /// As `Parse`.
    pub(crate) fn parse(text: &'t str) -> Option<Self> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        unescape(fragment)?;
        Some(Self { fragment, ..Self::read(text, Grammar::Reference)? })
    }

    fn read(text: &'t str, grammar: Grammar) -> Option<Self> {
        if text.starts_with(':') || text.bytes().any(|byte| byte.is_ascii_control()) {
            return None;
        }
        let is_scheme =
            |it: &str| it.starts_with(|c: char| c.is_ascii_alphabetic()) && consists_of(it, "+-.");
        let (scheme, rest) =
            text.split_once(':').filter(|(start, _)| is_scheme(start)).unwrap_or(("", text));
        let (path, raw_query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self { scheme, path, raw_query, ..Self::default() };
        if !path.starts_with('/') && text != "*" {
            if !scheme.is_empty() {
                return Some(Self { opaque: path, path: "", ..url });
            }
            // In a relative path, such a colon could be taken for the end of a scheme.
            let has_early_colon = path.split('/').next()?.contains(':');
            if grammar == Grammar::RequestUri || has_early_colon {
                return None;
            }
        }
        let may_have_host =
            !scheme.is_empty() || (grammar == Grammar::Reference && !path.starts_with("///"));
        if let Some(rest) = path.strip_prefix("//").filter(|_| may_have_host) {
            (url.host, url.path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            if let Some((user, host)) = url.host.rsplit_once('@') {
                unescape(user).filter(|_| consists_of(user, "-._:~!$&'()*+,;=%@"))?;
                url.user = Some(user);
                url.host = host;
            }
        }
        (is_host(url.host) && unescape(url.path).is_some()).then_some(url)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.scheme.eq_ignore_ascii_case(other.scheme)
            && self.escaped_path() == other.escaped_path()
            && *self == Self { scheme: self.scheme, path: self.path, ..*other }
    }

    pub(crate) fn len(&self) -> usize {
        let user = self.user.unwrap_or("");
        let parts =
            [self.scheme, user, self.host, self.path, self.opaque, self.raw_query, self.fragment];
        parts.iter().map(|part| part.len()).sum()
    }

    /// Without the port, or the brackets of an IPv6 address.
    pub(crate) fn hostname(&self) -> &'t str {
        let name = self.split_port().map_or(self.host, |(name, _)| name);
        name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name)
    }

    /// Empty if there is none.
    pub(crate) fn port(&self) -> &'t str {
        self.split_port().map_or("", |(_, port)| port)
    }

    fn split_port(&self) -> Option<(&'t str, &'t str)> {
        self.host.rsplit_once(':').filter(|(_, port)| is_port(port))
    }

    pub(crate) fn escaped_path(&self) -> String {
        if consists_of(self.path, "-_.~$&+,/:;=@!'()*[]%") {
            return self.path.to_owned();
        }
        let mut escaped = String::new();
        for byte in unescape(self.path).unwrap_or_default() {
            if byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte) {
                escaped.push(byte.into());
            } else {
                let _ = write!(escaped, "%{byte:02X}");
            }
        }
        escaped
    }

    /// The values of each key, without malformed pairs. `None` if they are not UTF-8.
    pub(crate) fn query(&self) -> Option<BTreeMap<String, Vec<String>>> {
        let mut query = BTreeMap::<_, Vec<_>>::new();
        for pair in self.raw_query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';'))
        {
            let pair = pair.replace('+', " ");
            let (key, value) = pair.split_once('=').unwrap_or((&pair, ""));
            if let Some((key, value)) = unescape(key).zip(unescape(value)) {
                query
                    .entry(String::from_utf8(key).ok()?)
                    .or_default()
                    .push(String::from_utf8(value).ok()?);
            }
        }
        Some(query)
    }
}

/// Whether it has only letters, digits and these others.
fn consists_of(text: &str, others: &str) -> bool {
    text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_host(host: &str) -> bool {
    if let Some(rest) = host.strip_prefix('[') {
        let Some((inside, port)) = rest.rsplit_once(']') else { return false };
        let address = inside.split_once("%25").map_or(inside, |(address, _zone)| address);
        return address.parse::<Ipv6Addr>().is_ok()
            && (port.is_empty() || port.strip_prefix(':').is_some_and(is_port));
    }
    let is_allowed = |it: char| {
        !it.is_ascii() || it.is_ascii_alphanumeric() || "-_.~!$&'()*+,;=:[]<>\"%".contains(it)
    };
    // Only bytes outside ASCII, and the percent sign, may be escaped.
    let is_escape = |it: &str| it.starts_with("25") || !it.starts_with(|c: char| c.is_digit(8));
    host.rsplit_once(':').is_none_or(|(_, port)| is_port(port))
        && host.chars().all(is_allowed)
        && host.split('%').skip(1).all(is_escape)
        && unescape(host).is_some()
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (code, rest) = part.split_at_checked(2).filter(|_| !part.starts_with('+'))?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}
