//! The `inhabit` program.

fn main() -> std::process::ExitCode {
    inhabit::main()
}
