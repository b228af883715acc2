//! Reads the maps and scenarios of the [Moving AI benchmarks](https://movingai.com/benchmarks/).
//!
//! ```
//! use tickloom_nav::{Pathfinder, Size, moving_ai};
//!
//! let terrain = moving_ai::read_map("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")?;
//! let problems = moving_ai::read_scenario("version 1\n0 small.map 3 2 0 0 2 0 4\n", &terrain)?;
//!
//! let path = Pathfinder::new().find(&terrain, problems[0].from, problems[0].to, Size::One);
//! assert_eq!(path.unwrap().cost(), problems[0].length);
//! # Ok::<(), moving_ai::ReadError>(())
//! ```

use std::fmt::Display;

use crate::{Ground, Terrain, Tile};

/// A start and a goal, with the length of the shortest path between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    /// The start.
    pub from: Tile,
    /// The goal.
    pub to: Tile,
    /// The length that the scenario gives.
    pub length: f64,
}

/// Why a text is not a map or a scenario.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct ReadError {
    line: usize,
    reason: String,
}

/// Reads a map. `.`, `G` and `S` are open, `@`, `O` and `T` are walls, and `W` is water, which
/// stops units but not sight.
pub fn read_map(text: &str) -> Result<Terrain, ReadError> {
    let mut lines = lines(text);
    let end = || Line { number: text.lines().count().max(1), text: "" };

    let (mut width, mut height) = (None, None);
    let start = loop {
        let line = lines.next().ok_or_else(|| end().error("the line `map` is missing"))?;
        let words: Vec<_> = line.text.split_whitespace().take(3).map(str::to_lowercase).collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["type", "octile"] => {}
            ["width", number] if width.is_none() => width = Some(line.side("width", number)?),
            ["height", number] if height.is_none() => height = Some(line.side("height", number)?),
            ["map"] => break line,
            _ => {
                return Err(
                    line.unexpected("`type octile`, `height N`, `width N` and `map`, once each")
                );
            }
        }
    };
    let (Some(width), Some(height)) = (width, height) else {
        return Err(start.error("`height N` and `width N` must come before `map`"));
    };

    let mut tiles = Vec::new();
    for row in 0..height {
        let missing = || end().error(format_args!("the map ends after {row} of its {height} rows"));
        let line = lines.next().ok_or_else(missing)?;
        let length = line.text.chars().count();
        if length != usize::from(width) {
            return Err(line.error(format_args!("it has {length} tiles, but the width is {width}")));
        }
        for symbol in line.text.chars() {
            tiles.push(match symbol {
                '.' | 'G' | 'S' => Ground::OPEN,
                '@' | 'O' | 'T' => Ground::WALL,
                'W' => Ground::BLOCKED,
                _ => {
                    return Err(line.error(format_args!("{symbol:?} is none of the tiles .GS@OTW")));
                }
            });
        }
    }
    if let Some(line) = lines.next() {
        return Err(line.error(format_args!("the map has more rows than its height, {height}")));
    }
    let ground = |tile: Tile| tiles[usize::from(tile.y) * usize::from(width) + usize::from(tile.x)];
    Terrain::from_fn(width, height, ground).map_err(|error| start.error(error))
}

/// Reads the problems of a scenario, and checks that they are for a map of this size.
pub fn read_scenario(text: &str, terrain: &Terrain) -> Result<Vec<Problem>, ReadError> {
    let mut problems = Vec::new();
    for line in lines(text) {
        // The map's name, which is the second field, may hold spaces.
        match line.text.split_whitespace().collect::<Vec<_>>()[..] {
            [word, "1" | "1.0"] if word.eq_ignore_ascii_case("version") => {}
            [_bucket, _, .., width, height, from_x, from_y, to_x, to_y, length] => {
                let size = (line.side("width", width)?, line.side("height", height)?);
                if size != (terrain.width(), terrain.height()) {
                    return Err(line.error(format_args!(
                        "it is for a map of {} by {} tiles, but this one has {} by {}",
                        size.0,
                        size.1,
                        terrain.width(),
                        terrain.height()
                    )));
                }
                let from = line.tile(from_x, from_y, terrain)?;
                let to = line.tile(to_x, to_y, terrain)?;
                problems.push(Problem { from, to, length: line.length(length)? });
            }
            _ => {
                return Err(line.unexpected(
                    "`version 1`, or a bucket, map, width, height, start x and y, goal x and y, \
                     and length, with tabs or spaces between them",
                ));
            }
        }
    }
    Ok(problems)
}

struct Line<'a> {
    number: usize,
    text: &'a str,
}

/// The lines that are not blank, without the space around them.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    numbered
        .map(|(number, text)| Line { number, text: text.trim() })
        .filter(|it| !it.text.is_empty())
}

impl Line<'_> {
    fn error(&self, reason: impl Display) -> ReadError {
        ReadError { line: self.number, reason: reason.to_string() }
    }

    fn unexpected(&self, expected: &str) -> ReadError {
        self.error(format_args!("expected {expected}, but found {}", quote(self.text)))
    }

    fn side(&self, name: &str, word: &str) -> Result<u16, ReadError> {
        let most = Terrain::MAX_SIDE;
        word.parse().ok().filter(|side| (1..=most).contains(side)).ok_or_else(|| {
            self.error(format_args!("the {name} must be 1 to {most}, not {}", quote(word)))
        })
    }

    fn tile(&self, x: &str, y: &str, terrain: &Terrain) -> Result<Tile, ReadError> {
        match (x.parse(), y.parse()) {
            (Ok(x), Ok(y)) if terrain.area().contains(Tile::new(x, y)) => Ok(Tile::new(x, y)),
            _ => Err(self.error(format_args!("{}, {} is no tile of the map", quote(x), quote(y)))),
        }
    }

    fn length(&self, word: &str) -> Result<f64, ReadError> {
        word.parse().ok().filter(|length| (0.0..f64::INFINITY).contains(length)).ok_or_else(|| {
            self.error(format_args!(
                "the length must be a number such as 7.41, not {}",
                quote(word)
            ))
        })
    }
}

/// The start of a user's text, safe to print.
fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
