//! Maps and scenarios as they are published, as editors save them, and broken.

use tickloom::Rng;
use tickloom_nav::moving_ai::{Problem, read_map, read_scenario};
use tickloom_nav::{Ground, Tile};

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.GSW\n@OT.\n";
const SCENARIO: &str = "version 1\n0\tmy maps/a.map\t4\t2\t0\t0\t2\t0\t2.00000\n";

#[test]
fn files_read_alike_however_they_were_saved() {
    let saves: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('\n', " \n\n"),
        |text| text.replace('\t', "  "),
        |text| text.trim_end().to_owned(),
    ];
    for save in saves {
        let terrain = read_map(&save(MAP)).unwrap();
        let (open, wall) = (Ground::OPEN, Ground::WALL);
        let tiles: Vec<_> = terrain.area().tiles().map(|tile| terrain.ground(tile)).collect();
        assert_eq!(tiles, [open, open, open, Ground::BLOCKED, wall, wall, wall, open]);
        let problem = Problem { from: Tile::new(0, 0), to: Tile::new(2, 0), length: 2.0 };
        assert_eq!(read_scenario(&save(SCENARIO), &terrain), Ok(vec![problem]));
    }
}

#[test]
fn broken_file_is_refused_by_line_and_cause() {
    for (old, new, message) in [
        ("octile", "hex", "line 1: expected `type octile`"),
        ("height 2\n", "", "line 3: `height N` and `width N` must come before"),
        ("width 4", "width 4000", "line 3: the width must be 1 to 2048, not \"4000\""),
        (".GSW", ".GS", "line 5: it has 3 tiles, but the width is 4"),
        (".GSW", ".G#W", "line 5: '#' is none of the tiles"),
        ("height 2", "height 3", "line 6: the map ends after 2 of its 3 rows"),
        ("height 2", "height 1", "line 6: the map has more rows than its height, 1"),
        (MAP, "", "line 1: the line `map` is missing"),
    ] {
        let error = read_map(&MAP.replace(old, new)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    for (old, new, message) in [
        ("version 1", "version 2", "line 1: expected `version 1`"),
        ("\t4\t2", "\t5\t2", "line 2: it is for a map of 5 by 2 tiles, but this one has 4 by 2"),
        ("2\t0\t2.", "4\t0\t2.", "line 2: \"4\", \"0\" is no tile of the map"),
        ("2.00000", "2,5", "line 2: the length must be a number"),
        ("2.00000", "NaN", "line 2: the length must be a number"),
    ] {
        let error = read_scenario(&SCENARIO.replace(old, new), &read_map(MAP).unwrap());
        assert!(error.clone().unwrap_err().to_string().starts_with(message), "{error:?}");
    }
}

#[test]
fn damaged_file_is_refused_or_stays_on_its_map() {
    let (rng, terrain) = (&mut Rng::new(1), read_map(MAP).unwrap());
    for _ in 0..5000 {
        let [map, scenario] = [MAP, SCENARIO].map(|text| {
            let mut symbols: Vec<_> = text.chars().collect();
            symbols[rng.below(text.len() as u32) as usize] =
                *rng.choose(&['\n', ' ', '9', '0', '-', 'é']).unwrap();
            String::from_iter(symbols)
        });
        assert!(read_map(&map).ok().is_none_or(|it| it.area() == terrain.area()), "{map}");
        for problem in read_scenario(&scenario, &terrain).unwrap_or_default() {
            assert!(terrain.area().contains(problem.from) && terrain.area().contains(problem.to));
        }
    }
}
