//! Durations as text, in nanoseconds.

/// The short names of each unit, the start of its long name, and its length.
const UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "µs"], "micro", 1_000),
    (&["ms"], "milli", 1_000_000),
    (&["s"], "sec", 1_000_000_000),
    (&["m"], "min", 60_000_000_000),
    (&["h", "hr"], "hour", 3_600_000_000_000),
    (&["d"], "day", 86_400_000_000_000),
    (&["w", "wk"], "week", 604_800_000_000_000),
];

fn span(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|it| !belongs(it)).unwrap_or(text.len()))
}

fn digits(text: &str) -> (&str, &str) {
    span(text, |it| it.is_ascii_digit())
}

/// As Go's `time.ParseDuration`: `1h30m`, `-1.5s`.
pub(crate) fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0_i128;
    loop {
        let (whole, after) = digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), digits);
        let unit;
        (unit, rest) = span(after, |it| it != '.' && !it.is_ascii_digit());
        // Go takes both the micro sign and the Greek letter, and nothing longer than an hour.
        let unit = if unit == "μs" { "us" } else { unit };
        let length = UNITS[..6].iter().find(|known| known.0.contains(&unit) && unit != "hr")?.2;
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let whole = if whole.is_empty() { 0 } else { whole.parse::<u64>().ok()? };
        let fraction = &fraction[..fraction.len().min(18)];
        let step = length as f64 / 10_u64.pow(fraction.len() as u32) as f64;
        let part = fraction.parse::<u64>().unwrap_or(0) as f64 * step;
        total = total.checked_add(i128::from(whole) * i128::from(length) + part as i128)?;
        if rest.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
    }
}

/// As the format `duration`, which also finds counts such as `3 days` anywhere in the text.
pub(crate) fn parse_loosely(text: &str) -> Option<i64> {
    parse(text).or_else(|| {
        let (mut total, mut rest) = (None, text);
        while !rest.is_empty() {
            let (count, after) = digits(span(rest, |it| !it.is_ascii_digit()).1);
            let unit;
            (unit, rest) =
                span(after.trim_ascii_start(), |it| it.is_ascii_alphabetic() || it == 'µ');
            if unit.is_empty() {
                continue;
            }
            let (count, unit) = (count.parse::<i64>().ok()?, unit.to_lowercase());
            if let Some(known) =
                UNITS.iter().find(|it| it.0.contains(&&*unit) || unit.starts_with(it.1))
            {
                total = Some(count.wrapping_mul(known.2).wrapping_add(total.unwrap_or(0)));
            }
        }
        total
    })
}
