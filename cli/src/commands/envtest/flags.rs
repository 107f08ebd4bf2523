//! A Go program's flags. clap cannot take flags that are only known by their prefix.

use anyhow::{Result, bail};

use crate::output::printable;

pub struct Flag {
    /// Without the dashes.
    pub name: String,
    /// `true` if it has none.
    pub value: String,
}

/// Those that have not been taken yet, in their order.
pub struct Flags(Vec<Flag>);

impl Flags {
    /// Reads `--name=value`, `--name value` and `--name`.
    pub fn parse(arguments: impl Iterator<Item = String>) -> Result<Self> {
        let mut flags = Vec::new();
        let mut arguments = arguments.peekable();
        while let Some(argument) = arguments.next() {
            if !argument.starts_with('-') {
                bail!("{} is not a flag", printable(&argument));
            }
            let (name, value) = match argument.split_once('=') {
                Some((name, value)) => (name, Some(value.to_owned())),
                None => (
                    argument.as_str(),
                    arguments.next_if(|next| next == "-" || !next.starts_with('-')),
                ),
            };
            // Go's flags take either sign between words.
            let name = name.trim_start_matches('-').replace('_', "-");
            flags.push(Flag { name, value: value.unwrap_or_else(|| "true".to_owned()) });
        }
        Ok(Self(flags))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|flag| flag.name == name)
    }

    /// The last value counts, and an empty one is none.
    pub fn take(&mut self, name: &str) -> Option<String> {
        self.take_all(name).pop().filter(|value| !value.is_empty())
    }

    /// The items of a flag that may be repeated, and may hold several between commas.
    pub fn take_list(&mut self, name: &str) -> Vec<String> {
        let values = self.take_all(name);
        let items = values.iter().flat_map(|value| value.split(',')).map(str::trim);
        items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    pub fn into_rest(self) -> Vec<Flag> {
        self.0
    }

    fn take_all(&mut self, name: &str) -> Vec<String> {
        self.0.extract_if(.., |flag| flag.name == name).map(|flag| flag.value).collect()
    }
}
