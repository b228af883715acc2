//! The look of every table: no borders, a faint heading, and numbers to the right.

use std::fmt;

use comfy_table::{CellAlignment, presets};

use super::FAINT;

/// Rows of text under a heading.
#[derive(Clone, Debug)]
pub struct Table(comfy_table::Table);

impl Table {
    /// A table with these headings and no rows.
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(Vec::from_iter(headings));
        for column in table.column_iter_mut() {
            column.set_padding((0, 2)).set_cell_alignment(CellAlignment::Right);
        }
        Self(table)
    }

    /// Adds a row, with a cell for each heading. A cell that is no number turns its column left.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = Vec::from_iter(cells);
        for (column, cell) in self.0.column_iter_mut().zip(&cells) {
            if !cell.chars().all(|it| it.is_ascii_digit() || ",./-%".contains(it)) {
                column.set_cell_alignment(CellAlignment::Left);
            }
        }
        self.0.add_row(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.0.lines();
        write!(formatter, "{FAINT}{}{FAINT:#}", lines.next().unwrap_or_default().trim_end())?;
        lines.try_for_each(|line| write!(formatter, "\n{}", line.trim_end()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_stand_to_the_right_and_words_to_the_left() {
        let mut table = Table::new(["player", "status", "kB", "hash"]);
        table.row(["0", "finished", "1,200", "9f3c0e…"].map(String::from));
        table.row(["1", "left", "7", ""].map(String::from));
        let expected = [
            &format!("{FAINT}player  status       kB  hash{FAINT:#}"),
            "     0  finished  1,200  9f3c0e…",
            "     1  left          7",
        ];
        assert_eq!(table.to_string(), expected.join("\n"));
    }
}
