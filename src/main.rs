use std::process::ExitCode;

fn main() -> ExitCode {
    skill_guardian::run()
}
