//! `-o github`: a workflow command for each finding, which GitHub shows beside its line.

use anyhow::Result;

use super::outcome::{Finding, Outcome};
use crate::input::STANDARD_INPUT;
use crate::output::Output;

pub fn print(output: &mut Output, outcomes: &[Outcome<'_>], summary: &str) -> Result<()> {
    for Outcome { identity, file, findings, .. } in outcomes {
        for Finding { severity, code, line, message } in findings {
            // GitHub matches the name with the files of the change, which have no `./`.
            let place = match *file {
                STANDARD_INPUT => String::new(),
                file => format!("file={},line={line},", property(file.trim_start_matches("./"))),
            };
            let title = property(&format!("{identity}: {code}"));
            // A log shows only the message.
            let message = data(&format!("{file}:{line}: {identity}: {message}"));
            output.text(&format!("::{} {place}title={title}::{message}\n", severity.as_str()))?;
        }
    }
    output.text(&format!("{summary}\n"))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
