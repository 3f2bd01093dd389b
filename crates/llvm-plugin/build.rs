//! Makes the bindings of LLVM's C API and the bridge, which suit every LLVM, and then `adapter-MAJOR.o` for each.
//!
//! `AMDGCN_LLVM_CONFIGS` lists the `llvm-config` programs, oldest first, as PATH lists folders. Meson links each
//! adapter with this crate's library.

use std::error::Error;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CONFIGS: &str = "AMDGCN_LLVM_CONFIGS";

fn ask(program: impl AsRef<OsStr>, option: &str) -> Result<String> {
    let program = program.as_ref();
    let output = Command::new(program).arg(option).output().map_err(|error| format!("{program:?}: {error}"))?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// With no list, as under a plain `cargo` command, all that are installed under their usual names.
fn llvm_configs() -> Vec<PathBuf> {
    let usual = [15, 19, 22].map(|major| PathBuf::from(format!("llvm-config-{major}")));
    match env::var_os(CONFIGS) {
        Some(list) => env::split_paths(&list).collect(),
        None => usual.into_iter().filter(|config| ask(config, "--version").is_ok()).collect(),
    }
}

/// The C API only grows, so the oldest LLVM's holds for all.
fn bind_c_api(config: &Path, out: &Path) -> Result<()> {
    let headers = ask(config, "--includedir")?;
    // libclang may be installed without its own stddef.h.
    let compiler_headers = ask(cc::Build::new().get_compiler().path(), "-print-file-name=include")?;
    let bindings = bindgen::builder()
        .header(format!("{headers}/llvm-c/Core.h"))
        .clang_args(["-I", &headers, "-idirafter", &compiler_headers])
        .detect_include_paths(false)
        .allowlist_item("LLVM.*")
        .prepend_enum_name(false)
        .generate_comments(false)
        .formatter(bindgen::Formatter::None);
    Ok(bindings.generate()?.write_to_file(out.join("llvm.rs"))?)
}

fn compile_adapter(bridge: &cc::Build, config: &Path, out: &Path) -> Result<()> {
    let version = ask(config, "--version")?;
    let object = out.join(format!("adapter-{}.o", version.split('.').next().unwrap_or_default()));
    let flags = ask(config, "--cxxflags")?;
    // Warnings in LLVM's headers are not ours, and LLVM 15 would ask for C++14.
    let flags = flags.split_whitespace().filter(|flag| !flag.starts_with("-std=") && !flag.starts_with("-I"));
    let mut compiler = cc::Build::new();
    compiler.cpp(true).std("c++17").debug(false).flags(flags).flag("-isystem").flag(ask(config, "--includedir")?);
    compiler.define("AMDGCN_VERSION", concat!("\"", env!("CARGO_PKG_VERSION"), "\""));
    compiler.flags(bridge.get_compiler().args().windows(2).filter(|pair| pair[0] == "-I").flatten());
    let objects = compiler.file("adapter/adapter.cpp").try_compile_intermediates()?;
    Ok(fs::rename(&objects[0], object)?)
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed={CONFIGS}");
    println!("cargo::rerun-if-changed=adapter");
    println!("cargo::rerun-if-changed=src/bridge.rs");
    let (configs, out) = (llvm_configs(), PathBuf::from(env::var_os("OUT_DIR").ok_or("no OUT_DIR")?));
    bind_c_api(configs.first().ok_or("found none of llvm-config-15, -19 and -22")?, &out)?;
    let mut bridge = cxx_build::bridge("src/bridge.rs");
    bridge.std("c++17").try_compile("bridge")?;
    configs.iter().try_for_each(|config| compile_adapter(&bridge, config, &out))
}
