//! Mends JSON in which a character was cut in half.
//!
//! JavaScript shortens text by UTF-16 units, and so can leave half of an emoji behind. It writes
//! that as an escape such as `\ud83d`, for which serde_json refuses the whole record.

const REPLACEMENT: &[u8; 6] = br"\ufffd";
const ESCAPE_BYTES: usize = REPLACEMENT.len();

#[derive(PartialEq)]
enum Half {
    First,
    Second,
}

/// Replaces each half that lacks its other half, and says whether there was one.
pub fn mend(json: &mut [u8]) -> bool {
    let mut has_mended = false;
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        let Some(half) = half_at(&json[at..]) else {
            // This also passes over an escaped backslash, which begins no escape.
            at += 2;
            continue;
        };
        let end = at + ESCAPE_BYTES;
        if half == Half::First && may_open_with_second_half(&json[end..]) {
            at = end + ESCAPE_BYTES;
        } else {
            json[at..end].copy_from_slice(REPLACEMENT);
            has_mended = true;
            at = end;
        }
    }
    has_mended
}

fn half_at(json: &[u8]) -> Option<Half> {
    let digits = json.get(..ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    match u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()? {
        0xd800..=0xdbff => Some(Half::First),
        0xdc00..=0xdfff => Some(Half::Second),
        _ => None,
    }
}

/// Where a chunk of a document ends inside a string, the second half may be in the next chunk.
fn may_open_with_second_half(rest: &[u8]) -> bool {
    let is_cut_short = rest.len() < ESCAPE_BYTES && !rest.contains(&b'"');
    is_cut_short || half_at(rest) == Some(Half::Second)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(json: &str) -> String {
        let mut bytes = json.as_bytes().to_vec();
        mend(&mut bytes);
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn either_half_is_replaced_when_it_is_alone() {
        assert_eq!(mended(r#""a\ud83d""#), r#""a\ufffd""#);
        assert_eq!(mended(r#""\ude00b""#), r#""\ufffdb""#);
        assert_eq!(mended(r#""\ud83d\ud83d\ude00""#), r#""\ufffd\ud83d\ude00""#);
    }

    #[test]
    fn a_pair_an_escaped_backslash_and_the_end_of_a_chunk_are_left_alone() {
        for json in [r#""\ud83d\ude00""#, r#""\\ud83d""#, r#""\ud83d\ud"#] {
            assert_eq!(mended(json), json);
        }
    }
}
