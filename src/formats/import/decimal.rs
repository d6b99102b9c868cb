//! A quick way to read the short numbers that make up most of a scene.

/// With no more digits than this, both the digits and their divisor are exact, so the quotient is correctly rounded.
const MOST_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MOST_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// A number such as `-12.5` at the start of a text, and what follows it. An exponent is not part of it.
#[inline(always)]
pub fn short_decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    let (sign, unsigned) = if let [b'-', after @ ..] = text { (-1.0, after) } else { (1.0, text) };
    let mut digits = 0;
    let mut rest = append_digits(&mut digits, unsigned);
    let whole_digits = unsigned.len() - rest.len();
    let mut decimals = 0;
    if let [b'.', fraction @ ..] = rest {
        rest = append_digits(&mut digits, fraction);
        decimals = fraction.len() - rest.len();
    }
    let is_short = (1..=MOST_DIGITS).contains(&(whole_digits + decimals));
    is_short.then(|| (sign * digits as f64 / POWERS_OF_TEN[decimals], rest))
}

/// Gives what follows them.
#[inline(always)]
fn append_digits<'a>(digits: &mut i64, mut text: &'a [u8]) -> &'a [u8] {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        *digits = digits.wrapping_mul(10).wrapping_add((digit - b'0').into());
        text = rest;
    }
    text
}
