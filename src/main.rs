//! The `spinloop-tui` command.

fn main() -> std::process::ExitCode {
    spinloop::__main()
}
