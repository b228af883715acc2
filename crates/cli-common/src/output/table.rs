//! Rows of text in aligned columns.

use std::fmt;

use super::FAINT;

/// A table with a heading. A column of numbers is aligned to the right.
#[derive(Clone, Debug)]
pub struct Table {
    /// The heading comes first.
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these headings and no rows.
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        Self { rows: vec![headings.into_iter().map(String::from).collect()] }
    }

    /// Adds a row, with a cell for each heading.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = cells.into_iter().chain(std::iter::repeat(String::new()));
        self.rows.push(cells.take(self.rows[0].len()).collect());
    }

    /// The width of a column, and whether it holds numbers.
    fn measure(&self, column: usize) -> (usize, bool) {
        let cells = self.rows.iter().map(|row| &row[column]);
        let is_number =
            |cell: &String| cell.chars().all(|it| it.is_ascii_digit() || ",./-%".contains(it));
        let width = cells.clone().map(|cell| cell.chars().count()).max().unwrap_or(0);
        (width, cells.skip(1).all(is_number))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<_> = (0..self.rows[0].len()).map(|column| self.measure(column)).collect();
        for (index, row) in self.rows.iter().enumerate() {
            let cells = row.iter().zip(&columns).map(|(cell, &(width, is_number))| {
                if is_number { format!("{cell:>width$}") } else { format!("{cell:width$}") }
            });
            let line = cells.collect::<Vec<_>>().join("  ");
            match index {
                0 => write!(formatter, "{FAINT}{}{FAINT:#}", line.trim_end())?,
                _ => write!(formatter, "\n{}", line.trim_end())?,
            }
        }
        Ok(())
    }
}
