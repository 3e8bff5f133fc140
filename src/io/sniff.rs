//! Recognises what people give by mistake in place of a file, such as a URL, an archive or the web page of a failed
//! download, so that the error can say what to do. An explanation calls the file "it", and the caller adds the name.

use std::path::Path;

use super::files;

/// How many of a file's first bytes are needed to recognise it.
pub const START_BYTES: u64 = 1024;

/// The magic number with which each kind of archive starts, and the name of that kind.
const ARCHIVES: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "zip"),
    (b"PK\x05\x06", "zip"),
    (b"\x1f\x8b\x08", "gzip"),
    (b"7z\xbc\xaf", "7z"),
    (b"Rar!\x1a", "RAR"),
];
/// Tags that mark a web page. The last is from the XML with which cloud storage says that access is denied.
const WEB_PAGE_TAGS: [&str; 7] = ["<!doctype html", "<html", "<head>", "<title>", "<body", "<h1", "<error>"];

/// Explains what the file at `path` is, if its first bytes, `start`, show it to be one of the common mistakes.
pub fn explain_wrong_content(path: &Path, start: &[u8]) -> Option<String> {
    if let Some((_, kind)) = ARCHIVES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Some(match files::lowercase_extension(path).as_str() {
            // These spreadsheet formats are zip archives inside.
            "xlsx" | "ods" => "it is a spreadsheet's own file; save it as CSV".into(),
            _ => format!("it is a {kind} archive; unpack it and give the file inside"),
        });
    }
    let text = files::decode_text(start).to_lowercase();
    let text = text.trim();
    let is_link = text.starts_with("http") && text.contains("://") && !text.contains(char::is_whitespace);
    let is_windows_shortcut = text.starts_with("[internetshortcut]");
    let explanation = if text.starts_with("version https://git-lfs") {
        "it is a Git LFS pointer; run `git lfs pull` to get the file itself"
    } else if text.starts_with('<') && WEB_PAGE_TAGS.iter().any(|tag| text.contains(tag)) {
        "it is an HTML web page, as a failed download leaves; download the file itself"
    } else if is_link || is_windows_shortcut {
        explain_url(text)
    } else {
        return None;
    };
    Some(explanation.into())
}

/// Explains why there is no file at `path`, if the path is a URL or was written for another system.
pub fn explain_missing(path: &Path) -> Option<&'static str> {
    let name = path.to_string_lossy().to_lowercase();
    // A Ready Player Me URL is recognised even without its `https://`, unless there really is such a folder.
    let is_url_without_scheme = name.contains("readyplayer.me/") && !files::folder_of(path).exists();
    if name.contains("://") || is_url_without_scheme {
        Some(explain_url(&name))
    } else if !cfg!(windows) && (files::has_drive(&name) || name.contains('\\')) {
        Some("it is a Windows path, and this is not Windows; give a relative path, with forward slashes")
    } else {
        None
    }
}

/// The advice for a URL, which `text` must contain in lower case.
fn explain_url(text: &str) -> &'static str {
    if text.contains("readyplayer.me") {
        "it is a Ready Player Me URL, and that service closed on 31 January 2026; give a .glb that you saved, or a VRM"
    } else {
        "it is a URL, and inhabit fetches none; download the file and give its path"
    }
}
