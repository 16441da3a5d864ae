//! The ZIP archive that a 3MF file is, and the XML in its parts, which is read as it inflates.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use quick_xml::events::{BytesStart, Event};
use trilane::glam::DVec3;
use zip::ZipArchive;

use super::plain;
use crate::error::{Error, Result, bail, quoted};
use crate::model::guard::most_unpacked;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The number of each part, by its [`key`].
    parts: HashMap<String, usize>,
    limit: u64,
    inflated: u64,
}

/// Names are URIs from the root, in any letter case.
fn key(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy().replace('\\', "/");
    name.trim_start_matches("./").trim_start_matches('/').to_lowercase()
}

impl<'a> Package<'a> {
    pub(super) fn open(file: &'a [u8], stored_bytes: usize) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(file)).map_err(|error| match file {
            [b'P', b'K', ..] => Error::new(error).at("the ZIP archive is cut short or damaged"),
            _ => Error::new("this is not a 3MF file, which is a ZIP archive"),
        })?;
        let names = archive.file_names_raw().map(|name| key(&String::from_utf8_lossy(name)));
        let parts = names.zip(0..).collect();
        Ok(Self { archive, parts, limit: most_unpacked(stored_bytes), inflated: 0 })
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.parts.get(&key(name)).copied()
    }

    /// The part that holds the build.
    pub(super) fn root(&mut self) -> Result<usize> {
        let mut target = None;
        if let Some(relationships) = self.find("_rels/.rels") {
            self.read_xml(relationships, |tag| {
                if let Tag::Open(element) = tag
                    && element.text("Type")?.is_some_and(|kind| kind.ends_with("/3dmodel"))
                {
                    target = target.take().or(element.text("Target")?);
                }
                Ok(())
            })?;
        }
        let root = target.and_then(|target| self.find(&target));
        root.or_else(|| self.find("3D/3dmodel.model")).ok_or_else(|| {
            Error::new("this is a ZIP archive with no 3MF model in it: unpack it first")
        })
    }

    /// Runs `work` on a part's bytes, if the size that it states is within the limit.
    fn with_part<T>(
        &mut self,
        part: usize,
        work: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let name = self.archive.name_for_index(part).and_then(|name| name.ok()).unwrap_or_default();
        let place = format!("part {}", quoted(name.as_bytes()));
        let read = || {
            let entry = self.archive.by_index(part).map_err(Error::new)?;
            let (size, limit) = (entry.size(), self.limit);
            if size > limit - self.inflated {
                bail!("it inflates to {size} bytes, which passes this file's limit of {limit}");
            }
            self.inflated += size;
            // The byte to spare lets the reader reach the end, where the checksum is tested.
            let mut bytes = entry.take(size + 1);
            let outcome = work(&mut bytes);
            if bytes.limit() == 0 {
                bail!("it inflates to more than the {size} bytes that it states");
            }
            outcome
        };
        read().map_err(|error| error.at(place))
    }

    /// Reads a part, or as much of it as `most` bytes.
    pub(super) fn read(&mut self, part: usize, most: u64) -> Result<Vec<u8>> {
        self.with_part(part, |source| {
            let mut bytes = Vec::new();
            source.take(most).read_to_end(&mut bytes).map_err(Error::new)?;
            Ok(bytes)
        })
    }

    /// Visits the start and the end of each element in turn.
    pub(super) fn read_xml(
        &mut self,
        part: usize,
        mut visit: impl FnMut(Tag) -> Result<()>,
    ) -> Result<()> {
        /// 3MF and its extensions nest less than ten deep.
        const MOST_DEPTH: usize = 256;
        self.with_part(part, |source| {
            let mut reader =
                quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, source));
            let (mut buffer, mut depth) = (Vec::new(), 0_usize);
            loop {
                buffer.clear();
                let visited = match reader.read_event_into(&mut buffer) {
                    Ok(Event::Empty(start)) => visit(Tag::Open(Element(&start)))
                        .and_then(|()| visit(Tag::Close(start.local_name().into_inner())))
                        .and_then(|()| visit_plain(&mut reader.stream(), &mut visit)),
                    Ok(Event::Start(_)) if depth == MOST_DEPTH => {
                        Err(Error::new("the XML is nested too deep"))
                    }
                    Ok(Event::Start(start)) => {
                        depth += 1;
                        visit(Tag::Open(Element(&start)))
                    }
                    Ok(Event::End(end)) => {
                        depth = depth.saturating_sub(1);
                        visit(Tag::Close(end.local_name().into_inner()))
                    }
                    Ok(Event::Eof) if depth > 0 => Err(Error::new("the XML is cut short")),
                    Ok(Event::Eof) => return Ok(()),
                    Ok(_) => Ok(()),
                    Err(error) => Err(Error::new(error)),
                };
                visited
                    .map_err(|error| error.at(format_args!("byte {}", reader.buffer_position())))?;
            }
        })
    }
}

/// Visits the [`plain`] elements that come next, as far as they have been inflated.
fn visit_plain(source: &mut impl BufRead, visit: &mut impl FnMut(Tag) -> Result<()>) -> Result<()> {
    let whole = source.fill_buf().map_err(|error| Error::new(quick_xml::Error::from(error)))?;
    let mut rest = whole;
    while let Some(tag) = plain::take(&mut rest) {
        visit(tag)?;
    }
    let taken = whole.len() - rest.len();
    source.consume(taken);
    Ok(())
}

pub(super) enum Tag<'a> {
    Open(Element<'a>),
    /// With the element's name, less its prefix.
    Close(&'a str),
    /// A whole `<vertex>` that has just a position. It may also come opened and closed.
    Vertex(DVec3),
    /// The same for a `<triangle>` that has just its corners.
    Triangle([u32; 3]),
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a>(&'a BytesStart<'a>);

impl<'a> Element<'a> {
    /// Without its prefix.
    pub(super) fn name(self) -> &'a str {
        self.0.local_name().into_inner()
    }

    /// Each name, with its prefix, and each value, with its entities unresolved.
    pub(super) fn attributes(self) -> impl Iterator<Item = Result<(&'a str, Cow<'a, str>)>> {
        let mut attributes = self.0.attributes();
        attributes.with_checks(false);
        attributes.map(|found| found.map(|a| (a.key.into_inner(), a.value)).map_err(Error::new))
    }

    /// The value of the attribute that has this name after any prefix.
    pub(super) fn text(self, name: &str) -> Result<Option<String>> {
        for attribute in self.attributes() {
            let (key, value) = attribute?;
            if key.rsplit(':').next() == Some(name) && !key.starts_with("xmlns") {
                // Slicers leave a bare `&` in names.
                let text = quick_xml::escape::unescape(&value);
                return Ok(Some(text.as_deref().unwrap_or(&value).to_owned()));
            }
        }
        Ok(None)
    }

    pub(super) fn optional<T: FromStr>(self, name: &str) -> Result<Option<T>> {
        let text = self.text(name)?.filter(|text| !text.is_empty());
        text.map(|text| parse(name, &text)).transpose()
    }

    pub(super) fn required<T: FromStr>(self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| self.lacks(name))
    }

    /// The numbers of an attribute, which has spaces between them.
    pub(super) fn list<T: FromStr>(self, name: &str) -> Result<Vec<T>> {
        let text = self.text(name)?.unwrap_or_default();
        text.split_ascii_whitespace().map(|word| parse(name, word)).collect()
    }

    #[cold]
    pub(super) fn lacks(self, name: &str) -> Error {
        Error::new(format_args!("<{}> has no `{name}`", self.name()))
    }
}

/// Writers that follow their user's locale give numbers a decimal comma.
#[inline]
pub(super) fn parse<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.parse().or_else(|_| text.trim().replace(',', ".").parse()).map_err(|_| {
        Error::new(format_args!("expected a number for `{name}`, found {}", quoted(text)))
    })
}
