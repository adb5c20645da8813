/// A run makes many small allocations, which take a fifth of its time with glibc.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bootstrap_cluster::main()
}
