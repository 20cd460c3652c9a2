//! Arabic letters take the forms that join them, as the widths of a font that is made here show.

use engine_core::effects::Font;

use crate::support::Result;

const BEH: u16 = 0x628;
const EM: u16 = 10_000;

/// The advances of the font's glyphs, in their order.
const MISSING: u16 = 7000;
const ISOLATED: u16 = 5000;
const FINAL: u16 = 300;
const INITIAL: u16 = 20;
const MEDIAL: u16 = 1;

fn tag(name: &[u8; 4]) -> [u16; 2] {
    [u16::from_be_bytes([name[0], name[1]]), u16::from_be_bytes([name[2], name[3]])]
}

/// A `GSUB` table whose three features each replace glyph 1, for the Arabic script alone.
fn substitutions() -> Vec<u16> {
    let scripts = [&[1][..], &tag(b"arab"), &[8, 4, 0, 0, 0xffff, 3, 0, 1, 2]].concat();
    let features = [&[3][..], &tag(b"fina"), &[20], &tag(b"init"), &[26], &tag(b"medi"), &[32]].concat();
    let lookups_of_features = [0, 1, 2].map(|lookup| [0, 1, lookup]).concat();
    let lookups = [1, 2, 3].map(|glyphs_on| [1, 0, 1, 8, 1, 6, glyphs_on, 1, 1, 1]).concat();
    [&[1, 0, 10, 34, 72][..], &scripts, &features, &lookups_of_features, &[3, 8, 28, 48], &lookups].concat()
}

/// A TrueType file with one letter, whose outlines are empty.
fn font_file() -> Vec<u8> {
    let tables = [
        (b"GSUB", substitutions()),
        (b"cmap", vec![0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 0, BEH, 0, BEH, 0, 1]),
        (b"glyf", vec![0; 2]),
        (b"head", [&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, EM][..], &[0; 18]].concat()),
        (b"hhea", [&[1, 0, EM][..], &[0; 14], &[5]].concat()),
        (b"hmtx", [MISSING, ISOLATED, FINAL, INITIAL, MEDIAL].map(|advance| [advance, 0]).concat()),
        (b"loca", vec![0; 6]),
        (b"maxp", [&[1, 0, 5][..], &[0; 13]].concat()),
    ];
    let (mut words, mut offset) = (vec![1, 0, 8, 128, 3, 0], 12 + 16 * 8);
    for (name, table) in &tables {
        let length = 2 * table.len() as u16;
        words.extend([&tag(name)[..], &[0, 0, 0, offset, 0, length]].concat());
        offset += length;
    }
    words.extend(tables.into_iter().flat_map(|(_, table)| table));
    words.into_iter().flat_map(u16::to_be_bytes).collect()
}

#[test]
fn arabic_letters_join_alone_and_after_another_script() -> Result {
    let font = Font::new(font_file())?;
    let cases = [
        ("\u{628}", ISOLATED),
        ("\u{628}\u{628}\u{628}\u{628}", INITIAL + 2 * MEDIAL + FINAL),
        ("A\u{628}\u{628}\u{628}", MISSING + INITIAL + MEDIAL + FINAL),
        ("\u{628}A\u{628}", ISOLATED + MISSING + ISOLATED),
    ];
    for (content, advance) in cases {
        assert_eq!((font.measure(content).x * f32::from(EM)).round(), f32::from(advance), "{content}");
    }
    Ok(())
}
