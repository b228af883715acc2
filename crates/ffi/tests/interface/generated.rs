//! The C header and the C# declarations that are checked in are the ones that the source gives.

use std::path::{Path, PathBuf};
use std::{env, fs};

use heck::ToUpperCamelCase;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What csbindgen writes, and what the package needs in its place. A `Handle` keeps its session alive
/// during a call, and throws once it is disposed. Mono refuses a pointer to a struct with a `bool`.
const CSHARP_TYPES: [(&str, &str); 12] = [
    ("[MarshalAs(UnmanagedType.U1)] public bool", "public byte"),
    ("[MarshalAs(UnmanagedType.U1)] bool", "byte"),
    ("NativeSession**", "IntPtr*"),
    ("NativePlayback**", "IntPtr*"),
    ("NativeSession*", "Handle"),
    ("NativePlayback*", "Handle"),
    ("_destroy(Handle", "_destroy(IntPtr"),
    ("NativeState*", "IntPtr"),
    ("NativeTurn*", "IntPtr"),
    ("NativeRng* rng", "ref Rng rng"),
    ("extern NativeRng ", "extern Rng "),
    ("uint struct_size", "int struct_size"),
];

fn assert_is_checked_in(path: &str, generated: &str) {
    let file = Path::new(ROOT).join("../../bindings").join(path);
    if env::var_os("TICKLOOM_WRITE_HEADER").is_some() {
        fs::write(&file, generated).unwrap();
    }
    assert!(
        fs::read_to_string(&file).unwrap().lines().eq(generated.lines()),
        "{path} is stale; run `TICKLOOM_WRITE_HEADER=1 cargo test -p tickloom-ffi generated`"
    );
}

fn files_in(path: PathBuf) -> Vec<PathBuf> {
    let Ok(folder) = fs::read_dir(&path) else { return vec![path] };
    let mut files: Vec<_> = folder.flat_map(|entry| files_in(entry.unwrap().path())).collect();
    files.sort();
    files
}

/// Turns a field like `public uint last_tick;` into `public uint LastTick;`.
fn in_csharp_style(line: &str) -> String {
    let Some((start, rest)) = line.rsplit_once(' ').filter(|_| line.contains(" public ")) else {
        return line.into();
    };
    let (name, end) = rest.split_at(rest.find(['[', ';']).unwrap_or(rest.len()));
    format!("{start} {}{end}", name.trim_start_matches("r#").to_upper_camel_case())
}

#[test]
fn the_header_is_up_to_date() {
    let root = Path::new(ROOT);
    let config = cbindgen::Config::from_file(root.join("header/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let generated =
        String::from_utf8(generated).unwrap() + "\n" + include_str!("../../header/helpers.h");
    assert_is_checked_in("c/include/tickloom.h", &generated);
}

#[test]
fn the_csharp_declarations_are_up_to_date() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("Native.g.cs");
    let sources = files_in(Path::new(ROOT).join("src")).into_iter();
    (sources.fold(csbindgen::Builder::new(), csbindgen::Builder::input_extern_file))
        .csharp_namespace("Tickloom.Interop")
        .csharp_class_name("Native")
        .csharp_dll_name("tickloom_ffi")
        // Apple's devices link the static library into the program.
        .csharp_dll_name_if("(UNITY_IOS || UNITY_TVOS) && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name.starts_with("TICKLOOM_"))
        .csharp_type_rename(|name| name.replacen("Tickloom", "Native", 1))
        .generate_csharp_file(&output)
        .unwrap();

    let code = fs::read_to_string(output).unwrap();
    let code = CSHARP_TYPES.iter().fold(code, |code, (from, to)| code.replace(from, to));
    // The header has the documentation.
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("///"));
    let code: String = lines.map(|line| in_csharp_style(line.trim_end()) + "\n").collect();
    assert_is_checked_in("csharp/com.tickloom.netcode/Runtime/Interop/Native.g.cs", &code);
}
