//! Prints one `KIND NAME HASH` line for each result that `scripts/test-cross` compares between targets.

mod matches;
mod numbers;

fn main() {
    for (name, summary) in matches::summaries() {
        print_line(&format!("match {name} {summary}"));
    }
    for (name, hash) in numbers::hashes() {
        print_line(&format!("math {name} {hash:016x}"));
    }
    print_line(&format!("control std-sin {:016x}", numbers::control()));
}

#[cfg(not(target_family = "wasm"))]
fn print_line(line: &str) {
    println!("{line}");
}

/// Bare WebAssembly has no standard output, so `run-wasm.mjs` lends it one.
#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "importing a function from the host")]
fn print_line(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn print(start: *const u8, length: usize);
    }
    print(line.as_ptr(), line.len());
}
