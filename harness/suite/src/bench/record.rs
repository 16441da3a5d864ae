//! The results of `trilane bench`: as JSON, as a table, and against an earlier run.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One scene on one engine and thread count. It serializes as a line of JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The workload's name.
    pub scene: String,
    /// The engine's name.
    pub engine: String,
    /// The backend that the frames went through, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// The layers that were drawn, unless they were depth and luma.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<String>,
    /// The most threads that a frame could use.
    pub threads: usize,
    /// The mean over the views of each view's median.
    pub ms_per_frame: f64,
    /// The time to prepare the scene's meshes.
    pub prepare_ms: f64,
    /// The interquartile range of the samples, as a fraction of `ms_per_frame`.
    pub spread: f64,
    /// Of the first view, in pixels.
    pub width: u32,
    /// Of the first view, in pixels.
    pub height: u32,
    /// In the scene, counting every instance.
    pub triangles: u64,
    /// The processor's name.
    pub cpu: String,
    /// The version of trilane.
    pub version: String,
    /// A hash of the pictures, or of what the backend wrote, in hexadecimal.
    pub hash: String,
    /// `ms_per_frame` in the baseline, if it has the same run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_ms: Option<f64>,
    /// Whether the baseline has the same `hash`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_output: Option<bool>,
}

impl Record {
    /// What two records share if their times can be compared.
    fn run(&self) -> impl PartialEq {
        (
            &self.scene,
            &self.engine,
            &self.backend,
            &self.outputs,
            self.threads,
            self.width,
            self.height,
        )
    }
}

/// The records of an earlier run.
#[derive(Clone, Debug)]
pub struct Baseline(Vec<Record>);

impl Baseline {
    /// Reads records that were serialized as JSON, one after another.
    pub fn parse(text: &str) -> Result<Self> {
        let records =
            serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
        let records: Vec<Record> =
            records.collect::<serde_json::Result<_>>().map_err(Error::Baseline)?;
        if records.is_empty() {
            return Err(Error::Baseline(serde::de::Error::custom("it holds no records")));
        }
        Ok(Self(records))
    }

    /// Fills in `baseline_ms` and `same_output`, if the baseline has the same run.
    pub fn compare(&self, record: &mut Record) {
        let earlier = self.0.iter().find(|earlier| earlier.run() == record.run());
        record.baseline_ms = earlier.map(|earlier| earlier.ms_per_frame);
        record.same_output = earlier.map(|earlier| earlier.hash == record.hash);
    }
}

/// Lays records out in columns of fixed width, so that each can be printed as it comes.
#[derive(Clone, Debug)]
pub struct Table {
    baseline: Option<Baseline>,
}

impl Table {
    /// With a baseline, a last column compares each record with it.
    pub fn new(baseline: Option<Baseline>) -> Self {
        Self { baseline }
    }

    /// The processor and version, then the columns' names.
    pub fn header(&self) -> String {
        let change = if self.baseline.is_some() { "against the baseline" } else { "" };
        let names = [
            "scene",
            "triangles",
            "size",
            "prepare ms",
            "engine",
            "threads",
            "ms a frame",
            "spread",
            change,
        ];
        format!("trilane {} on {}\n\n{}", super::VERSION, super::cpu_name(), line(names))
    }

    /// One record, without a line end.
    pub fn row(&self, record: &Record) -> String {
        let via = record
            .backend
            .as_ref()
            .map_or(String::new(), |name| format!("+{}", name.escape_debug()));
        line([
            &record.scene.escape_debug().to_string(),
            &record.triangles.to_string(),
            &format!("{}x{}", record.width, record.height),
            &milliseconds(record.prepare_ms),
            &format!("{}{via}", record.engine),
            &record.threads.to_string(),
            &milliseconds(record.ms_per_frame),
            &format!("{:.0}%", 100.0 * record.spread),
            &self
                .baseline
                .as_ref()
                .map_or(String::new(), |baseline| change(baseline, record.clone())),
        ])
    }
}

fn line(
    [scene, triangles, size, prepare, engine, threads, frame, spread, change]: [&str; 9],
) -> String {
    let line = format!(
        "{scene:<12} {triangles:>9} {size:>10} {prepare:>11}  {engine:<14} {threads:>7} {frame:>11} {spread:>7}  {change}"
    );
    line.trim_end().to_owned()
}

fn change(baseline: &Baseline, mut record: Record) -> String {
    baseline.compare(&mut record);
    let Some(earlier) = record.baseline_ms else { return "not in it".to_owned() };
    let output = if record.same_output == Some(true) { "" } else { ", and the output changed" };
    format!("{:+.0}% time{output}", 100.0 * (record.ms_per_frame / earlier - 1.0))
}

/// A time to three significant digits, or to the millisecond if it has more.
pub fn milliseconds(ms: f64) -> String {
    let decimals = [100.0, 10.0, 1.0, 0.1, 0.01].iter().take_while(|&&limit| ms < limit).count();
    format!("{ms:.decimals$}")
}
