//! The stub for `LD_PRELOAD`, which brings the plugin into programs that have no option for plugins.
//!
//! Such a program sets up LLVM's AMDGPU target by calling one function, and gets ours. This library is not linked to
//! LLVM, so it suits every program, and costs nothing in one that never makes that call.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, OsStr, c_int, c_uint, c_void};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{env, mem, process};

const INITIALISE_TARGET: &CStr = c"LLVMInitializeAMDGPUTarget";

/// The real functions that have been called. A second call would put LLVM's back end in place again.
static CALLED: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// Sets up the target in each LLVM of the process, and then loads that LLVM's plugin.
///
/// Mesa loads its LLVM in a local scope, where `RTLD_NEXT` does not look, so every loaded object is asked.
#[unsafe(no_mangle)]
pub extern "C" fn LLVMInitializeAMDGPUTarget() {
    let mut called = CALLED.lock().unwrap_or_else(PoisonError::into_inner);
    let own_file = file_of(loaded_objects as *mut c_void);
    for name in loaded_objects().iter().filter(|name| name.as_bytes() != own_file.as_os_str().as_bytes()) {
        let Some(library) = Library::loaded(name) else { continue };
        let real = library.symbol(INITIALISE_TARGET);
        if real.is_null() || called.contains(&real.addr()) || file_of(real).as_os_str().as_bytes() != name.as_bytes() {
            continue;
        }
        called.push(real.addr());
        library.call(c"LLVMInitializeAMDGPUTargetInfo");
        library.call(INITIALISE_TARGET);
        if let Err(reason) = load_plugin(own_file, library.major(file_of(real))) {
            give_up(&format!("{} keeps its own back end: {reason}", name.to_string_lossy()));
        }
        // It must outlive the driver that loaded it, or it would come back without the plugin.
        mem::forget(library);
    }
}

/// The plugins lie beside the stub, and install themselves as they are loaded.
fn load_plugin(own_file: &Path, major: Option<u32>) -> Result<(), String> {
    let path = own_file.with_file_name(format!("libamdgcn-llvm-{}.so", major.ok_or("its version is unknown")?));
    let path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
    if unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW) }.is_null() {
        return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned());
    }
    Ok(())
}

fn give_up(message: &str) {
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(io::stderr(), "amdgcn: {message}");
    if env::var_os("AMDGCN_STRICT").is_some_and(|value| !value.is_empty() && value != "0") {
        process::exit(1);
    }
}

/// Of the shared libraries; the program itself has no name here.
fn loaded_objects() -> Vec<CString> {
    unsafe extern "C" fn note(object: *mut libc::dl_phdr_info, _: usize, names: *mut c_void) -> c_int {
        unsafe { (*names.cast::<Vec<CString>>()).push(CStr::from_ptr((*object).dlpi_name).to_owned()) };
        0
    }
    let mut names = Vec::<CString>::new();
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut names).cast()) };
    names.retain(|name| !name.is_empty());
    names
}

/// The file that holds a function. The name lasts while that file is loaded.
fn file_of<'a>(function: *mut c_void) -> &'a Path {
    let mut found = mem::MaybeUninit::uninit();
    if unsafe { libc::dladdr(function, found.as_mut_ptr()) } == 0 {
        return Path::new("");
    }
    Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(found.assume_init().dli_fname) }.to_bytes()))
}

struct Library(*mut c_void);

impl Library {
    fn loaded(name: &CStr) -> Option<Self> {
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        (!handle.is_null()).then(|| Self(handle))
    }

    fn symbol(&self, name: &CStr) -> *mut c_void {
        unsafe { libc::dlsym(self.0, name.as_ptr()) }
    }

    /// Calls one of LLVM's functions that take and give nothing.
    fn call(&self, name: &CStr) {
        if let Some(function) = unsafe { mem::transmute::<*mut c_void, Option<extern "C" fn()>>(self.symbol(name)) } {
            function();
        }
    }

    /// Up to LLVM 15, only the file's name tells: `libLLVM-15.so.1`.
    fn major(&self, file: &Path) -> Option<u32> {
        type GetVersion = extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint);
        let get_version = unsafe { mem::transmute::<*mut c_void, Option<GetVersion>>(self.symbol(c"LLVMGetVersion")) };
        let Some(get_version) = get_version else {
            return file.file_name()?.to_str()?.strip_prefix("libLLVM-")?.split('.').next()?.parse().ok();
        };
        let mut major = 0;
        get_version(&mut major, &mut 0, &mut 0);
        Some(major)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        unsafe { libc::dlclose(self.0) };
    }
}
