//! A TOML file, kept so that a mistake found later can still be shown at its line.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Error, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::outline;
use crate::io::{files, limits};
use crate::settings;

#[derive(Clone, Debug)]
pub struct Document {
    path: PathBuf,
    text: String,
    /// The files that it has named so far, shared with the documents among them.
    named: Rc<RefCell<Vec<PathBuf>>>,
}

impl Document {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self { path: path.into(), text: text.to_owned(), named: Rc::default() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, &files::read_text(path)?))
    }

    /// Reads the document that `path` names.
    pub fn include(&self, path: &Spanned<String>) -> Result<Self> {
        Ok(Self { named: Rc::clone(&self.named), ..self.open(path, Self::read)? })
    }

    /// The same file, as if it held `text`.
    pub fn with_text(&self, text: String) -> Self {
        Self { text, ..self.clone() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn named_files(&self) -> Vec<PathBuf> {
        self.named.borrow().clone()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let place = |error: &toml::de::Error| error.span().unwrap_or(0..0);
        let table = DeTable::parse(&self.text).map_err(|error| {
            self.mistake(place(&error), format!("{}{}", error.message(), self.backslash_hint(place(&error))))
        })?;
        self.check_each(&table, too_long)?;
        let parsed = T::deserialize(Deserializer::from(table.clone())).map_err(|error| {
            let span = culprit::<T>(&table, &place(&error)).unwrap_or(place(&error));
            self.mistake(span, explain(error.message()))
        })?;
        // This comes last, as a key's own check can also say what its range is.
        self.check_each(&table, not_finite).map(|()| parsed)
    }

    fn check_each(&self, table: &Spanned<DeTable>, check: fn(&[&str], &DeValue) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        outline::visit(table.get_ref(), &mut |keys, value| {
            if outcome.is_ok() {
                outcome = check(keys, value.get_ref()).map_err(|error| self.mistake(value.span(), error.to_string()));
            }
        });
        outcome
    }

    /// The file that `path` names, relative to this one. Backslashes separate folders on every system.
    pub fn resolve(&self, path: &str) -> PathBuf {
        let path = path.replace('\\', "/");
        let stands_alone = path.contains("://") || files::has_drive(&path);
        let file = self.path.parent().filter(|_| !stands_alone).unwrap_or(Path::new("")).join(path);
        self.named.borrow_mut().push(file.clone());
        file
    }

    /// Opens the file that `path` names, and blames that line if it fails.
    pub fn open<T>(&self, path: &Spanned<String>, open: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        open(&self.resolve(path.as_ref()))
            .map_err(|error| self.mistake(path.span(), format!("{error:#}{}", self.backslash_hint(path.span()))))
    }

    /// In double quotes a backslash starts an escape, so that a Windows path is refused or, worse, altered.
    fn backslash_hint(&self, span: Range<usize>) -> &'static str {
        let before = &self.text[..self.text.floor_char_boundary(span.start)];
        let line = self.text[before.rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
        let unescaped = line.split('"').skip(1).step_by(2).any(|quoted| quoted.replace(r"\\", "").contains('\\'));
        if unescaped { "; a backslash needs 'single quotes' around the path, or use forward slashes" } else { "" }
    }

    /// Where `name` is among `options`.
    pub fn find<'a>(
        &self,
        kind: &str,
        name: &Spanned<String>,
        options: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize> {
        let found = options.clone().position(|option| option == name.as_ref());
        found.ok_or_else(|| self.mistake(name.span(), settings::unknown(kind, name.as_ref(), options)))
    }

    /// Shows the line, and names the key unless `message` does.
    pub fn mistake(&self, span: Range<usize>, message: impl AsRef<str>) -> Error {
        let span = self.text.floor_char_boundary(span.start)..self.text.floor_char_boundary(span.end);
        let (table, _) = DeTable::parse_recoverable(&self.text);
        let (keys, message) = (outline::keys_at(table.get_ref(), &span), message.as_ref());
        let message = match keys.last() {
            Some(key)
                if !span.is_empty() && key.len() <= limits::NAME.most && !message.contains(&format!("`{key}`")) =>
            {
                format!("`{}`: {message}", keys.join("."))
            }
            _ => message.to_owned(),
        };
        let path = self.path.to_string_lossy();
        let snippet = Snippet::source(&self.text).path(&*path).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().primary_title(message).element(snippet)];
        anyhow!(Renderer::plain().render(&report))
    }
}

fn too_long(keys: &[&str], value: &DeValue) -> Result<()> {
    keys.last().copied().into_iter().chain(value.as_str()).try_for_each(|text| limits::NAME.check(text.len()))
}

fn not_finite(_: &[&str], value: &DeValue) -> Result<()> {
    let number = value.as_float().and_then(|number| number.as_str().parse::<f32>().ok());
    ensure!(number.is_none_or(f32::is_finite), "expected a finite number");
    Ok(())
}

/// A check on a table of like entries blames the whole table. This finds the entry that fails by itself.
fn culprit<'a, T: DeserializeOwned>(root: &Spanned<DeTable<'a>>, blamed: &Range<usize>) -> Option<Range<usize>> {
    /// More than there are bones, which make the longest such table.
    const MOST_TRIED: usize = 64;
    let whole = || Spanned::new(usize::MAX..usize::MAX, DeValue::Table(root.get_ref().clone()));
    let fails_with = |entries: DeTable<'a>| {
        let mut copy = whole();
        *outline::table_at(&mut copy, blamed)? = entries;
        let DeValue::Table(copy) = copy.into_inner() else { return None };
        Some(T::deserialize(Deserializer::from(Spanned::new(root.span(), copy))).err()?.span()? == *blamed)
    };
    let entries = outline::table_at(&mut whole(), blamed)?.clone();
    if fails_with(DeTable::new()) == Some(true) {
        return None;
    }
    let guilty = entries
        .into_iter()
        .take(MOST_TRIED)
        .find(|entry| fails_with([entry.clone()].into_iter().collect()) == Some(true));
    guilty.map(|(_, value)| value.span())
}

/// Adds the way out to one of serde's or toml's messages.
fn explain(message: &str) -> String {
    let kind = [("unknown field", "key"), ("unknown variant", "choice")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (kind, quoted.next()) {
        (Some((_, kind)), Some(name)) => settings::unknown(kind, name, quoted),
        _ => message.to_owned(),
    }
}
