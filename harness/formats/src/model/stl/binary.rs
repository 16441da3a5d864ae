//! Binary STL: 80 bytes of free text, the number of facets, and a record for each.
//!
//! Nearly every file is exactly as long as its count says. Any other has to account for all its
//! bytes, as attributes, a further file or a trailer, and is otherwise damaged.

use trilane::glam::DVec3;

use super::welder::Welder;
use crate::binary::Cursor;
use crate::error::Result;
use crate::model::Reading;

const COMMENT_BYTES: usize = 80;
pub(super) const HEADER_BYTES: usize = COMMENT_BYTES + 4;
pub(super) const RECORD_BYTES: usize = 50;
const PADDING: &[u8] = b"\0\t\n\r \x1a";

/// A normal, three corners, and two bytes. Those hold a colour or nothing, but by the letter of the
/// format they count the bytes of attributes that follow.
type Record = [u8; RECORD_BYTES];

pub(super) fn count(file: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*file.get(COMMENT_BYTES..)?.first_chunk()?) as usize)
}

/// The records of a file that is exactly as long as it declares.
pub(super) fn exact_records(file: &[u8]) -> Option<&[Record]> {
    let (records, rest) = file.get(HEADER_BYTES..)?.as_chunks();
    (rest.is_empty() && Some(records.len()) == count(file)).then_some(records)
}

pub(super) fn read(file: &[u8]) -> Result<Reading> {
    let mut welder = Welder::for_triangles(file.len() / RECORD_BYTES);
    if let Some(records) = exact_records(file) {
        records.iter().for_each(|record| add(&mut welder, record));
        return Ok(Reading::new(welder.surface, None));
    }
    let mut cursor = Cursor::new(file);
    let damage = loop {
        cursor.take(COMMENT_BYTES as u64)?;
        let declared = cursor.u32()? as usize;
        let mut records = Records::of(cursor.rest(), declared);
        let mut held = records.by_ref().take(declared).map(|r| add(&mut welder, r)).count();
        let rest = records.rest;
        if held == declared && is_trailer(rest) {
            break None;
        }
        if held == declared && (declared > 0 || !records.has_attributes) && starts_file(rest) {
            cursor.take((cursor.rest().len() - rest.len()) as u64)?;
            continue;
        }
        // Streaming writers leave the count at zero.
        let is_streamed =
            declared == 0 && !records.has_attributes && rest.len().is_multiple_of(RECORD_BYTES);
        let padding = rest.iter().rev().take_while(|byte| PADDING.contains(byte)).count();
        while records.rest.len() > padding
            && let Some(record) = records.next_if(|record| is_streamed || is_plausible(record))
        {
            add(&mut welder, record);
            held += 1;
        }
        let counts = format!("it declares {declared} triangles, and holds {held}");
        break match held.cmp(&declared) {
            _ if declared == 0 && is_padding(records.rest) => None,
            std::cmp::Ordering::Less => Some(format!("file is cut short: {counts}")),
            std::cmp::Ordering::Greater => Some(format!("header is wrong: {counts}")),
            _ => Some(format!("file has {} unknown bytes after its {held} triangles", rest.len())),
        };
    };
    let damage = damage.map(|fault| cursor.error(format_args!("the binary STL {fault}")));
    Ok(Reading::new(welder.surface, damage))
}

#[inline(always)]
fn add(welder: &mut Welder, record: &Record) {
    let (floats, _) = record.as_chunks();
    let value = |i: usize| f64::from(f32::from_le_bytes(floats[i]));
    let corners = [3, 6, 9].map(|i| welder.index(DVec3::new(value(i), value(i + 1), value(i + 2))));
    welder.surface.add_face(&corners);
}

/// Bytes that are read out of step soon give numbers that no model has.
fn is_plausible(record: &Record) -> bool {
    let mut coordinates = record.as_chunks().0[3..].iter().map(|&bytes| f32::from_le_bytes(bytes));
    coordinates.all(|value| value == 0.0 || value.is_normal() && value.abs() < 1e15)
}

fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| PADDING.contains(byte))
}

/// Whether these bytes hold no facet: they are too few, or padding, or a note in text.
fn is_trailer(bytes: &[u8]) -> bool {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let is_note = || bytes.iter().all(is_text) && memchr::memmem::find(bytes, b"vertex").is_none();
    bytes.len() < RECORD_BYTES - 2 || is_padding(bytes) || is_note()
}

/// Whether a further file starts here, and not just more records. Those can spell a count too, but the
/// records of a file are out of step with them.
fn starts_file(bytes: &[u8]) -> bool {
    const TELLING_RECORDS: usize = 8;
    if exact_records(bytes).is_some() {
        return true;
    }
    let Some(count @ 1..0x80_0000) = count(bytes) else { return false };
    let start_well = |records: &[Record]| records.iter().take(TELLING_RECORDS).all(is_plausible);
    let (records, rest) = bytes.as_chunks();
    let are_records = (records.len() >= TELLING_RECORDS || is_padding(rest)) && start_well(records);
    !are_records || bytes[HEADER_BYTES..].as_chunks().0.get(..count).is_some_and(start_well)
}

#[derive(Clone, Copy)]
struct Records<'a> {
    rest: &'a [u8],
    has_attributes: bool,
}

impl<'a> Records<'a> {
    /// Attributes are taken to follow the records only if that explains the file better.
    fn of(body: &'a [u8], declared: usize) -> Self {
        let [plain, spaced] =
            [false, true].map(|has_attributes| Self { rest: body, has_attributes });
        let walk = |mut records: Self| {
            let most = if declared == 0 { usize::MAX } else { declared };
            let count = std::iter::from_fn(|| records.next_if(is_plausible)).take(most).count();
            (count, records.rest)
        };
        let ((plain_count, plain_rest), (count, rest)) = (walk(plain), walk(spaced));
        let is_counted = count == declared || declared == 0 && count > 1;
        let is_whole = is_counted && (is_trailer(rest) || starts_file(rest));
        let has_attributes = body.len() - rest.len() > count * RECORD_BYTES;
        let goes_further = count >= plain_count.max(2) && rest.len() < plain_rest.len();
        if has_attributes && (is_whole || goes_further) { spaced } else { plain }
    }

    fn next_if(&mut self, is_wanted: impl Fn(&Record) -> bool) -> Option<&'a Record> {
        let (record, rest) = self.rest.split_first_chunk().filter(|(r, _)| is_wanted(r))?;
        let [.., low, high] = *record;
        let attributes = if self.has_attributes { u16::from_le_bytes([low, high]) } else { 0 };
        self.rest = rest.get(attributes.into()..)?;
        Some(record)
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = &'a Record;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_if(|_| true)
    }
}
