//! Results as a Markdown table, the way the docs hold them, and as JSON.

use std::fmt;

use serde_json::{Map, Value, json};
use trilane_suite::bench::milliseconds;

const MEAN: &str = "Geometric mean";

/// One value of a row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Text(String),
    Count(u64),
    Ms(f64),
    Ratio(f64),
}

impl Cell {
    pub(crate) fn text(value: impl ToString) -> Self {
        Self::Text(value.to_string())
    }

    fn measurement(&self) -> Option<f64> {
        match self {
            Self::Text(_) | Self::Count(_) => None,
            Self::Ms(value) | Self::Ratio(value) => Some(*value),
        }
    }

    fn format(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Count(count) => with_commas(*count),
            Self::Ms(ms) => milliseconds(*ms),
            Self::Ratio(ratio @ ..2.0) => format!("{ratio:.2}"),
            Self::Ratio(ratio) => format!("{ratio:.1}"),
        }
    }

    fn json(&self) -> Value {
        match self {
            Self::Text(text) => json!(text),
            Self::Count(count) => json!(count),
            Self::Ms(value) | Self::Ratio(value) => json!(value),
        }
    }
}

/// What a table has for a workload and a thread count.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) threads: usize,
    pub(crate) cells: Vec<Cell>,
    /// The timings that the cells were made from, where the cells leave something out.
    pub(crate) timings: Vec<Value>,
}

/// It is shown with one line for each workload, and slashes between the thread counts.
pub(crate) struct Table {
    heading: String,
    /// Those that follow the workload's name.
    columns: Vec<&'static str>,
    rows: Vec<Row>,
}

impl Table {
    pub(crate) fn new(heading: &str, columns: &[&'static str]) -> Self {
        Self { heading: heading.to_owned(), columns: columns.to_vec(), rows: Vec::new() }
    }

    pub(crate) fn push(&mut self, name: &str, threads: usize, cells: Vec<Cell>) -> &mut Row {
        self.rows.push(Row { name: name.to_owned(), threads, cells, timings: Vec::new() });
        self.rows.last_mut().expect("a row was pushed")
    }

    /// Adds the geometric means for each thread count, if there are several workloads.
    pub(crate) fn with_means(mut self) -> Self {
        if self.lines().count() > 1 {
            let means: Vec<_> = self.threads().map(|count| (count, self.means(count))).collect();
            for (threads, cells) in means {
                self.push(MEAN, threads, cells);
            }
        }
        self
    }

    /// The rows, if they end in a ratio to the faster peer.
    pub(crate) fn ratios(&self) -> Option<&[Row]> {
        (self.columns.last() == Some(&"Ratio")).then_some(&self.rows)
    }

    /// One object for each row.
    pub(crate) fn json(&self) -> impl Iterator<Item = Value> {
        self.rows.iter().map(|Row { name, threads, cells, timings }| {
            let cells: Map<_, _> = (self.columns.iter().zip(cells))
                .map(|(&column, cell)| (column.to_owned(), cell.json()))
                .collect();
            json!({
                "table": self.heading,
                "workload": name,
                "threads": threads,
                "cells": cells,
                "timings": timings,
            })
        })
    }

    fn lines(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.name == b.name)
    }

    fn threads(&self) -> impl Iterator<Item = usize> {
        self.lines().take(1).flatten().map(|row| row.threads)
    }

    fn means(&self, threads: usize) -> Vec<Cell> {
        let rows: Vec<_> = self.rows.iter().filter(|row| row.threads == threads).collect();
        let mean = |column: usize| {
            let logs = rows.iter().filter_map(|row| row.cells[column].measurement()).map(libm::log);
            libm::exp(logs.sum::<f64>() / rows.len() as f64)
        };
        let like_the_first = |(column, cell): (usize, &Cell)| match cell {
            Cell::Text(_) | Cell::Count(_) => Cell::text(""),
            Cell::Ms(_) => Cell::Ms(mean(column)),
            Cell::Ratio(_) => Cell::Ratio(mean(column)),
        };
        rows[0].cells.iter().enumerate().map(like_the_first).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads: Vec<_> = self.threads().map(|count| count.to_string()).collect();
        writeln!(out, "## {}\n\nThreads: {}\n", self.heading, threads.join(" / "))?;
        writeln!(out, "| Workload | {} |", self.columns.join(" | "))?;
        writeln!(out, "|---|{}", "--:|".repeat(self.columns.len()))?;
        for rows in self.lines() {
            let name = &rows[0].name;
            let cells: Vec<_> = (0..self.columns.len()).map(|index| joined(rows, index)).collect();
            let bold = if name == MEAN { "**" } else { "" };
            writeln!(out, "| {bold}{name}{bold} | {} |", cells.join(" | "))?;
        }
        Ok(())
    }
}

/// A column's values at each thread count. What is not measured is given once, if it is the same.
fn joined(rows: &[Row], column: usize) -> String {
    let mut cells: Vec<_> = rows.iter().map(|row| &row.cells[column]).collect();
    cells.dedup_by(|a, b| a == b && a.measurement().is_none());
    cells.into_iter().map(Cell::format).collect::<Vec<_>>().join(" / ")
}

fn with_commas(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), count % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thread_counts_share_a_line_and_means_are_geometric() {
        let mut table = Table::new("Test", &["Triangles", "Ratio"]);
        for (name, threads, ratio) in [("a", 1, 2.0), ("a", 2, 1.0), ("b", 1, 8.0), ("b", 2, 9.0)] {
            table.push(name, threads, vec![Cell::Count(1_002_030), Cell::Ratio(ratio)]);
        }
        let expected = "## Test\n\nThreads: 1 / 2\n\n\
            | Workload | Triangles | Ratio |\n\
            |---|--:|--:|\n\
            | a | 1,002,030 | 2.0 / 1.00 |\n\
            | b | 1,002,030 | 8.0 / 9.0 |\n\
            | **Geometric mean** |  | 4.0 / 3.0 |\n";
        assert_eq!(table.with_means().to_string(), expected);
    }
}
