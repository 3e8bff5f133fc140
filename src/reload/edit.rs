//! Changing keys of a TOML file, and nothing else about it: its comments, layout and encoding stay.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use crate::io::{self, files, limits};
use crate::scene::{SettingsByKey, split_key};

/// `text` without the dotted keys in `removed`, and with those in `changes` set.
pub fn apply(text: &str, removed: &[String], changes: &SettingsByKey) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    for key in removed {
        remove(&mut document, &split_key(key)?);
    }
    for (key, value) in changes {
        let failed = || format!("cannot set `{key}`");
        set(&mut document, &split_key(key).with_context(failed)?, value).with_context(failed)?;
    }
    // A file with Windows line endings keeps them, on new lines too.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

/// Removes the value that `names` lead to, and returns it.
fn remove(document: &mut DocumentMut, names: &[String]) -> Option<Item> {
    let (last, tables) = names.split_last()?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in tables {
        table = table.get_mut(name)?.as_table_like_mut()?;
    }
    table.remove(last)
}

/// Sets the value that `names` lead to, adding tables as needed. Returns `None` if a name that should be a table
/// already has a value of another type.
fn set(document: &mut DocumentMut, names: &[String], value: &toml::Value) -> Option<()> {
    let (last, tables) = names.split_last()?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    let mut is_inline = false;
    for name in tables {
        let mut new = Table::new();
        new.set_implicit(true);
        // An inline table can hold only inline tables.
        let new = if is_inline { new.into_inline_table().into() } else { Item::Table(new) };
        let item = table.entry(name).or_insert(new);
        is_inline = item.is_value();
        table = item.as_table_like_mut()?;
    }
    let item = table.entry(last).or_insert(Item::None);
    let mut value: toml_edit::Value = value.to_string().parse().ok()?;
    if (item.is_array_of_tables() || (item.is_none() && tables.is_empty()))
        && let Ok(new) = Item::Value(value.clone()).into_array_of_tables()
    {
        set_tables(item, new);
        return Some(());
    }
    if let Some(old) = item.as_value() {
        // The decor is the space and the comment round the value.
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
    Some(())
}

/// Makes `item` the `new` list of `[[tables]]`. Each table that has not changed keeps its comments and its layout.
fn set_tables(item: &mut Item, mut new: ArrayOfTables) {
    let content = |table: &Table| table.clone().into_inline_table().to_string().parse::<toml::Value>().ok();
    for (table, old) in new.iter_mut().zip(item.as_array_of_tables().into_iter().flatten()) {
        if content(table) == content(old) {
            table.clone_from(old);
        }
    }
    *item = Item::ArrayOfTables(new);
}

/// Makes the edits of [`apply`] to the file at `path`.
pub fn save(path: &Path, removed: &[String], changes: &SettingsByKey) -> Result<()> {
    let name = path.display();
    let old = files::read_within(path, &limits::TEXT.budget())?;
    let text = apply(&files::decode_text(&old), removed, changes)
        .with_context(|| format!("cannot save to {name} until its mistake is mended"))?;
    let (encoding, mark_length) = Encoding::for_bom(&old).unwrap_or((files::guess_encoding(&old), 0));
    let (byte_order_mark, old_text) = old.split_at(mark_length);
    let is_valid = encoding.decode_without_bom_handling_and_without_replacement(old_text).is_some();
    ensure!(is_valid, "saving would damage the letters of {name}; save it as UTF-8 in your editor first");
    ensure!(!path.metadata()?.permissions().readonly(), "cannot save to {name}, which is read-only");

    let mut new = byte_order_mark.to_vec();
    if encoding == UTF_8 {
        new.extend(text.bytes());
    } else if encoding == UTF_16LE {
        new.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else {
        new.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    }
    io::write_whole(path, |out| Ok(out.write_all(&new)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes() -> SettingsByKey {
        let pairs =
            [("tracking.floor_offset", 0.25), ("avatar.proportions.legs", 1.5), ("feet.left.sole_offset", 0.01)];
        pairs.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
    }

    #[test]
    fn only_the_values_change() {
        let before =
            "# Mine\n[tracking] # here\n# Why\nfloor_offset = 0   # low\n\n[avatar]\nproportions = { legs = 1 }\n";
        let after = before.replace("= 0 ", "= 0.25 ").replace("= 1 ", "= 1.5 ") + "\n[feet.left]\nsole_offset = 0.01\n";
        assert_eq!(apply(before, &[], &changes()).unwrap(), after);
    }

    #[test]
    fn keys_join_tables_however_those_are_written() {
        let wanted: toml::Table = apply("", &[], &changes()).unwrap().parse().unwrap();
        for text in
            ["feet = {}\navatar = {}", "tracking.floor_offset = 1\nfeet.left.sole_offset = 1", "[feet]\n[avatar]"]
        {
            assert_eq!(apply(text, &[], &changes()).unwrap().parse::<toml::Table>().unwrap(), wanted, "{text}");
        }
        assert!(format!("{:#}", apply("feet = 2", &[], &changes()).unwrap_err()).contains("feet.left.sole_offset"));
    }

    #[test]
    fn a_table_is_added_after_those_that_are_there() {
        let before = "[[cameras]] # mine\nname = 'a' # first\n\n[floor]\nenabled = true\n";
        let cameras: toml::Value = "[{ name = 'a' }, { name = 'b' }]".parse().unwrap();
        let changes = [("cameras".to_owned(), cameras.clone())].into();
        let after = apply(before, &[], &changes).unwrap();
        assert!(after.starts_with("[[cameras]] # mine\nname = 'a' # first\n"), "{after}");
        assert_eq!(after.parse::<toml::Table>().unwrap()["cameras"], cameras);
        assert_eq!(apply("", &[], &changes).unwrap().matches("[[cameras]]").count(), 2);
    }

    #[test]
    fn a_file_from_notepad_stays_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scène.toml");
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        std::fs::write(&path, utf16("\u{feff}# é\r\n[tracking]\r\n")).unwrap();
        save(&path, &[], &[("tracking.floor_offset".to_owned(), 0.5.into())].into()).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), utf16("\u{feff}# é\r\n[tracking]\r\nfloor_offset = 0.5\r\n"));

        std::fs::write(&path, b"# Gr\xf6\xdfe\n").unwrap();
        assert!(format!("{:#}", save(&path, &[], &changes()).unwrap_err()).contains("UTF-8"));
    }
}
