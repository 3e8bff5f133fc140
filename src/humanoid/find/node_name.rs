//! Parses a node's name into a side, words and a number, whatever its style: `mixamorig:LeftUpLeg`, `DEF-thigh.L`,
//! `thigh_l` or `lThigh`.

use crate::humanoid::Side;

/// Words that rigging tools add to every bone, and that say nothing about which bone it is.
const NOISE_WORDS: &[&str] = &[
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
const HELPER_WORDS: &[&str] = &[
    "control", "ctrl", "end", "hair", "ik", "leaf", "mch", "nub", "pole", "roll", "sec", "target", "tip", "top",
    "twist",
];

/// A node's name, taken apart.
#[derive(Default)]
pub struct NodeName {
    /// The side of the body that the name gives, if any.
    pub side: Option<Side>,
    /// The words in lower case, without the side, the numbers and the noise words.
    pub words: Vec<String>,
    /// The first run of digits after the last word, with any leading zeros. It is empty if there is none.
    pub number: String,
    /// Whether the name has one of the [`HELPER_WORDS`].
    pub is_helper: bool,
}

/// `name` without a prefix such as `mixamorig:` or `Armature|`.
pub fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

impl NodeName {
    pub fn parse(name: &str) -> Self {
        let mut parsed = Self::default();
        for token in tokenise(without_namespace(name)) {
            parsed.add_token(&token);
        }
        parsed
    }

    /// Records the next token of the name as a side, a number or a word.
    fn add_token(&mut self, token: &str) {
        // A name that is all in one case, such as `mixamoriglefthand`, is one token. Known prefixes are split off it.
        for prefix in ["mixamorig", "left", "right"] {
            if let Some(rest) = token.strip_prefix(prefix)
                && !rest.is_empty()
            {
                self.add_token(prefix);
                self.add_token(rest);
                return;
            }
        }
        match token {
            "l" | "left" => self.side = Some(Side::Left),
            "r" | "right" => self.side = Some(Side::Right),
            _ if NOISE_WORDS.contains(&token) => {}
            _ if token.starts_with(|letter: char| letter.is_ascii_digit()) => {
                if self.number.is_empty() {
                    self.number = token.into();
                }
            }
            _ => {
                self.is_helper |= HELPER_WORDS.contains(&token);
                self.words.push(token.into());
                self.number.clear();
            }
        }
    }

    /// If the last words of the name, run together, spell `term`, returns how many words come before them.
    pub fn words_before(&self, term: &str) -> Option<usize> {
        (0..self.words.len()).find(|&start| self.words[start..].iter().flat_map(|word| word.chars()).eq(term.chars()))
    }

    /// Whether any one word of the name contains `term`.
    pub fn mentions(&self, term: &str) -> bool {
        self.words.iter().any(|word| word.contains(term))
    }
}

/// Splits `name` into lower-case tokens: at punctuation, at the capitals of camel case, and around runs of digits.
fn tokenise(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().collect();
    let mut tokens = vec![String::new()];
    for (index, &character) in characters.iter().enumerate() {
        let previous = characters[index.saturating_sub(1)];
        let next_is_lowercase = characters.get(index + 1).is_some_and(|next| next.is_lowercase());
        // The U starts a word both in `lUpper` and in `LUpper`, but not in `LUPPER`.
        let starts_word = character.is_uppercase() && (previous.is_lowercase() || next_is_lowercase);
        let at_edge_of_number = character.is_ascii_digit() != previous.is_ascii_digit();
        let is_punctuation = !character.is_alphanumeric();
        if starts_word || at_edge_of_number || is_punctuation {
            tokens.push(String::new());
        }
        if !is_punctuation && let Some(token) = tokens.last_mut() {
            token.extend(character.to_lowercase());
        }
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_gives_the_same_words() {
        let names = [
            "mixamorig:LeftUpperArm",
            "DEF-upper_arm.L",
            "upperarm_l",
            "J_Bip_L_UpperArm",
            "Bip01 L UpperArm",
            "lUpperArm.001",
            "LUpperArm",
            "MIXAMORIGLEFTUPPERARM",
        ];
        for name in names {
            let parsed = NodeName::parse(name);
            assert_eq!(parsed.side, Some(Side::Left), "{name}");
            assert_eq!(parsed.words_before("upperarm"), Some(0), "{name}");
        }
    }
}
