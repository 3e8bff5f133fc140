//! A TOML file, kept so that a mistake found later can still be shown at its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::{files, setting};

#[derive(Clone, Debug)]
pub struct Document {
    path: PathBuf,
    text: String,
}

impl Document {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self { path: path.into(), text: text.to_owned() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: files::read_text(path)? })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.mistake(error.span().unwrap_or(0..0), explain(error.message())))
    }

    /// The file that `path` names, relative to this one. Backslashes separate folders on every system.
    pub fn resolve(&self, path: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path.replace('\\', "/"))
    }

    /// Opens the file that `path` names, and blames that line if it fails.
    pub fn open<T>(&self, path: &Spanned<String>, open: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let hint = if path.as_ref().contains(char::is_control) { BACKSLASH_HINT } else { "" };
        open(&self.resolve(path.as_ref())).map_err(|error| self.mistake(path.span(), format!("{error:#}{hint}")))
    }

    /// Where `name` is among `options`.
    pub fn find<'a>(
        &self,
        kind: &str,
        name: &Spanned<String>,
        options: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize> {
        let found = options.clone().position(|option| option == name.as_ref());
        found.ok_or_else(|| self.mistake(name.span(), setting::unknown(kind, name.as_ref(), options)))
    }

    pub fn mistake(&self, span: Range<usize>, message: impl AsRef<str>) -> Error {
        let span = self.text.floor_char_boundary(span.start)..self.text.floor_char_boundary(span.end);
        let path = self.path.to_string_lossy();
        let snippet = Snippet::source(&self.text).path(&*path).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().primary_title(message.as_ref()).element(snippet)];
        anyhow!(Renderer::plain().render(&report))
    }
}

const BACKSLASH_HINT: &str = "; write a Windows path in 'single quotes', or with forward slashes";

/// Adds the way out to one of serde's or toml's messages.
fn explain(message: &str) -> String {
    let kind = [("unknown field", "key"), ("unknown variant", "choice")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (kind, quoted.next()) {
        (Some((_, kind)), Some(name)) => setting::unknown(kind, name, quoted),
        _ if message.contains("escape") || message.contains("unicode") => format!("{message}{BACKSLASH_HINT}"),
        _ => message.to_owned(),
    }
}
