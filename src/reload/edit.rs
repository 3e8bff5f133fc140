//! Changing keys of a TOML file, and nothing else about it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::io::{files, limits};

/// New values, by dotted key.
pub type Changes = BTreeMap<String, toml::Value>;

pub fn apply(text: &str, changes: &Changes) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    for (key, value) in changes {
        set(&mut document, key, value).with_context(|| format!("cannot set `{key}`"))?;
    }
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

fn set(document: &mut DocumentMut, key: &str, value: &toml::Value) -> Option<()> {
    let mut names = key.split('.');
    let name = names.next_back()?;
    let (mut table, mut inline): (&mut dyn TableLike, _) = (document.as_table_mut(), false);
    for name in names {
        let mut new = Table::new();
        new.set_implicit(true);
        let item = table.entry(name).or_insert(if inline { new.into_inline_table().into() } else { Item::Table(new) });
        inline = item.is_value();
        table = item.as_table_like_mut()?;
    }
    let mut value: toml_edit::Value = value.to_string().parse().ok()?;
    let item = table.entry(name).or_insert(Item::None);
    // The comment after a value belongs to it.
    item.as_value().into_iter().for_each(|old| *value.decor_mut() = old.decor().clone());
    *item = Item::Value(value);
    Some(())
}

/// The file keeps its encoding and permissions, and a link stays a link.
pub fn save(path: &Path, changes: &Changes) -> Result<()> {
    let bytes = files::read_within(path, &limits::TEXT.budget())?;
    let text = apply(&files::decode_text(&bytes), changes)
        .with_context(|| format!("cannot save to {} until its mistake is mended", path.display()))?;
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((files::unmarked_encoding(&bytes), 0));
    let sound = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).is_some();
    ensure!(sound, "saving would damage the letters of {}; save it as UTF-8 in your editor first", path.display());
    let mut bytes = bytes[..mark].to_vec();
    if encoding == UTF_8 {
        bytes.extend(text.bytes());
    } else {
        bytes.extend(text.encode_utf16().flat_map(if encoding == UTF_16LE {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        }));
    }
    let target = path.canonicalize()?;
    let permissions = target.metadata()?.permissions();
    ensure!(!permissions.readonly(), "cannot save to {}, which is read-only", path.display());
    crate::io::write_whole(&target, |out| Ok(out.write_all(&bytes)?))?;
    Ok(std::fs::set_permissions(&target, permissions)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes() -> Changes {
        let pairs =
            [("tracking.floor_offset", 0.25), ("avatar.proportions.legs", 1.5), ("feet.left.sole_offset", 0.01)];
        pairs.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
    }

    #[test]
    fn only_the_values_change() {
        let before =
            "# Mine\n[tracking] # here\n# Why\nfloor_offset = 0   # low\n\n[avatar]\nproportions = { legs = 1 }\n";
        let after = before.replace("= 0 ", "= 0.25 ").replace("= 1 ", "= 1.5 ") + "\n[feet.left]\nsole_offset = 0.01\n";
        assert_eq!(apply(before, &changes()).unwrap(), after);
    }

    #[test]
    fn keys_join_tables_however_those_are_written() {
        let wanted: toml::Table = apply("", &changes()).unwrap().parse().unwrap();
        for text in
            ["feet = {}\navatar = {}", "tracking.floor_offset = 1\nfeet.left.sole_offset = 1", "[feet]\n[avatar]"]
        {
            assert_eq!(apply(text, &changes()).unwrap().parse::<toml::Table>().unwrap(), wanted, "{text}");
        }
        assert!(format!("{:#}", apply("feet = 2", &changes()).unwrap_err()).contains("feet.left.sole_offset"));
    }

    #[test]
    fn a_file_from_notepad_stays_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scène.toml");
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        std::fs::write(&path, utf16("\u{feff}# é\r\n[tracking]\r\n")).unwrap();
        save(&path, &[("tracking.floor_offset".to_owned(), 0.5.into())].into()).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), utf16("\u{feff}# é\r\n[tracking]\r\nfloor_offset = 0.5\r\n"));

        std::fs::write(&path, b"# Gr\xf6\xdfe\n").unwrap();
        assert!(format!("{:#}", save(&path, &changes()).unwrap_err()).contains("UTF-8"));
    }
}
