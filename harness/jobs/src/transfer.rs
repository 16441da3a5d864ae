//! Values from a scene's vertices to its pictures and back, from files to files.

use std::path::{Path, PathBuf};

use trilane::interpolation::{Fragments, Onto};
use trilane::{Materials, NO_ID, Renderer, with_default_float_mode};
use trilane_formats::{Array, Claims, OutputFile};
use trilane_support::npy;

use crate::arrays::{axes, require_npy, wrong_shape};
use crate::error::require;
use crate::message::option;
use crate::{Error, LoadedScene, Look, ModelFile, Observer, Purpose, Result, Speed};

/// Carries values over the triangle ids and barycentrics that a [`Job`](crate::Job) wrote, as
/// [`Fragments`] does. Every file is an `.npy`, and those that it writes are of `float64`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transfer {
    /// The models that were drawn. Their poses do not matter.
    pub models: Vec<ModelFile>,
    /// Of any shape, such as (N, H, W).
    pub triangle_ids: PathBuf,
    /// Of that shape and 3. Only sums on to triangles can do without.
    pub barycentrics: Option<PathBuf>,
    /// The threads.
    pub speed: Speed,
}

/// An array to write, with its shape.
type Written = (Vec<usize>, Vec<f64>);

impl Transfer {
    /// Without barycentrics.
    pub fn new(models: Vec<ModelFile>, triangle_ids: impl Into<PathBuf>) -> Self {
        let triangle_ids = triangle_ids.into();
        Self { models, triangle_ids, barycentrics: None, speed: Speed::default() }
    }

    /// Gives each pixel the `values`, (V, ...), of its corners: mixed, or those of the `nearest`.
    /// An empty pixel gets `fill`.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or written, or has the wrong shape.
    pub fn interpolate(
        &self,
        values: &Path,
        nearest: bool,
        fill: f64,
        output: &Path,
        observer: &dyn Observer,
    ) -> Result<()> {
        require!(self.barycentrics.is_some(), "this needs ", option("barycentrics"));
        self.run(values, [output], observer, |renderer, fragments, pixels, given| {
            let channels = channels_after(&[fragments.count(Onto::Vertices)], given, values)?;
            let empty = vec![fill; channels.iter().product()];
            let shape = [pixels, channels].concat();
            let mut found = zeros(&shape)?;
            match nearest {
                true => fragments.nearest(renderer, &given.values, &empty, &mut found),
                false => fragments.interpolate(renderer, &given.values, &empty, &mut found),
            }?;
            Ok([(shape, found)])
        })
    }

    /// Adds up `values`, which have the ids' shape and any further axes. `outputs` get the sums, and
    /// the weights that they must be divided by for a mean.
    ///
    /// # Errors
    ///
    /// As [`Transfer::interpolate`].
    pub fn accumulate(
        &self,
        values: &Path,
        onto: Onto,
        outputs: [&Path; 2],
        observer: &dyn Observer,
    ) -> Result<()> {
        let has_weights = self.barycentrics.is_some() || onto == Onto::Triangles;
        require!(has_weights, "sums on to vertices need ", option("barycentrics"));
        self.run(values, outputs, observer, |renderer, fragments, pixels, given| {
            let (count, channels) = (fragments.count(onto), channels_after(pixels, given, values)?);
            let (each, shape) = (channels.iter().product(), [&[count], channels].concat());
            let (mut sums, mut weights) = (zeros(&shape)?, zeros(&[count])?);
            fragments.accumulate(renderer, &given.values, each, onto, &mut sums, &mut weights)?;
            Ok([(shape, sums), (vec![count], weights)])
        })
    }

    /// `work` is given the fragments, their shape and the values, and makes each output.
    fn run<const N: usize>(
        &self,
        values: &Path,
        outputs: [&Path; N],
        observer: &dyn Observer,
        work: impl FnOnce(&mut Renderer, &Fragments, &[usize], &Array) -> Result<[Written; N]>,
    ) -> Result<()> {
        require!(!self.models.is_empty(), "name a model file");
        let shapes = Look { materials: Some(Materials::Ignore), ..Look::default() };
        let models = shapes.reading(&self.models, Purpose::DEPTH, self.speed.threads);
        let (mut renderer, loaded) =
            (self.speed.renderer()?, LoadedScene::open(&models, observer)?);
        let inputs = loaded.files.iter().chain([&self.triangle_ids]).chain(&self.barycentrics);
        let mut claims = Claims::new(inputs.map(PathBuf::as_path).chain([values]));
        for output in outputs {
            require_npy(output)?;
            claims.claim(output).map_err(|error| Error::wrong_call(error, ""))?;
        }

        let (shape, ids, barycentrics) = with_default_float_mode(|| self.read_fragments())?;
        let fragments = Fragments::new(&loaded.scene, &ids, &barycentrics)
            .map_err(|error| Error::failed(error).at(self.triangle_ids.display()))?;
        let arrays = work(&mut renderer, &fragments, &shape, &Array::open(values)?)?;
        let files = outputs.into_iter().zip(arrays).map(|(output, (shape, values))| {
            let mut file = OutputFile::create(output)?;
            let shape = Vec::from_iter(shape.into_iter().map(|side| side as u64));
            npy::write_header::<f64>(&mut file, &shape)
                .and_then(|()| npy::write_values(&mut file, &values))
                .map_err(|error| Error::from(error).at(output.display()))?;
            Ok(file)
        });
        Ok(files.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(OutputFile::commit)?)
    }

    #[expect(clippy::type_complexity, reason = "a shape, and the two layers")]
    fn read_fragments(&self) -> Result<(Vec<usize>, Vec<u32>, Vec<[f32; 3]>)> {
        let Array { shape, values, .. } = Array::open(&self.triangle_ids)?;
        // What is no id becomes one that no scene has.
        let whole =
            |id: f64| Some(id as u32).filter(|&it| f64::from(it) == id).unwrap_or(NO_ID - 1);
        let ids = values.into_iter().map(|id| if id == -1.0 { NO_ID } else { whole(id) }).collect();
        let Some(path) = &self.barycentrics else { return Ok((shape, ids, Vec::new())) };
        let (weights, expected) = (Array::open(path)?, [&shape[..], &[3]].concat());
        if weights.shape != expected {
            return Err(wrong_shape(path, &weights.shape, "barycentrics", &axes(&expected, "")));
        }
        let rows =
            weights.values.as_chunks().0.iter().map(|row: &[f64; 3]| row.map(|it| it as f32));
        Ok((shape, ids, rows.collect()))
    }
}

/// The axes of the `values` in `file` that follow the `leading` ones.
fn channels_after<'a>(leading: &[usize], values: &'a Array, file: &Path) -> Result<&'a [usize]> {
    let channels = values.shape.strip_prefix(leading).filter(|_| !values.values.is_empty());
    channels.ok_or_else(|| wrong_shape(file, &values.shape, "values", &axes(leading, ", ...")))
}

fn zeros(shape: &[usize]) -> Result<Vec<f64>> {
    let (len, mut values) = (shape.iter().copied().fold(1, usize::saturating_mul), Vec::new());
    let too_large =
        |_| Error::failed(format_args!("there is no memory for an array of {}", axes(shape, "")));
    values.try_reserve_exact(len).map_err(too_large)?;
    values.resize(len, 0.0);
    Ok(values)
}
