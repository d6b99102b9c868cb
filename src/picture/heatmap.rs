//! Counts in false colour, with a legend drawn into the picture.

use super::buffer::Picture;
use glam::{UVec2, Vec4, uvec2};

/// The legend's size in dots, which are larger in a larger picture.
const LEGEND: UVec2 = uvec2(96, 17);
const MARGIN: u32 = 2;
/// The dots from one letter to the next.
const PITCH: u32 = 4;

/// Letters of 3 by 5 dots, a row to an octal digit, from the top.
fn glyph(letter: char) -> u16 {
    const DIGITS: [u16; 10] =
        [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];
    match letter {
        '0'..='9' => DIGITS[letter as usize - '0' as usize],
        '+' => 0o02720,
        'E' => 0o74647,
        'P' => 0o65644,
        'S' => 0o34216,
        'T' => 0o72222,
        _ => 0,
    }
}

impl Picture {
    /// Maps counts from 0 to `top` to colours. The legend lies in the bottom left corner, if it fits.
    pub(crate) fn heatmap(size: UVec2, counts: &[u32], top: Option<u32>, title: &str) -> Self {
        let top = top.unwrap_or_else(|| round_top(counts)).max(1);
        let values: Vec<_> = counts.iter().map(|&count| count as f32 / top as f32).collect();
        let mut picture = Self::false_color(size, &values);
        if size.cmpge(LEGEND * uvec2(1, 3)).all() && picture.validate().is_ok() {
            let is_exceeded = counts.iter().any(|&count| count > top);
            picture.draw_legend(title, &format!("{top}{}", if is_exceeded { "+" } else { "" }));
        }
        picture
    }

    fn draw_legend(&mut self, title: &str, end: &str) {
        let dot = (self.size / LEGEND / uvec2(3, 8)).min_element().max(1);
        let top = self.size.y - LEGEND.y * dot;
        let width = self.size.x as usize;
        let mut fill = |first: UVec2, size: UVec2, color: Vec4| {
            for y in top + first.y..top + first.y + size.y {
                self.pixels[y as usize * width + first.x as usize..][..size.x as usize].fill(color);
            }
        };
        fill(UVec2::ZERO, LEGEND * dot, Vec4::new(0.03, 0.03, 0.03, 1.0));

        let length = (LEGEND.x - 2 * MARGIN) * dot;
        let ramp: Vec<_> = (0..length).map(|x| x as f32 / (length - 1) as f32).collect();
        for (x, color) in (MARGIN * dot..).zip(Self::false_color(uvec2(length, 1), &ramp).pixels) {
            fill(uvec2(x, MARGIN * dot), uvec2(1, 6 * dot), color);
        }

        let room = |text: &str| LEGEND.x + 1 - PITCH * text.len() as u32;
        for (text, start) in [("0", MARGIN), (title, room(title) / 2), (end, room(end) - MARGIN)] {
            for (letter, left) in text.chars().zip((start..).step_by(PITCH as usize)) {
                for bit in (0..15).filter(|bit| glyph(letter) >> (14 - bit) & 1 == 1) {
                    fill(uvec2(left + bit % 3, 10 + bit / 3) * dot, UVec2::splat(dot), Vec4::ONE);
                }
            }
        }
    }
}

/// A round number that 99.5% of the counts do not pass, so that a few costly rays do not darken all the rest.
fn round_top(counts: &[u32]) -> u32 {
    if counts.is_empty() {
        return 0;
    }
    let high = *counts.to_vec().select_nth_unstable(counts.len() * 199 / 200).1;
    let unit = 10u32.pow(high.checked_ilog10().unwrap_or(0));
    let step = (if high / unit < 3 { unit / 2 } else { unit }).max(1);
    high.div_ceil(step).saturating_mul(step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_is_round_and_ignores_outliers() {
        let tops =
            [0, 7, 13, 21, 31, 870, u32::MAX].map(|count| round_top(&[vec![count; 999], vec![u32::MAX]].concat()));
        assert_eq!(tops, [0, 7, 15, 25, 40, 900, u32::MAX]);
    }

    #[test]
    fn the_legend_shows_the_colours_of_the_counts_where_it_fits() {
        for size in [uvec2(1, 1), uvec2(95, 200), uvec2(96, 51), uvec2(700, 400)] {
            let picture = Picture::heatmap(size, &vec![u32::MAX; size.element_product() as usize], None, "STEPS");
            let last_row = &picture.pixels[(size.x * (size.y - 1)) as usize..];
            assert_eq!(picture.pixels.contains(&Vec4::ONE), size.x >= 96, "letters at {size}");
            assert_eq!(last_row[0] != picture.pixels[0], size.x >= 96);
        }
    }
}
