//! Running the program, and finding what tests need.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file in `tests/fixtures`.
pub fn fixture(path: &str) -> PathBuf {
    root().join("tests/fixtures").join(path)
}

/// Says that a test is skipped, or fails it in CI.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none_or(|ci| ci.is_empty() || ci == "false"), "cannot skip in CI: {reason}");
    // The test harness would swallow `eprintln!`.
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED {name}: {reason}\n").as_bytes()).unwrap();
}

/// A file of the sample data beside the repository. If it is absent the test is skipped, and should return.
pub fn shared(path: &str) -> Option<PathBuf> {
    let full = root().join("../shared").join(path);
    if !full.exists() {
        skip(&format!("../shared/{path} is absent"));
    }
    full.exists().then_some(full)
}

/// Python, if it has `module` of `tools/requirements.txt`. Otherwise the test is skipped, and should return.
pub fn python_with(module: &str) -> Option<Command> {
    let python = || Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    let found = python().args(["-c", &format!("import {module}")]).output().is_ok_and(|output| output.status.success());
    if !found {
        skip(&format!("Python has no {module}; install tools/requirements.txt"));
    }
    found.then(python)
}

/// Keeps settings and the log inside `folder`.
pub fn own_folders(folder: &Path) -> [(&'static str, PathBuf); 2] {
    [("XDG_CONFIG_HOME", folder.join("config")), ("XDG_STATE_HOME", folder.join("state"))]
}

/// The program, run in `folder` and leaving nothing of the user's changed.
pub fn inhabit(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_inhabit"));
    command.current_dir(folder).envs(own_folders(folder));
    command
}

/// Standard output of a command that must succeed.
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Standard error of a command that must succeed.
pub fn warnings(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{command:?}: {message}");
    message
}

/// Standard error of a command that must exit with 1.
pub fn refuses(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(1), "{command:?}: {message}");
    message
}

/// Whether all these programs can be started. If not the test is skipped, and should return.
pub fn installed(programs: &[&str]) -> bool {
    let missing = programs.iter().find(|program| Command::new(program).arg("--help").output().is_err());
    missing.inspect(|program| skip(&format!("{program} is not installed"))).is_none()
}

/// Everything in a folder, hidden files too, in order.
pub fn names_in(folder: &Path) -> Vec<String> {
    let names = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().display().to_string());
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
