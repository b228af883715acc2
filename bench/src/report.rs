//! The results, as a table and as JSON.

use serde_json::json;

use crate::measure::Figure;

/// One comparison, or one figure that has no peer.
#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub unit: &'static str,
    pub ours: Figure,
    pub peer: Option<(&'static str, Figure)>,
    /// The least [advantage](Self::advantage) that is aimed at.
    pub target: Option<f64>,
    more_is_better: bool,
}

impl Row {
    /// A row in which less is better.
    pub fn new(name: impl Into<String>, unit: &'static str, ours: Figure) -> Self {
        Self { name: name.into(), unit, ours, peer: None, target: None, more_is_better: false }
    }

    pub fn against(self, peer: &'static str, figure: Figure) -> Self {
        Self { peer: Some((peer, figure)), ..self }
    }

    /// Aims at `advantage` times better than the peer. "Within 10%" is `1.0 / 1.1`.
    pub fn target(self, advantage: f64) -> Self {
        Self { target: Some(advantage), ..self }
    }

    pub fn more_is_better(self) -> Self {
        Self { more_is_better: true, ..self }
    }

    /// How many times better than the peer's our median is. Under 1, we lose.
    pub fn advantage(&self) -> Option<f64> {
        let (ours, peer) = (self.ours.median, self.peer?.1.median);
        Some(if self.more_is_better { ours / peer } else { peer / ours })
    }

    pub fn is_met(&self) -> Option<bool> {
        Some(self.advantage()? >= self.target?)
    }
}

/// A Markdown table whose columns line up.
pub fn table(rows: &[Row]) -> String {
    let head = ["Name", "Unit", "Ours", "Peer", "Which peer", "Our lead", "Target"];
    let mut lines = vec![head.map(String::from)];
    lines.extend(rows.iter().map(cells));
    let widths: [usize; 7] = std::array::from_fn(|column| {
        lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max)
    });
    lines.insert(1, widths.map(|width| "-".repeat(width)));
    let lines = lines.iter().map(|line| {
        let cells = line.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} "));
        cells.collect::<String>() + "|"
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn cells(row: &Row) -> [String; 7] {
    let figure = |figure: Figure| match (figure.spread() * 100.0).round() {
        0.0 => number(figure.median),
        percent => format!("{} ±{percent}%", number(figure.median)),
    };
    let verdict = if row.is_met() == Some(true) { "met" } else { "MISSED" };
    [
        row.name.clone(),
        row.unit.into(),
        figure(row.ours),
        row.peer.map(|(_, peer)| figure(peer)).unwrap_or_default(),
        row.peer.map(|(name, _)| name.into()).unwrap_or_default(),
        row.advantage().filter(|it| it.is_finite()).map(times).unwrap_or_default(),
        row.target.map(|target| format!("{} {verdict}", times(target))).unwrap_or_default(),
    ]
}

/// A ratio, such as `4.25x`.
pub fn times(ratio: f64) -> String {
    format!("{}x", number(ratio))
}

/// Three digits, or all those before the point.
fn number(value: f64) -> String {
    let decimals = match value.abs() {
        100.0.. => 0,
        _ if value.fract() == 0.0 => 0,
        10.0.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

/// A list with an object for each row. `peer` is `null` where there is none.
pub fn json(rows: &[Row]) -> String {
    let objects = rows.iter().map(|row| {
        json!({
            "name": row.name,
            "ours": row.ours.median,
            "peer": row.peer.map(|(_, peer)| peer.median),
            "unit": row.unit,
            "ours_spread": row.ours.spread(),
            "peer_spread": row.peer.map(|(_, peer)| peer.spread()),
            "peer_name": row.peer.map(|(name, _)| name),
            "target": row.target,
            "met": row.is_met(),
        })
    });
    format!("{:#}", objects.collect::<serde_json::Value>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_under_its_target_is_shown_as_missed() {
        let row = Row::new("sin", "ns", Figure::of([4.0])).against("libm", Figure::of([12.0]));
        assert!(table(&[row.clone().target(3.0)]).contains("3x met"));
        assert!(table(&[row.clone().target(6.0)]).contains("6x MISSED"));
        assert!(table(&[row.more_is_better().target(1.0)]).contains("1x MISSED"));
    }
}
