//! Reads settings from TOML, and says what is wrong with a line in an operator's words.

use std::collections::BTreeMap;

use toml::{Spanned, Table, Value};

use super::Settings;

/// The version of the file's format. A file that names none is of version 1.
const VERSION: i64 = 1;

/// The error completes "the file …". It names the line, and never quotes it: it may hold a password.
pub(super) fn parse(text: &str) -> Result<Settings, String> {
    let fault = |offset: usize, problem: &str| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("has a fault on line {line}: {}", problem.trim())
    };
    let mut entries: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| {
        // The parser guesses what a bare word was meant to be from its first letter.
        let is_bare =
            ["invalid boolean", "invalid float"].iter().any(|it| error.message().starts_with(it));
        let problem = if is_bare { "text needs quotes around it" } else { error.message() };
        fault(error.span().unwrap_or_default().start, problem)
    })?;
    if let Some((key, version)) = entries.remove_entry("version")
        && version != Value::Integer(VERSION)
    {
        let problem =
            format!("`version` must be {VERSION}, with no quotes: this build reads no other");
        return Err(fault(key.span().start, &problem));
    }
    let mut table = Table::new();
    for (key, value) in entries {
        let (name, offset) = (key.get_ref().replace('_', "-"), key.span().start);
        let alone = Table::from_iter([(name.clone(), value.clone())]).try_into::<Settings>();
        let problem = match alone.as_ref().map_err(|error| error.message()) {
            Ok(_) if table.insert(name.clone(), value).is_none() => continue,
            Ok(_) => "is there twice".into(),
            Err(why) if why.starts_with("unknown field") => {
                "is not a setting; the keys are the flags of `relay --help`, in no section".into()
            }
            Err(why) => format!("must be {}", expectation(why)),
        };
        return Err(fault(offset, &format!("`{name}` {problem}")));
    }
    table.try_into().map_err(|error| fault(0, error.message()))
}

/// What one of serde's messages asks for, without what it found.
fn expectation(message: &str) -> &str {
    match message.rsplit("expected ").next().unwrap_or(message) {
        "u8" => "a whole number from 0 to 255, with no quotes",
        "u16" => "a whole number from 0 to 65535, with no quotes",
        "u32" | "usize" => "a whole number from 0, with no quotes",
        "a nonzero usize" => "a whole number from 1, with no quotes",
        "a boolean" => "true or false, with no quotes",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_file_is_valid() {
        let settings = parse(include_str!("../../../../../deploy/relay.toml")).unwrap();
        assert_eq!(settings.listen.as_deref(), Some("[::]:4433"));
    }

    #[test]
    fn pinned_files_of_version_1_keep_their_meaning() {
        for text in [
            include_str!("../../../../../testing/pinned-results/fixtures/v1/relay.toml"),
            include_str!("../../../../../testing/pinned-results/fixtures/0.2/relay.toml"),
        ] {
            let mut written: Table = toml::from_str(text).unwrap();
            written.remove("version");
            assert_eq!(Table::try_from(parse(text).unwrap()).unwrap(), written);
        }
    }

    #[test]
    fn fault_names_its_line_and_shows_no_secret() {
        for (text, expected) in [
            ("open = true\nrediss = 'redis://:hunter2@host'", "line 2: `rediss` is not a setting"),
            ("\n\nthreads = 'redis://:hunter2@host'", "line 3: `threads` must be"),
            ("redis = redis://:hunter2@host", "line 1: "),
            ("key-file = token.key", "line 1: text needs quotes"),
            ("key-file = new.key", "line 1: text needs quotes"),
            ("colour = 'red'\nversion = 2", "line 2: `version` must be 1"),
            ("max_rooms = 1\nmax-rooms = 2", "`max-rooms` is there twice"),
        ] {
            let message = parse(text).err().unwrap();
            assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
        }
    }
}
