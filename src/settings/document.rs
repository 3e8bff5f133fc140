//! A TOML file's path and text, kept so that a mistake found after parsing can still be shown at its line.
//!
//! A span, here and in `toml::Spanned`, is a range of bytes in that text.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::deserializer::{TomlDeserializer, is_spanned_name};
use super::error::SettingError;
use super::outline::{self, OutlineEntry};
use super::suggest::unknown;
use crate::io::{files, limits};

/// A TOML file, such as a scene, a graph or a calibration.
#[derive(Clone, Debug)]
pub struct Document {
    path: PathBuf,
    text: String,
    /// Every path that [`Self::resolve`] has returned, so that those files can be watched for changes. Clones and
    /// included documents add to the same list.
    named_files: Rc<RefCell<Vec<PathBuf>>>,
}

impl Document {
    /// A document that holds `text`. `path` appears in messages, and is the base of the paths in the text.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self { path: path.into(), text: text.to_owned(), named_files: Rc::default() }
    }

    /// Reads the file's text, without parsing it.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, &files::read_text(path)?))
    }

    /// Reads another document, whose `path` is a value in this one.
    pub fn include(&self, path: &Spanned<String>) -> Result<Self> {
        let included = self.open(path, Self::read)?;
        Ok(Self { named_files: Rc::clone(&self.named_files), ..included })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The files that this document and the documents it includes have named so far, whether or not they exist.
    pub fn named_files(&self) -> Vec<PathBuf> {
        self.named_files.borrow().clone()
    }

    /// Parses the text as a `T`. An error shows the file, line and key of the first mistake.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let root = as_value(DeTable::parse(&self.text).map_err(|error| self.syntax_mistake(&error))?);
        self.check_each(&root, check_text)?;
        let parsed = serde_path_to_error::deserialize(TomlDeserializer::new(&root))
            .map_err(|error| self.setting_mistake(&root, &error))?;
        // This check comes last, because a key's own check gives the better message: it states the valid range.
        self.check_each(&root, check_finite)?;
        Ok(parsed)
    }

    /// Runs `check` on every value, and reports the first failure.
    fn check_each(&self, root: &Spanned<DeValue>, check: fn(&OutlineEntry) -> Result<(), SettingError>) -> Result<()> {
        let mut outcome = Ok(());
        outline::walk(root, &mut |entry| {
            if outcome.is_ok() {
                outcome = check(&entry);
            }
        });
        outcome.map_err(|error| self.mistake(error.span.unwrap_or_default(), error.message))
    }

    /// The file that `path` names, relative to this document's folder. Backslashes separate folders on every system.
    pub fn resolve(&self, path: &str) -> PathBuf {
        let path = path.replace('\\', "/");
        // A URL or a Windows drive path is left whole, so that the message about it shows what was written.
        let stands_alone = path.contains("://") || files::has_drive(&path);
        let file = match self.path.parent() {
            Some(folder) if !stands_alone => folder.join(path),
            _ => PathBuf::from(path),
        };
        self.named_files.borrow_mut().push(file.clone());
        file
    }

    /// Calls `open` with the file that `path` names, and blames the line of `path` if that fails.
    pub fn open<T>(&self, path: &Spanned<String>, open: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        open(&self.resolve(path.as_ref())).map_err(|error| {
            let hint = backslash_hint(self.line_at(&path.span()));
            self.mistake(path.span(), format!("{error:#}{hint}"))
        })
    }

    /// The index of `name` among `options`. `kind` is what the error calls them, such as "material".
    pub fn find<'a>(
        &self,
        kind: &str,
        name: &Spanned<String>,
        options: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize> {
        let found = options.clone().position(|option| option == name.as_ref());
        found.ok_or_else(|| self.mistake(name.span(), unknown(kind, name.as_ref(), options)))
    }

    /// An error that shows the line of `span`. It starts with the key at `span`, unless `message` names that key.
    pub fn mistake(&self, span: Range<usize>, message: impl AsRef<str>) -> Error {
        let message = message.as_ref();
        let span = self.on_char_boundaries(span);
        let (table, _syntax_errors) = DeTable::parse_recoverable(&self.text);
        let root = as_value(table);
        let keys = outline::keys_at(&root, &span);
        let is_worth_naming = |key: &&str| key.len() <= limits::NAME.max && !mentions(message, key);
        if !span.is_empty() && keys.last().is_some_and(is_worth_naming) {
            self.render(span, &keys, message)
        } else {
            self.render(span, &[], message)
        }
    }

    /// The error for text that is not TOML.
    fn syntax_mistake(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let line = self.line_at(&span);
        // A wrongly encoded letter in a key without quotes breaks the syntax, and then the encoding is the real cause.
        let before_comment = line.split('#').next().unwrap_or_default();
        let mut words = before_comment.split_whitespace().filter(|word| word.len() <= limits::NAME.max);
        match words.find_map(|word| files::check_encoding(word).err()) {
            Some(encoding_error) => self.mistake(span, encoding_error.to_string()),
            None => self.mistake(span, format!("{}{}", error.message(), backslash_hint(line))),
        }
    }

    /// The error for a key or value that the settings type refused.
    fn setting_mistake(&self, root: &Spanned<DeValue>, error: &serde_path_to_error::Error<SettingError>) -> Error {
        let message = &error.inner().message;
        let span = error.inner().span.clone().unwrap_or_default();
        let mut keys = keys_of(error.path()).unwrap_or_else(|| outline::keys_at(root, &span));
        // A message about an unknown key names that key itself, so only the table around it is added.
        keys.pop_if(|key| mentions(message, key));
        self.render(self.on_char_boundaries(span), &keys, message)
    }

    /// Lays out an error as a compiler does: the dotted `keys` and `message`, then the line with `span` underlined.
    fn render(&self, span: Range<usize>, keys: &[&str], message: &str) -> Error {
        let title = if keys.is_empty() { message.to_owned() } else { format!("`{}`: {message}", keys.join(".")) };
        let path = self.path.to_string_lossy();
        let snippet = Snippet::source(&self.text).path(&*path).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().primary_title(title).element(snippet)];
        anyhow!(Renderer::plain().render(&report))
    }

    /// `span`, with any end that is inside a multi-byte character moved back to that character's start.
    fn on_char_boundaries(&self, span: Range<usize>) -> Range<usize> {
        self.text.floor_char_boundary(span.start)..self.text.floor_char_boundary(span.end)
    }

    /// The line on which `span` starts.
    fn line_at(&self, span: &Range<usize>) -> &str {
        let before = &self.text[..self.text.floor_char_boundary(span.start)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        self.text[line_start..].lines().next().unwrap_or_default()
    }
}

/// A file's top-level table as a value like any other.
fn as_value(table: Spanned<DeTable>) -> Spanned<DeValue> {
    Spanned::new(table.span(), DeValue::Table(table.into_inner()))
}

/// The keys along `path`, without list indices. Returns `None` if `serde_path_to_error` could not record one of them,
/// which happens to a key that is read as an enum or a `Spanned`, such as a bone or the name of a graph's state.
fn keys_of(path: &serde_path_to_error::Path) -> Option<Vec<&str>> {
    let mut keys = Vec::new();
    for segment in path {
        match segment {
            Segment::Map { key } if !is_spanned_name(key) => keys.push(key.as_str()),
            Segment::Unknown => return None,
            _ => {}
        }
    }
    Some(keys)
}

fn mentions(message: &str, key: &str) -> bool {
    message.contains(&format!("`{key}`"))
}

/// Advice to add to a message if `line` has a lone backslash in double quotes, and otherwise nothing.
///
/// In double quotes a backslash starts an escape, so a Windows path is refused or, worse, altered.
fn backslash_hint(line: &str) -> &'static str {
    let mut quoted_parts = line.split('"').skip(1).step_by(2);
    let has_lone_backslash = quoted_parts.any(|quoted| quoted.replace(r"\\", "").contains('\\'));
    if has_lone_backslash { "; a backslash needs 'single quotes' around the path, or use forward slashes" } else { "" }
}

/// Refuses a key or string that is too long, or that had bytes which are not valid in the file's encoding.
fn check_text(entry: &OutlineEntry) -> Result<(), SettingError> {
    let check = |text: &str, span: Range<usize>| {
        let outcome = limits::NAME.check(text.len()).and_then(|()| files::check_encoding(text));
        outcome.map_err(|error| SettingError::new(error).or_at(span))
    };
    if let Some(key) = entry.keys.last() {
        check(key.get_ref(), key.span())?;
    }
    if let Some(text) = entry.value.get_ref().as_str() {
        check(text, entry.value.span())?;
    }
    Ok(())
}

/// Refuses `nan`, `inf` and any number too large for an `f32`.
fn check_finite(entry: &OutlineEntry) -> Result<(), SettingError> {
    let number = entry.value.get_ref().as_float().and_then(|float| float.as_str().parse::<f32>().ok());
    if number.is_some_and(|number| !number.is_finite()) {
        return Err(SettingError::expected("a finite number").or_at(entry.value.span()));
    }
    Ok(())
}
