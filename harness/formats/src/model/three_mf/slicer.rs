//! What the projects of Bambu Studio, OrcaSlicer and PrusaSlicer keep outside 3MF itself.
//!
//! They store modifiers, support blockers and negative volumes as ordinary triangles, and mark them
//! only in `Metadata/*.config`. Bambu Studio and OrcaSlicer make each volume a component of its
//! object, and PrusaSlicer makes it a range of the object's triangles.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::package::{Element, Package, Tag};
use super::properties::hex_color;
use crate::error::Result;
use crate::json;

/// More than any slicer allows. It also bounds the copies of a mesh that differ in colour alone.
const MOST_FILAMENTS: usize = 64;

#[derive(Default)]
pub(super) struct Project {
    /// By the ids of the root part.
    pub objects: HashMap<u32, Settings>,
    /// The colour of each filament.
    pub colors: Vec<Option<[f32; 4]>>,
}

#[derive(Default)]
pub(super) struct Settings {
    pub name: Option<String>,
    /// From 1. As everywhere here, 0 stands for that of the whole.
    pub filament: u8,
    pub volumes: Vec<Volume>,
}

pub(super) struct Volume {
    pub extent: Extent,
    pub filament: u8,
    pub is_printed: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Extent {
    /// With the id of the component's object.
    Component(u32),
    Triangles(RangeInclusive<u32>),
}

impl Project {
    /// A file that no slicer saved gives an empty project.
    pub(super) fn read(package: &mut Package, wants_colors: bool) -> Result<Self> {
        let mut project = Self::default();
        let names = ["Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"];
        if let Some(part) = names.iter().find_map(|name| package.find(name)) {
            let mut reader = Reader::default();
            package.read_xml(part, |tag| reader.visit(tag, &mut project.objects))?;
        }
        if wants_colors {
            project.colors = filament_colors(package).unwrap_or_default();
            project.colors.truncate(MOST_FILAMENTS);
        }
        Ok(project)
    }
}

fn filament_colors(package: &mut Package) -> Option<Vec<Option<[f32; 4]>>> {
    /// A slicer's settings take under 100 KB, and as JSON values many times their own size.
    const MOST_BYTES: u64 = 4 << 20;
    if let Some(part) = package.find("Metadata/project_settings.config") {
        let settings: Value = json::parse(&package.read(part, MOST_BYTES).ok()?).ok()?;
        let colors = settings["filament_colour"].as_array()?.iter();
        return Some(colors.map(|color| hex_color(color.as_str()?)).collect());
    }
    let bytes = package.read(package.find("Metadata/Slic3r_PE.config")?, MOST_BYTES).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let list = |start: &str| {
        let line = text.lines().find_map(|line| line.strip_prefix(start)).unwrap_or_default();
        let entries = line.split(';').take(MOST_FILAMENTS);
        Vec::from_iter(entries.map(|entry| hex_color(entry.trim_matches([' ', '"']))))
    };
    // PrusaSlicer shows an extruder's own colour, where it has one.
    let (extruders, filaments) = (list("; extruder_colour ="), list("; filament_colour ="));
    let color = |i: usize| [&extruders, &filaments].into_iter().find_map(|list| *list.get(i)?);
    Some((0..extruders.len().max(filaments.len())).map(color).collect())
}

#[derive(Default)]
struct Reader {
    object: Option<(u32, Settings)>,
    volume: Option<Volume>,
}

impl Reader {
    fn visit(&mut self, tag: Tag, objects: &mut HashMap<u32, Settings>) -> Result<()> {
        match (tag, &mut self.object) {
            (Tag::Open(element), _) => self.open(element)?,
            (Tag::Close("part" | "volume"), Some((_, object))) => {
                object.volumes.extend(self.volume.take());
            }
            (Tag::Close("object"), _) => objects.extend(self.object.take()),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, element: Element) -> Result<()> {
        let volume = |extent, is_printed| Some(Volume { extent, filament: 0, is_printed });
        match element.name() {
            "object" => self.object = Some((element.required("id")?, Settings::default())),
            "part" => {
                let is_printed = element.text("subtype")?.is_none_or(|kind| is_printed(&kind));
                self.volume = volume(Extent::Component(element.required("id")?), is_printed);
            }
            "volume" => {
                let triangles = element.required("firstid")?..=element.required("lastid")?;
                self.volume = volume(Extent::Triangles(triangles), true);
            }
            "metadata" => {
                // Some of the others hold text that the slicer did not escape.
                let [key, value] = ["key", "value"].map(|name| element.text(name).ok().flatten());
                self.set(&key.unwrap_or_default(), value.unwrap_or_default());
            }
            _ => {}
        }
        Ok(())
    }

    fn set(&mut self, key: &str, value: String) {
        match (key, &mut self.volume, &mut self.object) {
            ("extruder", Some(volume), _) => volume.filament = value.parse().unwrap_or(0),
            ("volume_type", Some(volume), _) => volume.is_printed = is_printed(&value),
            ("modifier", Some(volume), _) => volume.is_printed &= value != "1",
            ("extruder", None, Some((_, object))) => object.filament = value.parse().unwrap_or(0),
            ("name", None, Some((_, object))) => object.name = Some(value),
            _ => {}
        }
    }
}

/// A kind that we do not know is drawn, as the slicers draw it.
fn is_printed(kind: &str) -> bool {
    let kind = kind.to_ascii_lowercase();
    !["negative", "modifier", "blocker", "enforcer"].iter().any(|word| kind.contains(word))
}

/// The filament that covers most of a triangle which was painted in a slicer.
///
/// The code is a tree of ever smaller triangles, depth first, in hexadecimal digits from the last
/// back. A digit's low two bits count the sides that are split, which make one child more than that.
/// If there are none, its high two bits are the filament, where 3 means that the next digit is to be
/// added, and the next too after a 15. Children are taken to be of equal area.
pub(super) fn painted_filament(code: &str) -> u8 {
    let mut digits = code.chars().rev().map_while(|digit| digit.to_digit(16));
    let (mut pending, mut areas) = (vec![1.0_f32], [0.0_f32; MOST_FILAMENTS + 1]);
    while let (Some(area), Some(digit)) = (pending.pop(), digits.next()) {
        let (split_sides, mut filament) = (digit & 3, digit as usize >> 2);
        if split_sides > 0 {
            pending.extend((0..=split_sides).map(|_| area / (split_sides + 1) as f32));
            continue;
        }
        let mut continues = filament == 3;
        while continues && let Some(more) = digits.next() {
            (filament, continues) = (filament + more as usize, more == 15);
        }
        areas[if filament < areas.len() { filament } else { 0 }] += area;
    }
    (0..areas.len()).fold(0, |most, i| if areas[i] > areas[most] { i } else { most }) as u8
}
