//! Markdown tables that are printed a row at a time.

use trilane_suite::bench::milliseconds;

/// One value of a row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Text(String),
    Ms(f64),
    Ratio(f64),
}

impl Cell {
    pub(crate) fn text(value: impl ToString) -> Self {
        Self::Text(value.to_string())
    }

    fn number(&self) -> f64 {
        match self {
            Self::Text(_) => f64::NAN,
            Self::Ms(value) | Self::Ratio(value) => *value,
        }
    }

    fn format(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Ms(ms) => milliseconds(*ms),
            Self::Ratio(ratio) => format!("{ratio:.2}"),
        }
    }
}

/// What a table has for a workload and a thread count.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) threads: usize,
    pub(crate) cells: Vec<Cell>,
}

pub(crate) struct Table {
    widths: Vec<usize>,
    rows: Vec<Row>,
}

impl Table {
    /// Prints the heading, and the names of the columns that follow workload and threads.
    pub(crate) fn new(heading: &str, columns: &[&str]) -> Self {
        let mut names = vec!["Workload       ", "Threads"];
        names.extend(columns);
        let table =
            Self { widths: names.iter().map(|name| name.len().max(9)).collect(), rows: Vec::new() };
        println!("\n## {heading}\n");
        table.print(names.into_iter().map(str::to_owned));
        let rule = |(index, &width): (usize, &usize)| {
            "-".repeat(width - 1) + if index == 0 { "-" } else { ":" }
        };
        table.print(table.widths.iter().enumerate().map(rule));
        table
    }

    pub(crate) fn push(&mut self, name: &str, threads: usize, cells: Vec<Cell>) {
        let row = Row { name: name.to_owned(), threads, cells };
        self.print_row(&row);
        self.rows.push(row);
    }

    /// Prints the geometric means for each thread count, and returns all rows.
    pub(crate) fn finish(mut self) -> Vec<Row> {
        let mut counts: Vec<_> = self.rows.iter().map(|row| row.threads).collect();
        counts.sort_unstable();
        counts.dedup();
        for threads in counts {
            let rows: Vec<_> = self.rows.iter().filter(|row| row.threads == threads).collect();
            if rows.len() > 1 {
                self.push("Geometric mean", threads, means(&rows));
            }
        }
        self.rows
    }

    fn print_row(&self, row: &Row) {
        let start = [row.name.clone(), row.threads.to_string()];
        self.print(start.into_iter().chain(row.cells.iter().map(Cell::format)));
    }

    fn print(&self, cells: impl Iterator<Item = String>) {
        let pad = |(index, (cell, &width)): (usize, (String, &usize))| match index {
            0 => format!("| {cell:<width$} "),
            _ => format!("| {cell:>width$} "),
        };
        println!("{}|", cells.zip(&self.widths).enumerate().map(pad).collect::<String>());
    }
}

fn means(rows: &[&Row]) -> Vec<Cell> {
    let mean = |column: usize| {
        let logs = rows.iter().map(|row| libm::log(row.cells[column].number()));
        libm::exp(logs.sum::<f64>() / rows.len() as f64)
    };
    let like_the_first = |(column, cell): (usize, &Cell)| match cell {
        Cell::Text(_) => Cell::text(""),
        Cell::Ms(_) => Cell::Ms(mean(column)),
        Cell::Ratio(_) => Cell::Ratio(mean(column)),
    };
    rows[0].cells.iter().enumerate().map(like_the_first).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_are_geometric_and_by_thread_count() {
        let mut table = Table::new("Test", &["Size", "Ratio"]);
        for (threads, ratio) in [(1, 2.0), (2, 100.0), (1, 8.0)] {
            table.push("row", threads, vec![Cell::text("8x8"), Cell::Ratio(ratio)]);
        }
        let rows = table.finish();
        assert_eq!((rows.len(), rows[3].threads), (4, 1));
        assert_eq!(rows[3].cells.iter().map(Cell::format).collect::<Vec<_>>(), ["", "4.00"]);
    }
}
