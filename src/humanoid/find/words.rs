//! A node's name taken apart, whatever its style: `mixamorig:LeftUpLeg`, `DEF-thigh.L`, `thigh_l`, `lThigh`.

use crate::humanoid::Side;

/// Words that riggers add to every bone.
const NOISE: &[&str] = &[
    "adj",
    "b",
    "base",
    "bend",
    "bind",
    "bip",
    "biped",
    "bn",
    "bone",
    "c",
    "cc",
    "def",
    "f",
    "j",
    "jnt",
    "joint",
    "mixamorig",
    "skeleton",
    "valve",
];
/// Words that mark a node as something other than a main bone.
const HELPERS: &[&str] = &[
    "control", "ctrl", "end", "hair", "ik", "leaf", "mch", "nub", "pole", "roll", "sec", "target", "tip", "top",
    "twist",
];

pub struct Words {
    pub side: Option<Side>,
    /// In lower case, without the side, the numbers and the noise.
    pub words: Vec<String>,
    /// The first run of digits after the last word, as written.
    pub number: String,
    pub is_helper: bool,
}

pub fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

impl Words {
    pub fn new(name: &str) -> Self {
        let mut parsed = Self { side: None, words: Vec::new(), number: String::new(), is_helper: false };
        split(without_namespace(name)).into_iter().for_each(|word| parsed.push(&word));
        parsed
    }

    fn push(&mut self, word: &str) {
        // Names in one case run words together: `mixamoriglefthand`.
        let glued = ["mixamorig", "left", "right"].into_iter().find(|&first| word.starts_with(first) && word != first);
        if let Some(first) = glued {
            self.push(first);
            return self.push(&word[first.len()..]);
        }
        match word {
            "l" | "left" => self.side = Some(Side::Left),
            "r" | "right" => self.side = Some(Side::Right),
            _ if NOISE.contains(&word) => {}
            _ if word.starts_with(|letter: char| letter.is_ascii_digit()) => {
                if self.number.is_empty() {
                    self.number = word.into();
                }
            }
            _ => {
                self.is_helper |= HELPERS.contains(&word);
                self.words.push(word.into());
                self.number.clear();
            }
        }
    }

    /// If the name ends in `term`, how many words come before it.
    pub fn prefix_before(&self, term: &str) -> Option<usize> {
        (0..self.words.len()).find(|&start| self.words[start..].iter().flat_map(|word| word.chars()).eq(term.chars()))
    }

    pub fn mentions(&self, term: &str) -> bool {
        self.words.iter().any(|word| word.contains(term))
    }
}

fn split(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, &letter) in letters.iter().enumerate() {
        let before = letters[at.saturating_sub(1)];
        let starts_lower_run = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let capital = letter.is_uppercase() && (before.is_lowercase() || starts_lower_run);
        if capital || !letter.is_alphanumeric() || letter.is_ascii_digit() != before.is_ascii_digit() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_gives_the_same_words() {
        let names = ["mixamorig:LeftUpperArm", "DEF-upper_arm.L", "upperarm_l", "J_Bip_L_UpperArm", "Bip01 L UpperArm"];
        for name in names.into_iter().chain(["lUpperArm.001", "LUpperArm", "MIXAMORIGLEFTUPPERARM"]) {
            let words = Words::new(name);
            assert_eq!((words.side, words.prefix_before("upperarm")), (Some(Side::Left), Some(0)), "{name}");
        }
    }
}
