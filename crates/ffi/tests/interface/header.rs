//! The header that is checked in is the one that the source gives.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_up_to_date() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("header/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let generated =
        String::from_utf8(generated).unwrap() + "\n" + include_str!("../../header/helpers.h");

    let path = root.join("../../bindings/c/include/tickloom.h");
    if env::var_os("TICKLOOM_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap().lines().eq(generated.lines()),
        "tickloom.h is stale; run `TICKLOOM_WRITE_HEADER=1 cargo test -p tickloom-ffi header`"
    );
}
