//! `amdgcn exec`.

use crate::Outcome;
use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const STUB: &str = "libamdgcn-preload.so";

/// Run a program that uses LLVM, with amdgcn in the place of LLVM's AMDGPU code generator
#[derive(clap::Args)]
#[command(after_help = "This preloads the LLVM plugin, sends RADV and radeonsi down their LLVM paths, and gives Mesa a
shader cache of its own for this build. On its LLVM path RADV turns off ray tracing, mesh
shaders and some other extensions. A module that amdgcn cannot compile goes to LLVM's back
end, with a line on standard error. The exit status is the program's.

Environment:
  AMDGCN_STRICT=1    Make such a module an error
  AMDGCN_LOG=FILE    Append a line for each module, starting with `compiled` or `fallback`
  AMDGCN_DUMP=DIR    Save each module and its object, for `amdgcn check`
  AMDGCN_LISTING=1   Put the assembly in each object, for Mesa's shader dumps

Examples:
  amdgcn exec -- llc-22 -mcpu=gfx1030 -filetype=obj shader.ll
  AMDGCN_LOG=shaders.log amdgcn exec -- vkcube")]
pub struct Args {
    /// The folder of the plugins [default: where `meson install` puts them, or beside this program]
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome {
    let mut command = Command::new(&args.command[0]);
    command
        .args(&args.command[1..])
        .env("LD_PRELOAD", extended("LD_PRELOAD", ":", stub(args)?.as_os_str()))
        .env("RADV_DEBUG", extended("RADV_DEBUG", ",", "llvm".as_ref()))
        .env("AMD_DEBUG", extended("AMD_DEBUG", ",", "usellvm".as_ref()))
        .env("MESA_SHADER_CACHE_DIR", shader_cache()?);
    Err(become_program(&mut command)).with_context(|| format!("cannot run {}", args.command[0].display()))
}

fn stub(args: &Args) -> Result<PathBuf> {
    let folders = match &args.plugins {
        Some(given) => vec![given.clone()],
        None => {
            let program = env::current_exe().context("cannot find this program's own file")?;
            vec![program.with_file_name(""), program.with_file_name("../lib/amdgcn")]
        }
    };
    let stub = folders.iter().find_map(|folder| folder.join(STUB).canonicalize().ok()).with_context(|| {
        let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        format!("there is no {STUB} in {}; Meson builds it where LLVM's headers are installed", folders.join(" or "))
    })?;
    let name = stub.to_string_lossy();
    ensure!(!name.contains([' ', ':']), "LD_PRELOAD cannot name {name}, as that has a space or a colon");
    Ok(stub)
}

/// The user's own list in a variable, and then our item.
fn extended(variable: &str, separator: &str, item: &OsStr) -> OsString {
    let own = env::var_os(variable).filter(|list| !list.is_empty());
    own.as_deref().into_iter().chain([item]).collect::<Vec<_>>().join(separator.as_ref())
}

/// Mesa's keys know nothing of the plugin: LLVM's code must not be found there, nor ours in the user's usual cache.
fn shader_cache() -> Result<PathBuf> {
    let given = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let caches = given.or_else(|| Some(env::home_dir()?.join(".cache"))).context("there is no home folder")?;
    let folder = caches.join("amdgcn").join(format!("mesa-{}", amdgcn::BUILD_ID));
    // Where this fails Mesa runs with no cache, and says so.
    let _ = fs::create_dir_all(&folder);
    Ok(folder)
}

/// Returns only if it fails, so that signals and the exit status are the program's own.
#[cfg(unix)]
fn become_program(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn become_program(_: &mut Command) -> std::io::Error {
    std::io::ErrorKind::Unsupported.into()
}
