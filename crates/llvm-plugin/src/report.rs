//! What the environment asks the plugin to tell and to keep. Mesa resets LLVM's options, so those cannot be used.

use once_cell::sync::Lazy;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fmt, process};

pub struct Settings {
    /// A module that we cannot compile is an error.
    pub strict: bool,
    /// Objects carry the listing that Mesa prints in its dumps.
    pub listing: bool,
    log: Option<File>,
    dump: Option<PathBuf>,
}

/// Read once for all threads. A log or a dump that cannot be made is reported once too, and costs no shader.
pub static SETTINGS: Lazy<Settings> = Lazy::new(|| {
    let is_on = |name| env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    Settings {
        strict: is_on("AMDGCN_STRICT"),
        listing: is_on("AMDGCN_LISTING"),
        log: prepare("AMDGCN_LOG", |path| File::options().append(true).create(true).open(path)),
        dump: prepare("AMDGCN_DUMP", |path| fs::create_dir_all(&path).and_then(|()| path.canonicalize())),
    }
});

fn prepare<T>(variable: &str, open: impl FnOnce(PathBuf) -> io::Result<T>) -> Option<T> {
    let path = env::var_os(variable).filter(|path| !path.is_empty())?;
    open(path.clone().into()).inspect_err(|error| warn(format_args!("cannot use {variable}={path:?}: {error}"))).ok()
}

/// In one write, so that the lines of several threads and processes do not mix.
fn write_line(mut out: impl Write, line: fmt::Arguments) -> io::Result<()> {
    out.write_all(format!("{}\n", line.to_string().replace(char::is_control, " ")).as_bytes())
}

pub fn warn(message: fmt::Arguments) {
    // There is nowhere to report that standard error is closed.
    let _ = write_line(io::stderr(), format_args!("amdgcn: {message}"));
}

impl Settings {
    pub fn log(&self, line: fmt::Arguments) {
        if let Some(Err(error)) = self.log.as_ref().map(|log| write_line(log, line)) {
            warn(format_args!("cannot write to AMDGCN_LOG: {error}"));
        }
    }

    pub fn dumps(&self) -> bool {
        self.dump.is_some()
    }

    /// Saves a module, and its object if it has one. The name is of its contents, so a module that recurs is kept once.
    pub fn dump(&self, chip: &str, text: &[u8], object: Option<&[u8]>) -> Option<String> {
        let folder = self.dump.as_ref()?;
        let name = format!("{chip}-{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(text));
        let save = |suffix, bytes| fs::write(folder.join(&name).with_extension(suffix), bytes);
        let saved = save("ll", text).and_then(|()| object.map_or(Ok(()), |object| save("o", object)));
        saved.inspect_err(|error| warn(format_args!("cannot write to AMDGCN_DUMP: {error}"))).ok().map(|()| name)
    }
}

/// The plugin was loaded into a program that does not use its LLVM.
pub fn refuse_host(major: u32) {
    warn(format_args!(
        "this plugin is for programs that use the shared library of LLVM {major}, and does nothing in this one; \
         `amdgcn exec` picks the right plugin"
    ));
    if SETTINGS.strict {
        process::exit(1);
    }
}
