//! ASCII STL: solids of facets, with lines broken anywhere.

use super::welder::Welder;
use crate::error::{Error, Result};
use crate::model::Reading;
use crate::model::repair::with_either_decimal_sign;
use crate::text::{Scanner, before_nuls};

/// Whether a name is followed by a whole facet's worth of text, whatever the name itself holds.
pub(in crate::model) fn starts_with_facet(text: &[u8]) -> bool {
    const SHORTEST_FACET: usize = 80;
    let mut scanner = Scanner::new(text);
    let is_named = eat(&mut scanner, "solid");
    skip_name(&mut scanner);
    is_named
        && eat(&mut scanner, "facet")
        && scanner.rest().get(..SHORTEST_FACET).is_some_and(|facet| !facet.contains(&0))
}

pub(super) fn read(text: &[u8]) -> Result<Reading> {
    /// Names come from fields of a fixed width, which is never more than this.
    const LONGEST_NAME: usize = 256;
    let (text, nuls) = before_nuls(text, |line, run| {
        let mut line = Scanner::new(line);
        run <= LONGEST_NAME && (eat(&mut line, "solid") || eat_end(&mut line, "solid"))
    });
    Ok(with_either_decimal_sign(text, 0, read_text)?.after(nuls))
}

fn read_text(text: &[u8]) -> Result<Reading> {
    const USUAL_FACET_BYTES: usize = 200;
    let mut scanner = Scanner::new(text);
    let mut welder = Welder::for_triangles(text.len() / USUAL_FACET_BYTES);
    let damage = match solids(&mut scanner, &mut welder) {
        Ok(damage) => damage,
        Err(error) if scanner.is_at_last_word() => Some(error),
        Err(error) => return Err(error),
    };
    Ok(Reading::new(welder.surface, damage))
}

/// Reads to the end, and returns the fault if a solid lacks its `endsolid`.
fn solids(scanner: &mut Scanner, welder: &mut Welder) -> Result<Option<Error>> {
    let unended = |at: Scanner| at.error("`endsolid` is missing, so the file may be cut short");
    let (mut corners, mut damage) = (Vec::new(), None);
    // The number of facets that came before the solid that is open.
    let mut open = None;
    while scanner.more() {
        if eat(scanner, "facet") {
            facet(scanner, welder, &mut corners)?;
            continue;
        }
        if eat(scanner, "solid") {
            let facets = welder.surface.next_face;
            if open.replace(facets).is_some_and(|before| before < facets) && damage.is_none() {
                damage = Some(unended(*scanner));
            }
        } else if eat_end(scanner, "solid") {
            open = None;
        } else if !(eat(scanner, "color") || eat(scanner, "#")) {
            return Err(scanner.expected("`solid`, `facet` or `endsolid`"));
        }
        skip_name(scanner);
    }
    Ok(damage.or_else(|| open.map(|_| unended(*scanner))))
}

/// A name runs to the end of the line, or to the first facet of a file that is all on one line.
fn skip_name(scanner: &mut Scanner) {
    while scanner.more_on_line() {
        let mut ahead = *scanner;
        if eat(&mut ahead, "facet") && ahead.more_on_line() && eat(&mut ahead, "normal") {
            return;
        }
        scanner.word();
    }
}

fn facet(scanner: &mut Scanner, welder: &mut Welder, corners: &mut Vec<u32>) -> Result<()> {
    if eat(scanner, "normal") {
        // The values are skipped unread, since exporters spell a NaN in many ways.
        for _ in 0..3 {
            if scanner.more() && !eat(&mut scanner.clone(), "outer") {
                scanner.word();
            }
        }
    }
    if !(eat(scanner, "outer") && eat(scanner, "loop")) {
        return Err(scanner.expected("`outer loop`"));
    }
    skip_remark(scanner);
    corners.clear();
    while eat(scanner, "vertex") {
        let mut position = [0.0; 3];
        for value in &mut position {
            scanner.more();
            *value = scanner.number()?;
        }
        corners.push(welder.index(position.into()));
    }
    if corners.len() < 3 {
        return Err(scanner.expected("`vertex`"));
    }
    require_end(scanner, "loop")?;
    welder.surface.add_face(corners);
    require_end(scanner, "facet")
}

/// Steps over a keyword in any letter case, if it comes next.
#[inline(always)]
fn eat(scanner: &mut Scanner, keyword: &str) -> bool {
    scanner.more() && scanner.eat_any_case(keyword)
}

/// Steps over `end` and a keyword, as one word or as two.
#[inline(always)]
fn eat_end(scanner: &mut Scanner, keyword: &str) -> bool {
    scanner.more();
    let mut ahead = *scanner;
    let found = ahead.eat_any_case("end") && ahead.more_on_line() && ahead.eat_any_case(keyword);
    if found {
        *scanner = ahead;
    }
    found
}

#[inline(always)]
fn require_end(scanner: &mut Scanner, keyword: &str) -> Result<()> {
    if !eat_end(scanner, keyword) {
        return Err(scanner.expected(format_args!("`end{keyword}`")));
    }
    skip_remark(scanner);
    Ok(())
}

/// Steps over the words that some writers put after a keyword, as far as the next keyword.
#[inline(always)]
fn skip_remark(scanner: &mut Scanner) {
    while scanner.more_on_line() && !is_at_keyword(*scanner) {
        scanner.word();
    }
}

#[cold]
fn is_at_keyword(scanner: Scanner) -> bool {
    let is_followed = |keyword, next: fn(Scanner) -> bool| {
        let mut ahead = scanner;
        ahead.eat_any_case(keyword) && ahead.more() && next(ahead)
    };
    ["facet", "solid"].iter().any(|keyword| eat_end(&mut scanner.clone(), keyword))
        || is_followed("vertex", |next| fast_float2::parse_partial::<f64, _>(next.rest()).is_ok())
        || is_followed("facet", |mut next| eat(&mut next, "normal") || eat(&mut next, "outer"))
}
