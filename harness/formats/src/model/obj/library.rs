//! `.mtl` files: the colour, the emission and the opacity of each material.
//!
//! A library never fails a model: what cannot be understood is passed over.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use trilane::{Alpha, Material, Wrap, srgb};

use crate::error::{Error, quoted};
use crate::model::folder::Finder;
use crate::model::material::{FAINT_ALPHA, Map, MaterialDetail, Recipe};
use crate::model::named::{self, LIBRARY_BYTES};
use crate::text::{Scanner, before_nuls, without_bom};

/// What follows `newmtl`. A map is kept as the rest of its line until a face uses it.
#[derive(Default)]
struct Definition {
    library: usize,
    diffuse: Option<[f32; 3]>,
    emissive: Option<[f32; 3]>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    diffuse_map: Option<Vec<u8>>,
    emissive_map: Option<Vec<u8>>,
    dissolve_map: Option<Vec<u8>>,
}

/// The materials of all the libraries that a model names.
pub(super) struct Library<'a> {
    finder: Finder<'a>,
    detail: MaterialDetail,
    paths: Vec<PathBuf>,
    definitions: Vec<Definition>,
    /// By name, and also by [`loosely`] where that is free.
    numbers: HashMap<Vec<u8>, usize>,
    pub warnings: Vec<Error>,
}

impl<'a> Library<'a> {
    /// `lines` are what follows each `mtllib`.
    pub(super) fn read(
        lines: &BTreeSet<&[u8]>,
        model: Option<&'a Path>,
        detail: MaterialDetail,
    ) -> Self {
        let mut this = Self {
            finder: Finder::new(model),
            detail,
            paths: Vec::new(),
            definitions: Vec::new(),
            numbers: HashMap::new(),
            warnings: Vec::new(),
        };
        if detail != MaterialDetail::Ignore {
            lines.iter().filter(|line| !line.is_empty()).for_each(|line| this.read_line(line));
        }
        this
    }

    /// A line holds one name with spaces in it, or several names.
    fn read_line(&mut self, line: &[u8]) {
        let paths = self.finder.find(None, &[line]).map(|path| vec![path]).or_else(|error| {
            let find = |name| self.finder.find(None, &[name]).ok();
            let paths = Vec::from_iter(named::names_in(line).into_iter().filter_map(find));
            if paths.is_empty() { Err(error) } else { Ok(paths) }
        });
        match paths {
            Ok(paths) => paths.into_iter().for_each(|path| self.read_file(path)),
            Err(error) if self.detail == MaterialDetail::Color => {
                let place = format!("material library {} is left out", quoted(line));
                self.warnings.push(error.at(place));
            }
            Err(_) => {}
        }
    }

    fn read_file(&mut self, path: PathBuf) {
        if self.paths.contains(&path) {
            return;
        }
        let (bytes, library) = (named::read_start(&path, LIBRARY_BYTES), self.paths.len());
        let text = without_bom(&bytes);
        let (_, nuls) = before_nuls(&text, |_, run| run == 1);
        let is_empty = text.is_empty() && self.detail == MaterialDetail::Color;
        let fault = nuls.or_else(|| is_empty.then(|| Error::new("the material library is empty")));
        self.warnings.extend(fault.map(|error| error.at(path.display())));
        self.paths.push(path);
        let mut scanner = Scanner::new(&text);
        while scanner.more() {
            let keyword = scanner.word().to_ascii_lowercase();
            let rest = rest_of_statement(&mut scanner);
            if keyword == b"newmtl" {
                self.numbers.entry(loosely(&rest)).or_insert(self.definitions.len());
                self.numbers.insert(rest, self.definitions.len());
                self.definitions.push(Definition { library, ..Definition::default() });
            } else if let Some(definition) = self.definitions.last_mut() {
                definition.set(&keyword, rest);
            }
        }
    }

    fn wants(&self, definition: &Definition) -> bool {
        self.detail == MaterialDetail::Color
            || definition.dissolve_map.is_some()
            || definition.alpha() < FAINT_ALPHA
    }

    pub(super) fn has_materials(&self) -> bool {
        self.definitions.iter().any(|definition| self.wants(definition))
    }

    pub(super) fn has_maps(&self) -> bool {
        self.definitions.iter().filter(|definition| self.wants(definition)).any(|definition| {
            let Definition { diffuse_map, emissive_map, dissolve_map, .. } = definition;
            diffuse_map.is_some() || emissive_map.is_some() || dissolve_map.is_some()
        })
    }

    /// The number of the material that `usemtl` names so, perhaps before a comment.
    pub(super) fn number(&self, name: &[u8]) -> Option<usize> {
        let find =
            |name: &[u8]| self.numbers.get(name).or_else(|| self.numbers.get(&loosely(name)));
        let comment = || name.iter().rposition(|&byte| byte == b'#');
        find(name).or_else(|| find(name[..comment()?].trim_ascii_end())).copied()
    }

    /// The material of a model that has no `usemtl`.
    pub(super) fn only_number(&self) -> Option<usize> {
        (self.definitions.len() == 1).then_some(0)
    }

    /// Whether the job has a use for a material.
    pub(super) fn is_wanted(&self, number: usize) -> bool {
        self.wants(&self.definitions[number])
    }

    /// Warns of names that faces use in vain, unless a library's own fault explains them.
    pub(super) fn note_undefined(&mut self, names: &BTreeSet<Vec<u8>>) {
        if self.detail == MaterialDetail::Color && self.warnings.is_empty() {
            // Blender writes these for faces that have no material.
            let names = names.iter().filter(|name| !matches!(&name[..], b"" | b"None" | b"(null)"));
            self.warnings.extend(names.map(|name| {
                Error::new(format!("material {} is left out: no library defines it", quoted(name)))
            }));
        }
    }

    pub(super) fn recipe(&mut self, number: usize) -> Recipe {
        let definition = &self.definitions[number];
        let library = &self.paths[definition.library];
        let mut map = |line: &Option<Vec<u8>>| read_map(line.as_ref()?, library, &mut self.finder);
        let (base, opacity) = (map(&definition.diffuse_map), map(&definition.dissolve_map));
        let emissive = map(&definition.emissive_map);

        let [red, green, blue] = factor(definition.diffuse, base.is_some()).unwrap_or([1.0; 3]);
        let mut material = Material::new([red, green, blue, definition.alpha()]);
        material.emissive_factor =
            factor(definition.emissive, emissive.is_some()).unwrap_or_default();
        if definition.alpha() < 1.0 {
            material.alpha = Alpha::Blend;
        }
        Recipe { material, base, emissive, opacity, has_unused_alpha: true, layers: Vec::new() }
    }
}

/// A backslash at a line's end joins the next line to it, unless that is a statement which is read
/// here. It then ends a Windows folder.
fn rest_of_statement(scanner: &mut Scanner) -> Vec<u8> {
    const KEYWORDS: [&str; 8] = ["newmtl", "Kd", "Ke", "d", "Tr", "map_Kd", "map_Ke", "map_d"];
    let is_keyword =
        |word: &[u8]| KEYWORDS.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()));
    let mut rest = scanner.rest_of_line().to_vec();
    while rest.pop_if(|last| *last == b'\\').is_some()
        && scanner.more()
        && !is_keyword({ *scanner }.word())
    {
        rest.push(b' ');
        rest.extend(scanner.rest_of_line());
    }
    rest
}

/// A name without its letter case and its spaces.
fn loosely(name: &[u8]) -> Vec<u8> {
    name.iter().filter(|&&byte| byte > b' ').map(u8::to_ascii_lowercase).collect()
}

/// Some exporters write black for a colour that a map gives.
fn factor(color: Option<[f32; 3]>, has_map: bool) -> Option<[f32; 3]> {
    match color {
        None | Some([0.0, 0.0, 0.0]) if has_map => Some([1.0; 3]),
        _ => color.map(|color| color.map(|value| srgb::decode(value.clamp(0.0, 1.0)))),
    }
}

impl Definition {
    fn set(&mut self, keyword: &[u8], rest: Vec<u8>) {
        let mut scanner = Scanner::new(&rest);
        scanner.eat_any_case("-halo");
        let values = numbers(&mut scanner);
        let color = match values[..] {
            [red, green, blue] => Some([red, green, blue]),
            [grey] => Some([grey; 3]),
            _ => None,
        };
        match keyword {
            b"kd" => self.diffuse = color,
            b"ke" => self.emissive = color,
            b"d" => self.dissolve = values.first().copied(),
            b"tr" => self.transparency = values.first().copied(),
            b"map_kd" => self.diffuse_map = Some(rest),
            b"map_ke" => self.emissive_map = Some(rest),
            b"map_d" => self.dissolve_map = Some(rest),
            _ => {}
        }
    }

    /// Exporters disagree on which way `d` and `Tr` run, and none means a model to be invisible.
    fn alpha(&self) -> f32 {
        const FAINTEST: f32 = 0.02;
        let alpha = self.dissolve.or(self.transparency.map(|transparency| 1.0 - transparency));
        alpha.filter(|&alpha| alpha >= FAINTEST).map_or(1.0, |alpha| alpha.min(1.0))
    }
}

/// Takes up to three finite numbers, with either decimal sign.
fn numbers(scanner: &mut Scanner) -> Vec<f32> {
    let next = || {
        let mut ahead = *scanner;
        let value: f32 = str::from_utf8(ahead.word()).ok()?.replace(',', ".").parse().ok()?;
        *scanner = ahead;
        Some(value).filter(|value| value.is_finite())
    };
    std::iter::from_fn(next).take(3).collect()
}

/// Reads options such as `-s 2 2`, and then a name.
fn read_map(line: &[u8], library: &Path, finder: &mut Finder) -> Option<Map> {
    let mut scanner = Scanner::new(line);
    let (mut scale, mut offset, mut wrap) = ([1.0; 2], [0.0; 2], Wrap::Repeat);
    let set = |pair: &mut [f32; 2], values: Vec<f32>| {
        pair.iter_mut().zip(values).for_each(|(entry, value)| *entry = value);
    };
    loop {
        let mut ahead = scanner;
        match &ahead.word().to_ascii_lowercase()[..] {
            b"-s" => set(&mut scale, numbers(&mut ahead)),
            b"-o" => set(&mut offset, numbers(&mut ahead)),
            b"-t" | b"-mm" | b"-bm" | b"-boost" | b"-texres" => _ = numbers(&mut ahead),
            b"-clamp" => {
                let is_on = ahead.word().eq_ignore_ascii_case(b"on");
                wrap = if is_on { Wrap::Clamp } else { Wrap::Repeat };
            }
            b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => {
                ahead.word();
            }
            _ => break,
        }
        scanner = ahead;
    }
    let names = named::leading_names(scanner.rest_of_line());
    // Blender writes a lone dot for an image that was never saved.
    names.first().filter(|name| name.iter().any(|byte| !b"./\\".contains(byte)))?;
    let mut map = Map::new(finder.image(Some(library), &names));
    map.sampler.wrap = [wrap; 2];
    map.transform = [[scale[0], 0.0, offset[0]], [0.0, scale[1], offset[1]]];
    Some(map.with_v_up())
}
