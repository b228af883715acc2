//! Draws our lead over each peer as a bar, in SVG.

use crate::report::{Row, times};

const WIDTH: f64 = 860.0;
const TOP: f64 = 70.0;
const LINE: f64 = 22.0;
/// The bars lie between these two x, which stand for the first and last of `MARKS`.
const PLOT: (f64, f64) = (350.0, 800.0);
const MARKS: [f64; 9] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];

const STYLE: &str = "text{font:13px sans-serif;fill:#1f2933}.faint{fill:#616e7c}\
    .title{font-size:16px;font-weight:bold}.ahead{fill:#2b7bba}.behind{fill:#d9702b}";

/// On a logarithmic scale, so that twice as good and half as good are equally long.
fn x(ratio: f64) -> f64 {
    let (least, most) = (MARKS[0], MARKS[MARKS.len() - 1]);
    PLOT.0 + (PLOT.1 - PLOT.0) * (ratio.clamp(least, most) / least).log(most / least)
}

/// A bar for each row that has a peer. Names are this program's own, and need no escaping.
pub fn svg(rows: &[Row]) -> String {
    let bars = rows.iter().filter_map(|row| Some((row, row.peer?.0, row.advantage()?)));
    let bars: Vec<_> = bars.filter(|(.., lead)| lead.is_finite()).collect();
    let bottom = TOP + LINE * bars.len() as f64;
    let height = bottom + 30.0;

    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}">"#),
        format!("<style>{STYLE}</style>"),
        r##"<rect width="100%" height="100%" fill="#fff"/>"##.into(),
        text(16.0, 28.0, r#"class="title""#, "How many times better than its peer Tickloom is"),
        text(
            16.0,
            50.0,
            r#"class="faint""#,
            "Left of 1x, the peer wins. A black mark is a target.",
        ),
    ];
    for mark in MARKS {
        parts.push(line(x(mark), TOP, bottom, if mark == 1.0 { "#616e7c" } else { "#e4e7eb" }, 1));
        let attributes = r#"class="faint" text-anchor="middle""#;
        parts.push(text(x(mark), bottom + 18.0, attributes, &format!("{mark}x")));
    }
    for (index, (row, peer, lead)) in bars.into_iter().enumerate() {
        let top = TOP + LINE * index as f64;
        let (left, right) = (x(lead.min(1.0)), x(lead.max(1.0)));
        let class = if lead >= 1.0 { "ahead" } else { "behind" };
        let (y, width) = (top + 4.0, (right - left).max(1.0));
        parts.push(text(16.0, top + 15.0, "", &row.name));
        parts.push(text(220.0, top + 15.0, r#"class="faint""#, peer));
        parts.push(format!(
            r#"<rect class="{class}" x="{left:.1}" y="{y}" width="{width:.1}" height="14"/>"#
        ));
        parts.extend(row.target.map(|target| line(x(target), top + 1.0, top + 21.0, "#000", 2)));
        let label_x = row.target.map_or(right, |target| right.max(x(target))) + 6.0;
        parts.push(text(label_x, top + 15.0, "", &times(lead)));
    }
    parts.join("\n") + "\n</svg>\n"
}

fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y}" {attributes}>{content}</text>"#)
}

fn line(x: f64, top: f64, bottom: f64, colour: &str, width: u8) -> String {
    format!(r#"<path d="M{x:.1} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>"#)
}
