//! `.kubepatch.yaml`: the options of `check`, exclusions and waivers.
//!
//! An option there becomes its flag, so that each is declared and checked in one place. A pull
//! request can edit the file, so it cannot run a command, show a Secret or name a path outside.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use kubepatch::internal::check::{Source, Waiver};
use kubepatch::internal::{Map, Member, Node, nearest};
use kubepatch::limits::MAX_TEXT_BYTES;

use super::patterns::Patterns;
use crate::input::{Object, Origin, source_name};
use crate::output::printable;
use crate::{folders, text};

const FILE_NAME: &str = ".kubepatch.yaml";
const VERSION: i64 = 1;
const ONLY_ON_THE_COMMAND_LINE: [&str; 3] = ["render", "showSecrets", "config"];
/// Each says what came before, so one on the command line sets aside the file's.
const PREVIOUS: [&str; 3] = ["base", "base_ref", "live"];
const WAIVER_KEYS: [&str; 5] = ["code", "kind", "name", "path", "reason"];

#[derive(Default)]
pub struct Config {
    /// Printable.
    pub name: String,
    /// For the options that the command line does not set.
    pub flags: Vec<OsString>,
    pub exclusions: Option<Patterns>,
    waivers: Vec<(Waiver, Option<Patterns>)>,
}

struct Reader<'r> {
    /// The `check` command, with the global options.
    command: &'r Command,
    given: &'r ArgMatches,
    folder: PathBuf,
    /// No path of the file may lead out of it.
    boundary: PathBuf,
    config: Config,
}

impl Config {
    /// The file that `--config` names, or else the nearest one in the repository.
    pub fn load(command: &Command, given: &ArgMatches) -> Result<Self> {
        let Some(file) = given.get_one::<PathBuf>("config").cloned().or_else(find) else {
            return Ok(Self::default());
        };
        let name = source_name(&file);
        let folder = file.parent().unwrap_or(Path::new("")).to_owned();
        let home = Path::new(".").join(&folder).canonicalize().context(name.clone())?;
        let boundary = folders::repository_of(&home).unwrap_or(&home).to_owned();
        let config = Self { name: name.clone(), ..Self::default() };
        let mut reader = Reader { command, given, folder, boundary, config };

        let read = || {
            let text = text::decode(text::bytes_of(&file, MAX_TEXT_BYTES)?.leak())?;
            anyhow::Ok(text::documents(Source::default(), text)?)
        };
        match read().context(name.clone())?[..] {
            [] => {}
            [(Node::Map(settings), origin)] => reader.read(settings, origin)?,
            _ => bail!("{name}: expected one document that maps options to their values"),
        }
        Ok(reader.config)
    }

    /// `objects` are those that a finding may be about.
    pub fn waivers<'a>(&self, objects: impl Iterator<Item = &'a Object<'a>>) -> Vec<Waiver> {
        let mut files = Vec::from_iter(objects.map(|object| object.origin.file));
        files.dedup();
        let resolved = |(waiver, patterns): &(Waiver, Option<Patterns>)| {
            let fits =
                |file: &&&str| patterns.as_ref().is_some_and(|it| it.matches(Path::new(file)));
            let files = files.iter().filter(fits).map(ToString::to_string).collect();
            Waiver { files, ..waiver.clone() }
        };
        self.waivers.iter().map(resolved).collect()
    }
}

/// Outside a repository, only the working directory counts.
fn find() -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    let top = folders::repository_of(&here).unwrap_or(&here);
    let levels = here.strip_prefix(top).ok()?.components().count();
    let mut candidates = (0..=levels).map(|up| Path::new(&"../".repeat(up)).join(FILE_NAME));
    candidates.find(|file| file.symlink_metadata().is_ok())
}

impl Reader<'_> {
    fn read(&mut self, settings: Map<'_>, origin: Origin<'_>) -> Result<()> {
        let name = self.config.name.clone();
        let place = |path: &[Node<'_>]| format!("{name}:{}", origin.line(settings.into(), path));
        ensure!(
            settings.get("version").is_none_or(|version| version == Node::Int(VERSION)),
            "{}: this release reads only version {VERSION} of the file, written as a number",
            place(&["version".into()]),
        );
        for Member { key, value } in settings {
            let context = || format!("{}: {}", place(&[key.into()]), printable(key));
            match (key, value) {
                ("version", _) | ("waivers", Node::Null) => {}
                ("waivers", _) => {
                    let waivers =
                        value.as_list().context("expected a list").with_context(context)?;
                    for (index, waiver) in (0..).zip(waivers) {
                        let place = place(&[key.into(), Node::Int(index)]);
                        self.add_waiver(waiver, &place).context(place)?;
                    }
                }
                ("exclude", _) => {
                    let patterns = texts(value).and_then(|it| self.patterns(&it));
                    self.config.exclusions = Some(patterns.with_context(context)?);
                }
                _ => self.add_option(key, value, settings).with_context(context)?,
            }
        }
        Ok(())
    }

    fn patterns(&self, patterns: &[String]) -> Result<Patterns> {
        let leads_out = |pattern: &&String| pattern.split('/').any(|part| part == "..");
        if let Some(pattern) = patterns.iter().find(leads_out) {
            bail!("the pattern {} leads outside the folder of this file", printable(pattern));
        }
        Patterns::new(&Path::new(".").join(&self.folder), patterns)
    }

    fn add_option(&mut self, key: &str, value: Node<'_>, settings: Map<'_>) -> Result<()> {
        ensure!(
            !ONLY_ON_THE_COMMAND_LINE.contains(&key),
            "a pull request can edit this file, so give this option on the command line"
        );
        let options = self.command.get_arguments().filter(|option| option.get_id() != "help");
        let options =
            Vec::from_iter(options.filter_map(|it| Some((camel_case(it.get_long()?), it))));
        let Some(&(_, option)) = options.iter().find(|(name, _)| name == key) else {
            let names = options.iter().map(|(name, _)| &**name).chain(["version", "waivers"]);
            bail!("unknown key{}", suggestion(nearest(key, names)));
        };
        let long = option.get_long().unwrap_or_default();
        let flags = match (option.get_action(), value) {
            (_, Node::Null) | (ArgAction::SetTrue, Node::Bool(false)) => Vec::new(),
            (ArgAction::SetTrue, Node::Bool(true)) => vec![format!("--{long}")],
            (ArgAction::SetTrue, _) => bail!("expected true or false"),
            (ArgAction::Set, Node::List(_) | Node::Map(_)) => bail!("expected one value"),
            _ => {
                let flag = |text| anyhow::Ok(format!("--{long}={}", self.value_of(option, text)?));
                texts(value)?.into_iter().map(flag).collect::<Result<_>>()?
            }
        };
        if !self.is_set_aside(option, settings) {
            self.config.flags.extend(flags.into_iter().map(OsString::from));
        }
        Ok(())
    }

    /// The command line wins, but an option that may be repeated takes the values of both.
    fn is_set_aside(&self, option: &Arg, settings: Map<'_>) -> bool {
        let is_given = |id: &str| self.given.value_source(id) == Some(ValueSource::CommandLine);
        let id = option.get_id().as_str();
        // Helm's upgrade takes both a base and a dump.
        let is_helm = is_given("helm") || settings.get("helm").is_some();
        let rivals =
            PREVIOUS.into_iter().filter(|rival| !is_helm || (*rival == "live") == (id == "live"));
        PREVIOUS.contains(&id) && rivals.clone().any(is_given)
            || is_given(id) && !matches!(option.get_action(), ArgAction::Append)
    }

    fn value_of(&self, option: &Arg, text: String) -> Result<String> {
        if option.get_value_hint() != ValueHint::AnyPath {
            return Ok(text);
        }
        let path = self.folder.join(&text);
        let shown = printable(&text);
        ensure!(!text::is_standard_input(&path), "standard input is outside the repository");
        // Whether a path outside exists is not told either.
        let is_inside =
            |path: &PathBuf| path.canonicalize().is_ok_and(|it| it.starts_with(&self.boundary));
        ensure!(is_inside(&path), "{shown} is outside the repository, or does not exist");
        let files = if path.is_dir() { folders::files_in(&path)? } else { Vec::new() };
        ensure!(files.iter().all(is_inside), "a link in {shown} leads outside the repository");
        Ok(path.to_string_lossy().into_owned())
    }

    fn add_waiver(&mut self, waiver: Node<'_>, place: &str) -> Result<()> {
        let waiver = waiver.as_map().context("a waiver is an object, with a reason")?;
        for Member { key, value } in waiver {
            let shown = printable(key);
            let similar = suggestion(nearest(key, WAIVER_KEYS));
            ensure!(WAIVER_KEYS.contains(&key), "{shown}: unknown key{similar}");
            ensure!(
                value.as_str().is_some_and(|it| !it.trim().is_empty()),
                "{shown}: expected text"
            );
        }
        let text = |key| waiver.get_str(key).map(str::to_owned);
        let reason = text("reason").context("a waiver needs a reason")?;
        ensure!(waiver.len() > 1, "a waiver needs a code, a kind, a name or a path");
        if let Some((code, Err(similar))) =
            text("code").map(|it| (printable(&it), Waiver::check_code(&it)))
        {
            bail!("there is no code {code}{}", suggestion(similar));
        }
        let path = text("path");
        // A field's path, with its brackets, need not be a valid pattern.
        let patterns = path.clone().and_then(|path| self.patterns(&[path]).ok());
        let waiver = Waiver {
            code: text("code"),
            kind: text("kind"),
            name: text("name"),
            path,
            files: Vec::new(),
            reason,
            place: place.to_owned(),
        };
        self.config.waivers.push((waiver, patterns));
        Ok(())
    }
}

/// One value, a list of them, or a map that stands for `NAME=true` as feature gates do.
fn texts(value: Node<'_>) -> Result<Vec<String>> {
    let text = |item: Node<'_>| {
        // As a number, the version 1.40 would be 1.4.
        item.as_str().map(str::to_owned).context("expected text; put a number in quotes")
    };
    match value {
        Node::Null => Ok(Vec::new()),
        Node::List(items) => items.into_iter().map(text).collect(),
        Node::Map(settings) => {
            let setting = |Member { key, value }| {
                Ok(format!("{key}={}", value.as_bool().context("expected true or false")?))
            };
            settings.into_iter().map(setting).collect()
        }
        one => Ok(vec![text(one)?]),
    }
}

fn camel_case(flag: &str) -> String {
    let mut words = flag.split('-');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

fn suggestion(similar: Option<&str>) -> String {
    similar.map(|name| format!("; did you mean {name}?")).unwrap_or_default()
}
