//! Naming what people give in place of the file that they meant to.

use std::path::Path;

use crate::io::files;

/// Enough of a file to tell what it is.
pub const START_BYTES: u64 = 1024;

const ARCHIVES: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "zip"),
    (b"PK\x05\x06", "zip"),
    (b"\x1f\x8b\x08", "gzip"),
    (b"7z\xbc\xaf", "7z"),
    (b"Rar!\x1a", "RAR"),
];
/// The last is how cloud storage says that access is denied.
const PAGE_TAGS: [&str; 7] = ["<!doctype html", "<html", "<head>", "<title>", "<body", "<h1", "<error>"];

/// What the file at `path` really is, if `start` shows that it is nothing that we read.
pub fn by_content(path: &Path, start: &[u8]) -> Option<String> {
    if let Some((_, kind)) = ARCHIVES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Some(match files::ending(path).as_str() {
            "xlsx" | "ods" => "it is a spreadsheet's own file; save it as CSV".into(),
            _ => format!("it is a {kind} archive; unpack it and give the file inside"),
        });
    }
    let text = files::decode_text(start).to_lowercase();
    let text = text.trim();
    let is_link = text.starts_with("http") && text.contains("://") && !text.contains(char::is_whitespace);
    let verdict = if text.starts_with("version https://git-lfs") {
        "it is a Git LFS pointer; run `git lfs pull` to get the file itself"
    } else if text.starts_with('<') && PAGE_TAGS.iter().any(|tag| text.contains(tag)) {
        "it is an HTML web page, as a failed download leaves; download the file itself"
    } else if is_link || text.starts_with("[internetshortcut]") {
        url(text)
    } else {
        return None;
    };
    Some(verdict.into())
}

/// Why there is no file at `path`, if its form tells.
pub fn by_name(path: &Path) -> Option<&'static str> {
    let name = path.to_string_lossy().to_lowercase();
    let lost_its_scheme = name.contains("readyplayer.me/") && !files::folder_of(path).exists();
    if name.contains("://") || lost_its_scheme {
        Some(url(&name))
    } else if !cfg!(windows) && (files::has_drive(&name) || name.contains('\\')) {
        Some("it is a Windows path, and this is not Windows; give a relative path, with forward slashes")
    } else {
        None
    }
}

fn url(text: &str) -> &'static str {
    if text.contains("readyplayer.me") {
        "it is a Ready Player Me URL, and that service closed on 31 January 2026; give a .glb that you saved, or a VRM"
    } else {
        "it is a URL, and inhabit fetches none; download the file and give its path"
    }
}
