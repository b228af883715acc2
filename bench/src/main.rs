//! The program behind `scripts/bench`.

use std::process::ExitCode;

#[cfg(unix)]
fn main() -> ExitCode {
    tickloom_bench::main()
}

#[cfg(not(unix))]
fn main() -> ExitCode {
    eprintln!("the benchmark reads CPU time with `clock_gettime`, which this system lacks");
    ExitCode::FAILURE
}
