//! Compiles the OpenMP contender. `CC` names the compiler, and `CFLAGS` adds to its flags.

fn main() {
    println!("cargo::rerun-if-changed=openmp/kernels.c");
    cc::Build::new().file("openmp/kernels.c").opt_level(3).flag("-fopenmp").compile("openmp_kernels");
    println!("cargo::rustc-link-lib=gomp");
}
