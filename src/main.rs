//! The `hitcurve` command.

fn main() -> std::process::ExitCode {
    hitcurve::command_line()
}
