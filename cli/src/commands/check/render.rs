//! Running the user's renderer, such as `kustomize build {}`.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use kubepatch::limits::MAX_TEXT_BYTES;

use crate::text;

/// What `command` prints for `path`. Its standard error is the user's to see.
pub fn output(command: &str, path: &Path, directory: &Path) -> Result<Vec<u8>> {
    let mut shell = Command::new("sh");
    // The path reaches the shell as an argument, so nothing in it can become code. With `./`, it
    // cannot become an option either.
    let is_like_an_option = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    let path = if is_like_an_option { &Path::new(".").join(path) } else { path };
    shell.arg("-c").arg(with_argument(command)).arg("sh").arg(path);
    shell.current_dir(directory).stdin(Stdio::null()).stdout(Stdio::piped());
    let mut renderer = shell.spawn().context("sh cannot be run")?;
    let printed = text::read_all(renderer.stdout.take().context("no pipe")?, 0, MAX_TEXT_BYTES);
    if printed.is_err() {
        renderer.kill()?;
    }
    let status = renderer.wait()?;
    let printed = printed?;
    ensure!(status.success(), "the renderer failed ({status})");
    Ok(printed)
}

/// `command` with the shell's first argument for each `{}`, whatever quotes it stands in.
fn with_argument(command: &str) -> String {
    let mut script = String::new();
    let mut open_quote = None;
    let mut characters = command.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, open_quote) {
            ('{', _) if characters.next_if_eq(&'}').is_some() => {
                script += match open_quote {
                    None => r#""${1}""#,
                    Some('"') => "${1}",
                    Some(_) => r#"'"${1}"'"#,
                };
                continue;
            }
            ('\\', None | Some('"')) => {
                script.push(character);
                script.extend(characters.next());
                continue;
            }
            ('\'' | '"', None) => open_quote = Some(character),
            _ if open_quote == Some(character) => open_quote = None,
            _ => {}
        }
        script.push(character);
    }
    script
}
