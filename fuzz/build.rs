fn main() {
    println!("cargo::rerun-if-changed=src/calls.c");
    println!("cargo::rerun-if-changed=../include/amdgcn.h");
    cc::Build::new().file("src/calls.c").include("../include").warnings_into_errors(true).compile("calls");
}
