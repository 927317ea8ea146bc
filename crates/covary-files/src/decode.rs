//! Turns bytes into text. A byte-order mark decides, and nothing is guessed.

use std::io::Read;

pub use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub struct Decoded {
    /// Without the mark, and with U+FFFD for whatever is not valid.
    pub text: String,
    pub encoding: &'static Encoding,
    /// The length of the mark in bytes.
    pub mark: usize,
    pub is_valid: bool,
}

/// `unmarked` is the encoding of bytes that have no mark.
pub fn decode(bytes: &[u8], unmarked: &'static Encoding) -> Decoded {
    let (text, encoding, has_errors) = unmarked.decode(bytes);
    let mark = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
    Decoded { text: text.into_owned(), encoding, mark, is_valid: !has_errors }
}

/// The same for a file too large to hold. Bytes that are not valid UTF-8 pass as they are, for the reader to refuse.
pub fn decode_stream<R: Read>(bytes: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}
