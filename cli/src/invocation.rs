//! How the command was started, since the process may be an interpreter's and not its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, io};

/// One run of the command.
pub struct Invocation {
    /// The command line, beginning with the path that was started.
    pub words: Vec<OsString>,
    /// What `kubepatch envtest` leaves under other names.
    pub program: Program,
}

/// What starts the command.
pub enum Program {
    /// The executable of this process.
    Executable,
    /// The text of a script that starts it, from any folder and under any name.
    Script(Vec<u8>),
}

impl Invocation {
    pub(crate) fn started_path(&self) -> &Path {
        self.words.first().map_or(Path::new(""), Path::new)
    }

    /// The file that was started, past any symbolic link.
    pub(crate) fn file(&self) -> io::Result<PathBuf> {
        match self.program {
            Program::Executable => env::current_exe()?.canonicalize(),
            Program::Script(_) => self.started_path().canonicalize(),
        }
    }
}
