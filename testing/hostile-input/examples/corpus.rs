//! Writes the recorded inputs into a folder for each fuzz target, under the folder that is named.

use std::path::PathBuf;
use std::{env, fs, io};

use tickloom_hostile_input::{Recording, TARGETS};

fn main() -> io::Result<()> {
    let root = env::args_os().nth(1).map_or_else(|| "testing/fuzz/corpus".into(), PathBuf::from);
    let recording = Recording::play();
    for target in TARGETS {
        let folder = root.join(target.name);
        fs::create_dir_all(&folder)?;
        for (index, input) in recording.inputs(&target).iter().enumerate() {
            fs::write(folder.join(format!("recorded-{index}")), input)?;
        }
    }
    Ok(())
}
