//! Durations as text, in nanoseconds.

struct Unit {
    /// The names that Go takes.
    symbols: &'static [&'static str],
    /// Further names that only the format `duration` takes.
    loose_symbols: &'static [&'static str],
    /// That format also takes any word that starts with this.
    stem: &'static str,
    nanos: i64,
}

const SECOND: i64 = 1_000_000_000;
const DAY: i64 = 86_400 * SECOND;

const UNITS: [Unit; 8] = [
    Unit { symbols: &["ns"], loose_symbols: &[], stem: "nano", nanos: 1 },
    // With the micro sign, and with the Greek letter.
    Unit { symbols: &["us", "µs", "μs"], loose_symbols: &[], stem: "micro", nanos: 1_000 },
    Unit { symbols: &["ms"], loose_symbols: &[], stem: "milli", nanos: 1_000_000 },
    Unit { symbols: &["s"], loose_symbols: &[], stem: "sec", nanos: SECOND },
    Unit { symbols: &["m"], loose_symbols: &[], stem: "min", nanos: 60 * SECOND },
    Unit { symbols: &["h"], loose_symbols: &["hr"], stem: "hour", nanos: 3_600 * SECOND },
    Unit { symbols: &[], loose_symbols: &["d"], stem: "day", nanos: DAY },
    Unit { symbols: &[], loose_symbols: &["w", "wk"], stem: "week", nanos: 7 * DAY },
];

/// Takes from the start of `rest` all the characters that belong.
fn take<'t>(rest: &mut &'t str, belongs: impl Fn(char) -> bool) -> &'t str {
    let (taken, after) = rest.split_at(rest.find(|it| !belongs(it)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// As Go's `time.ParseDuration`: `1h30m`, `-1.5s`.
pub(crate) fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = term(&mut rest)?;
    while !rest.is_empty() {
        total = total.checked_add(term(&mut rest)?)?;
    }
    (if text.starts_with('-') { -total } else { total }).try_into().ok()
}

/// Takes one number and its unit.
fn term(rest: &mut &str) -> Option<i128> {
    let whole = take(rest, is_digit);
    let mut fraction = "";
    if let Some(after) = rest.strip_prefix('.') {
        *rest = after;
        fraction = take(rest, is_digit);
    }
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let symbol = take(rest, |it| it != '.' && !is_digit(it));
    let unit = UNITS.iter().find(|unit| unit.symbols.contains(&symbol))?;
    let whole = if whole.is_empty() { 0 } else { whole.parse::<u64>().ok()? };
    // Go works the fraction out in floating point, from the digits that 64 bits hold.
    let fraction = &fraction[..fraction.len().min(18)];
    let last_digit_nanos = unit.nanos as f64 / 10_u64.pow(fraction.len() as u32) as f64;
    let fraction_nanos = fraction.parse::<u64>().unwrap_or(0) as f64 * last_digit_nanos;
    Some(i128::from(whole) * i128::from(unit.nanos) + fraction_nanos as i128)
}

/// As the format `duration`, which also finds counts such as `3 days` anywhere in the text.
pub(crate) fn parse_loosely(text: &str) -> Option<i64> {
    if let Some(nanos) = parse(text) {
        return Some(nanos);
    }
    let mut total = None;
    let mut rest = text;
    while !rest.is_empty() {
        take(&mut rest, |it| !is_digit(it));
        let count = take(&mut rest, is_digit);
        take(&mut rest, |it| it.is_ascii_whitespace());
        let word = take(&mut rest, |it| it.is_ascii_alphabetic() || it == 'µ').to_lowercase();
        if word.is_empty() {
            continue;
        }
        let count: i64 = count.parse().ok()?;
        let is_named = |unit: &&Unit| {
            unit.symbols.iter().chain(unit.loose_symbols).any(|it| *it == word)
                || word.starts_with(unit.stem)
        };
        if let Some(unit) = UNITS.iter().find(is_named) {
            total = Some(count.wrapping_mul(unit.nanos).wrapping_add(total.unwrap_or(0)));
        }
    }
    total
}
