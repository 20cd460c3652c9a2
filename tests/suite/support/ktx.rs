//! Writes KTX2 files.

/// `VkFormat`s. Basis data has none.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Uastc = 0,
    Rgba8Unorm = 37,
    Rgba8Srgb = 43,
    Rgba16Float = 97,
    Bc1RgbSrgb = 132,
    Bc1Srgb = 134,
}

/// A UASTC block in mode 8, which is one colour.
pub(crate) fn uastc_block(color: [u8; 4]) -> [u8; 16] {
    (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes()
}

pub(crate) fn file(format: Format, side: u32, faces: u32, data: &[u8]) -> Vec<u8> {
    with_mips(format, side, faces, data, 1)
}

/// Gives a file of one mip a key, whose value is text.
pub(crate) fn with_key(mut file: Vec<u8>, key: &str, value: &str) -> Vec<u8> {
    const START: u32 = 160;
    let pair = format!("{key}\0{value}\0");
    let entry = [&(pair.len() as u32).to_le_bytes(), pair.as_bytes()].concat();
    file[START as usize..][..entry.len()].copy_from_slice(&entry);
    file[56..64].copy_from_slice(
        [START, entry.len().next_multiple_of(4) as u32].map(u32::to_le_bytes).as_flattened(),
    );
    file
}

/// Every mip holds the same data.
pub(crate) fn with_mips(format: Format, side: u32, faces: u32, data: &[u8], mips: u32) -> Vec<u8> {
    const DESCRIPTOR_BYTES: u32 = 44;
    const DATA_START: u32 = 256;
    let (model, block, block_bytes) = if format == Format::Uastc { (166, 0x303, 16) } else { (1, 0, 4) };
    let transfer = if format == Format::Rgba8Unorm { 1 } else { 2 };
    let length = data.len() as u32;
    let index: Vec<_> =
        (0..mips).rev().flat_map(|place| [DATA_START + place * length, 0, length, 0, length, 0]).collect();
    let words = [
        &[format as u32, 1, side, side, 0, 0, faces, mips, 0][..],
        &[80 + 24 * mips, DESCRIPTOR_BYTES, 0, 0, 0, 0, 0, 0],
        &index,
        &[DESCRIPTOR_BYTES, 0, 2 | 40 << 16, model | 1 << 8 | transfer << 16, block, block_bytes, 0],
        &[127 << 16 | 3 << 24, 0, 0, u32::MAX],
    ];
    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    file.extend(words.concat().into_iter().flat_map(u32::to_le_bytes));
    file.resize(DATA_START as usize, 0);
    [file, data.repeat(mips as usize)].concat()
}
