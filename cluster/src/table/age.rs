//! Durations as `kubectl get` prints them.

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const YEAR: i64 = 365 * DAY;

/// With two or three significant digits, as in `5m10s` or `47h`.
pub(super) fn age(seconds: i64) -> String {
    let minutes = seconds / MINUTE;
    let hours = seconds / HOUR;
    let days = seconds / DAY;
    let years = seconds / YEAR;
    // Clocks differ, so a second in the future still counts as now.
    if seconds < -1 {
        "<invalid>".to_owned()
    } else if minutes < 2 {
        format!("{}s", seconds.max(0))
    } else if minutes < 10 {
        format!("{minutes}m{}", rest(seconds % MINUTE, 's'))
    } else if hours < 3 {
        format!("{minutes}m")
    } else if hours < 8 {
        format!("{hours}h{}", rest(minutes % 60, 'm'))
    } else if days < 2 {
        format!("{hours}h")
    } else if days < 8 {
        format!("{days}d{}", rest(hours % 24, 'h'))
    } else if years < 2 {
        format!("{days}d")
    } else if years < 8 {
        format!("{years}y{}", rest(days % 365, 'd'))
    } else {
        format!("{years}y")
    }
}

fn rest(count: i64, unit: char) -> String {
    if count == 0 { String::new() } else { format!("{count}{unit}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_lose_precision_as_they_grow() {
        let cases = [
            (-2, "<invalid>"),
            (-1, "0s"),
            (119, "119s"),
            (120, "2m"),
            (599, "9m59s"),
            (601, "10m"),
            (3 * HOUR + 60, "3h1m"),
            (47 * HOUR + 60, "47h"),
            (7 * DAY + HOUR, "7d1h"),
            (729 * DAY + HOUR, "729d"),
            (731 * DAY, "2y1d"),
            (3000 * DAY, "8y"),
        ];
        for (seconds, text) in cases {
            assert_eq!(age(seconds), text);
        }
    }
}
