//! PNG, JPEG and WebP, told apart by their content. Colour profiles and orientation tags are passed
//! over, as glTF demands.

use std::io::Cursor;

use image_webp::WebPDecoder;
use trilane::{Size, Texture};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::error::{Error, Result, bail};
use crate::model::guard::without_panic;

pub(super) enum Kind {
    Png,
    Jpeg,
    WebP,
}

impl Kind {
    /// So many bytes from the start of a file are enough to tell.
    pub(super) const SHOWN_IN: u64 = 32;

    pub(super) fn of(start: &[u8]) -> Result<Self> {
        match start {
            [0x89, b'P', b'N', b'G', ..] => Ok(Self::Png),
            [0xff, 0xd8, ..] => Ok(Self::Jpeg),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Ok(Self::WebP),
            [] => bail!("it is empty"),
            [0xab, b'K', b'T', b'X', ..] => {
                bail!("it is KTX, and only PNG, JPEG and WebP are read")
            }
            _ if start.starts_with(b"version https://git-lfs") => bail!("it is a Git LFS pointer"),
            _ => bail!("it is not PNG, JPEG or WebP"),
        }
    }
}

/// What an image says of itself before its texels.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub size: Size,
    channels: usize,
}

impl Header {
    pub(super) fn read(file: &[u8]) -> Result<Self> {
        without_panic(|| Decoder::open(file).map(|(_, header)| header))
    }

    pub(super) fn has_alpha(self) -> bool {
        self.channels.is_multiple_of(2)
    }
}

pub(super) fn texture(file: &[u8]) -> Result<Texture> {
    without_panic(|| {
        let (decoder, Header { size, channels }) = Decoder::open(file)?;
        let mut texels = zeroed(size, channels)?;
        decoder.read(&mut texels)?;
        Ok(Texture::new(size, channels, &texels)?)
    })
}

pub(super) fn zeroed(size: Size, channels: usize) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(size.width as usize * size.height as usize * channels)
        .map_err(|()| Error::new(format_args!("there is not enough memory for {size} texels")))
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time, on the stack")]
enum Decoder<'a> {
    Png(png::Reader<Cursor<&'a [u8]>>),
    Jpeg(JpegDecoder<ZCursor<&'a [u8]>>),
    WebP(WebPDecoder<Cursor<&'a [u8]>>),
}

impl<'a> Decoder<'a> {
    fn open(file: &'a [u8]) -> Result<(Self, Header)> {
        let header =
            |(width, height), channels| Header { size: Size::new(width, height), channels };
        match Kind::of(file)? {
            Kind::Png => {
                let mut decoder = png::Decoder::new(Cursor::new(file));
                decoder.set_transformations(png::Transformations::normalize_to_color8());
                decoder.set_ignore_text_chunk(true);
                decoder.set_ignore_iccp_chunk(true);
                let reader = decoder.read_info().map_err(broken("PNG"))?;
                let header = header(reader.info().size(), reader.output_color_type().0.samples());
                Ok((Self::Png(reader), header))
            }
            Kind::Jpeg => {
                // The limit on size is the kernel's, which has the better message.
                let options = DecoderOptions::default()
                    .set_strict_mode(!has_jpeg_end(file))
                    .set_max_width(usize::MAX)
                    .set_max_height(usize::MAX)
                    .jpeg_set_out_colorspace(ColorSpace::RGB);
                let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
                decoder.decode_headers().map_err(broken("JPEG"))?;
                let (width, height) = decoder.dimensions().unwrap_or_default();
                Ok((Self::Jpeg(decoder), header((width as u32, height as u32), 3)))
            }
            Kind::WebP => {
                let decoder = WebPDecoder::new(Cursor::new(file)).map_err(broken("WebP"))?;
                let header = header(decoder.dimensions(), 3 + usize::from(decoder.has_alpha()));
                Ok((Self::WebP(decoder), header))
            }
        }
    }

    fn read(self, texels: &mut [u8]) -> Result<()> {
        match self {
            Self::Png(mut reader) => reader.next_frame(texels).map(drop).map_err(broken("PNG")),
            Self::Jpeg(mut decoder) => decoder.decode_into(texels).map_err(broken("JPEG")),
            Self::WebP(mut decoder) => decoder.read_image(texels).map_err(broken("WebP")),
        }
    }
}

/// Whether the last scan is closed. The decoder forgives the quirks of real files unless it is
/// strict, but then it also fills one that is cut short with grey.
fn has_jpeg_end(file: &[u8]) -> bool {
    let last = |marker: u8| memchr::memmem::rfind(file, &[0xff, marker]);
    file.ends_with(&[0xff, 0xd9]) || last(0xd9) > last(0xda)
}

fn broken<E: std::fmt::Display>(kind: &'static str) -> impl Fn(E) -> Error {
    move |error| Error::new(format_args!("it is a broken {kind}: {}", error.to_string().trim()))
}
