//! One revision's manifests: found, or rendered, and read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kubepatch::internal::check::{Source, Unreadable};
use kubepatch::limits::MAX_TEXT_BYTES;
use rayon::prelude::*;

use super::kustomize::Kustomizations;
use super::patterns::Patterns;
use super::revision::Revision;
use super::{recognise, render};
use crate::input::{Document, Object, source_name};
use crate::output::printable;
use crate::{folders, text};

/// Past this many, the files that are skipped for one reason share one note.
const MOST_NAMED: usize = 3;

/// Where one revision's manifests are.
pub struct Side<'s> {
    pub paths: &'s [PathBuf],
    /// `None` for the work tree.
    pub revision: Option<&'s Revision>,
    pub render: Option<&'s str>,
    pub exclusions: &'s [Patterns],
    /// For a base in other folders, the paths of the manifests. What is excluded there is here too.
    pub counterparts: &'s [PathBuf],
}

#[derive(Default)]
pub struct Manifests {
    pub objects: Vec<Object<'static>>,
    pub unreadable: Vec<Unreadable<'static>>,
    pub notes: Vec<String>,
}

struct File {
    /// Where the user knows it.
    path: PathBuf,
    /// Where this revision has it.
    actual: PathBuf,
    is_named: bool,
    /// It was found in a folder called `patches`, as kubeadm and Talos have them.
    is_among_patches: bool,
}

enum Content {
    Objects(Vec<Object<'static>>),
    Unreadable(Unreadable<'static>),
    /// It cannot be read, and shows no sign of being a manifest.
    Foreign(Unreadable<'static>),
    NoObject,
    Template,
    Patch,
    UnlistedPatch,
}

impl Side<'_> {
    pub fn read(&self) -> Result<Manifests> {
        self.read_among(self.paths)
    }

    /// Folders count from the deepest one that holds `all_paths`.
    pub fn read_among(&self, all_paths: &[PathBuf]) -> Result<Manifests> {
        let top = folders::top_of(all_paths);
        let mut inputs = Vec::new();
        for path in self.paths.iter().filter(|path| !self.is_excluded(path, Path::new(""))) {
            let actual = self.revision.map_or(Ok(path.clone()), |it| it.locate(path))?;
            if self.revision.is_none() || actual.exists() {
                inputs.push(File {
                    path: path.clone(),
                    actual,
                    is_named: true,
                    is_among_patches: false,
                });
            }
        }
        if let Some(command) = self.render {
            let rendered = inputs.par_iter().map(|input| self.rendered(command, input, &top));
            let objects = rendered.collect::<Result<Vec<_>>>()?.concat();
            return Ok(self.gathered(inputs, vec![Content::Objects(objects)]));
        }
        let mut files = Vec::new();
        for input in inputs {
            self.add_files(input, &mut files)?;
        }
        let named = files.iter().find(|file| file.is_named && file.actual.is_file());
        let beside =
            named.map(|file| recognise::kustomizations_beside(&file.actual)).unwrap_or_default();
        let all = files.iter().map(|file| &file.actual).chain(&beside);
        let kustomizations = Kustomizations::around(all.map(PathBuf::as_path));
        let contents = files.par_iter().map(|file| self.content(file, &top, &kustomizations));
        let contents = contents.collect::<Result<_>>()?;
        Ok(self.gathered(files, contents))
    }

    /// `below` is a file's path from the folder `named`.
    fn is_excluded(&self, named: &Path, below: &Path) -> bool {
        let is_below = !below.as_os_str().is_empty();
        let counterparts = self.counterparts.iter().map(|it| &**it).filter(|_| is_below);
        self.exclusions.iter().any(|patterns| {
            is_below && patterns.matches_from_here(below)
                || counterparts.clone().chain([named]).any(|it| patterns.matches(&it.join(below)))
        })
    }

    fn add_files(&self, input: File, files: &mut Vec<File>) -> Result<()> {
        if !text::is_standard_input(&input.actual) {
            let found = input.actual.metadata().with_context(|| source_name(&input.path))?;
            if found.is_dir() {
                for actual in recognise::files_in(&input.actual) {
                    let below = actual.strip_prefix(&input.actual)?;
                    if !self.is_excluded(&input.path, below) {
                        let path = input.path.join(below);
                        let is_among_patches =
                            below.parent().is_some_and(|it| it.ends_with("patches"));
                        files.push(File { path, actual, is_named: false, is_among_patches });
                    }
                }
                return Ok(());
            }
        }
        files.push(input);
        Ok(())
    }

    fn source_of(&self, file: &Path, top: &str) -> Source<'static> {
        let folder = folders::folder_of(file).strip_prefix(top).unwrap_or_default().to_owned();
        Source { file: source_name(file).leak(), folder: folder.leak() }
    }

    fn content(&self, file: &File, top: &str, kustomizations: &Kustomizations) -> Result<Content> {
        let source = self.source_of(&file.path, top);
        if recognise::chart_of(&file.actual).is_some() {
            return Ok(Content::Template);
        }
        if kustomizations.is_helper(&file.actual) {
            return Ok(Content::Patch);
        }
        if file.is_among_patches && !kustomizations.is_resource(&file.actual) {
            return Ok(Content::UnlistedPatch);
        }
        let is_stream = file.is_named && !file.actual.is_file();
        let bytes = match text::bytes_of(&file.actual, MAX_TEXT_BYTES) {
            Ok(bytes) => bytes,
            Err(error) if is_stream => return Err(error.context(source.file)),
            Err(error) => {
                let problem = error.to_string();
                return Ok(Content::Unreadable(Unreadable { source, problem, line: None }));
            }
        };
        if is_stream {
            let mut objects = objects_of_stream(source, bytes)?;
            // A renderer that fails at the start of a pipe must not pass for a deploy with no fault.
            ensure!(!objects.is_empty() || self.is_base(), "{} holds no objects", source.file);
            objects.iter_mut().for_each(|object| in_template(object, None));
            return Ok(Content::Objects(objects));
        }
        let mut content = content_of(source, bytes);
        if let Content::Objects(objects) = &mut content {
            let overrides = kustomizations.overrides_of(&file.actual).map(|all| &*all.leak());
            objects.iter_mut().for_each(|object| object.origin.overrides = overrides);
        }
        Ok(content)
    }

    fn is_base(&self) -> bool {
        self.revision.is_some() || !self.counterparts.is_empty()
    }

    fn rendered(&self, command: &str, input: &File, top: &str) -> Result<Vec<Object<'static>>> {
        let in_folder = if input.actual.is_dir() { &input.path.join("-") } else { &input.path };
        let source =
            Source { file: source_name(&input.path).leak(), ..self.source_of(in_folder, top) };
        // A base that is a file beside manifests that are folders is rendered already.
        let is_output = !input.actual.is_dir() && self.counterparts.iter().any(|it| it.is_dir());
        let bytes = match self.revision {
            _ if is_output => text::bytes_of(&input.actual, MAX_TEXT_BYTES),
            Some(revision) => {
                let path = if input.path.is_absolute() { &input.actual } else { &input.path };
                render::output(command, path, &revision.working_directory())
            }
            None => render::output(command, &input.path, Path::new(".")),
        };
        let mut objects = objects_of_stream(source, bytes.context(source.file)?)?;
        ensure!(
            !objects.is_empty() || self.is_base(),
            "{}: the renderer printed no objects",
            source.file
        );
        let is_chart = input.actual.join("Chart.yaml").is_file();
        for object in &mut objects {
            object.origin = object.origin.made_from(source.file);
            in_template(object, is_chart.then_some(source.file));
        }
        Ok(objects)
    }

    fn gathered(&self, files: Vec<File>, contents: Vec<Content>) -> Manifests {
        let mut all = Manifests::default();
        let has_objects = contents.iter().any(|it| matches!(it, Content::Objects(_)));
        let mut skipped = Skipped::default();
        for (file, content) in files.iter().zip(contents) {
            let name = source_name(&file.path);
            let is_json = file.path.extension().is_some_and(|it| it == "json");
            match content {
                Content::Objects(objects) if all.objects.is_empty() => all.objects = objects,
                Content::Objects(objects) => all.objects.extend(objects),
                Content::Unreadable(unreadable) => all.unreadable.push(unreadable),
                // Editors and compilers keep JSON with comments, but broken YAML that the user
                // names, or that is all there is, must be what they meant.
                Content::Foreign(unreadable) if !is_json && (file.is_named || !has_objects) => {
                    all.unreadable.push(unreadable);
                }
                Content::Foreign(_) => skipped.foreign.push(name),
                Content::NoObject => skipped.without_object.push(name),
                Content::Template => skipped.templates.push(name),
                Content::Patch => skipped.patches.push(name),
                Content::UnlistedPatch => skipped.unlisted_patches.push(name),
            }
        }
        all.notes = skipped.notes();
        all
    }
}

fn content_of(source: Source<'static>, bytes: Vec<u8>) -> Content {
    let unreadable = |error| Unreadable::new(source, &error);
    let bytes = &*bytes.leak();
    let documents = match text::decode(bytes).and_then(|text| text::documents(source, text)) {
        Ok(documents) => documents,
        Err(error) if recognise::may_be_manifest(bytes) => {
            return Content::Unreadable(unreadable(error));
        }
        Err(error) => return Content::Foreign(unreadable(error)),
    };
    if !documents.iter().any(|&(document, _)| recognise::is_manifest(document)) {
        return Content::NoObject;
    }
    objects_of(documents).map_or_else(|it| Content::Unreadable(unreadable(it)), Content::Objects)
}

fn objects_of(documents: Vec<Document<'static>>) -> kubepatch::Result<Vec<Object<'static>>> {
    let arena = text::lasting_arena();
    let mut objects = Vec::with_capacity(documents.len());
    for (document, origin) in documents {
        origin.add_objects(arena, document, &mut objects)?;
    }
    Ok(objects)
}

/// All that a pipe or a renderer gives is meant for the cluster.
fn objects_of_stream(source: Source<'static>, bytes: Vec<u8>) -> Result<Vec<Object<'static>>> {
    let documents = text::decode(bytes.leak()).and_then(|text| text::documents(source, text));
    Ok(objects_of(documents.context(source.file)?)?)
}

/// Nobody can open a line of Helm's output, so its template stands for the file. The comment starts
/// with the chart's name, for which the `chart`'s folder is put if it is known.
fn in_template(object: &mut Object<'static>, chart: Option<&str>) {
    let Some(template) = object.origin.template else { return };
    let file = match (chart, template.split_once('/')) {
        (Some(chart), Some((_, inside))) => format!("{}/{inside}", chart.trim_end_matches('/')),
        _ => template.to_owned(),
    };
    object.origin = object.origin.made_from(printable(&file).leak());
}

/// The names of the files that are not checked.
#[derive(Default)]
struct Skipped {
    without_object: Vec<String>,
    foreign: Vec<String>,
    templates: Vec<String>,
    patches: Vec<String>,
    unlisted_patches: Vec<String>,
}

impl Skipped {
    fn notes(self) -> Vec<String> {
        let reasons = [
            (self.without_object, "it holds no Kubernetes object"),
            (self.foreign, "it cannot be parsed, and does not look like a manifest"),
            (
                self.templates,
                "it is a chart's template; to check the chart, name it with --render 'helm template {}'",
            ),
            (
                self.patches,
                "a kustomization lists it as a patch or another input; to check the built result, \
                 name the kustomization's folder with --render 'kustomize build {}'",
            ),
            (
                self.unlisted_patches,
                "it is in a folder of patches; if these are whole objects, name that folder too",
            ),
        ];
        let mut notes = Vec::new();
        for (names, reason) in reasons {
            if names.len() > MOST_NAMED {
                let others = names.len() - 1;
                notes.push(format!("{} is skipped, as are {others} more: {reason}", names[0]));
            } else {
                notes.extend(names.iter().map(|name| format!("{name} is skipped: {reason}")));
            }
        }
        notes
    }
}
