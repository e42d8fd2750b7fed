fn main() -> std::process::ExitCode {
    lifecycle_ls::run()
}
