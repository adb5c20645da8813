fn main() -> std::process::ExitCode {
    bootstrap_cluster::main()
}
