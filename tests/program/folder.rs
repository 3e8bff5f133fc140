//! A scratch folder to run the program in, for tests that draw nothing.

use std::path::PathBuf;
use std::process::Command;

use crate::support::{inhabit, succeeds};

pub struct Folder {
    folder: tempfile::TempDir,
}

impl Folder {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders that it is in. Returns its path.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The program with these arguments, to be run in this folder.
    pub fn run(&self, arguments: &[&str]) -> Command {
        let mut command = inhabit(self.folder.path());
        command.args(arguments);
        command
    }

    /// The CSV that `solve` writes, given these arguments.
    #[track_caller]
    pub fn solve(&self, arguments: &[&str]) -> String {
        succeeds(self.run(&["solve", "--out", "body.csv"]).args(arguments));
        self.text("body.csv")
    }
}
