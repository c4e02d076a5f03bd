//! This module fits a diff to a harness's screen, so that no one file pushes the others off it.

use crate::text::{clip, counted};

pub const MOST_LINES: usize = 300;
/// With more files, each would get little more than its heading.
pub const MOST_FILES: usize = 24;
const MOST_CHARACTERS: usize = 24_000;
const WIDEST_LINE: usize = 240;

/// `files` has the lines of each file's patch.
pub fn fit(files: Vec<Vec<String>>) -> Vec<String> {
    let clipped =
        |lines: &Vec<String>| lines.iter().take(MOST_LINES).map(|line| clip(line, WIDEST_LINE)).collect();
    let starts: Vec<Vec<String>> = files.iter().map(clipped).collect();
    let lines = shares(starts.iter().map(Vec::len).collect(), MOST_LINES);
    let size = |(start, most): (&Vec<String>, &usize)| start.iter().take(*most).map(String::len).sum();
    let characters = shares(starts.iter().zip(&lines).map(size).collect(), MOST_CHARACTERS);
    let mut shown = Vec::new();
    for (index, start) in starts.into_iter().enumerate() {
        let mut room = characters[index];
        let mut count = 0;
        for line in start.into_iter().take(lines[index]) {
            let Some(left) = room.checked_sub(line.len()) else { break };
            room = left;
            count += 1;
            shown.push(line);
        }
        if count < files[index].len() {
            shown.push(format!(
                "… {} of this file",
                counted((files[index].len() - count) as u64, "more line")
            ));
        }
    }
    shown
}

/// Each gets what it needs or an equal share, and what the small ones leave goes to the large ones.
fn shares(needs: Vec<usize>, mut total: usize) -> Vec<usize> {
    let mut smallest_first: Vec<usize> = (0..needs.len()).collect();
    smallest_first.sort_by_key(|index| needs[*index]);
    let mut shares = vec![0; needs.len()];
    for (served, index) in smallest_first.into_iter().enumerate() {
        shares[index] = needs[index].min(total / (needs.len() - served));
        total -= shares[index];
    }
    shares
}
