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
    "d",
    "def",
    "f",
    "j",
    "jnt",
    "joint",
    "mixamorig",
    "skeleton",
    "stretch",
    "valve",
    "x",
];
/// Words that mark a node as something other than a main bone.
const HELPER_WORDS: &[&str] = &[
    "control", "ctrl", "end", "hair", "ik", "leaf", "mch", "nub", "pole", "roll", "sec", "target", "tip", "top",
    "twist",
];

/// The words of MikuMikuDance's (MMD's) Japanese names, in English. Each comes before any word that is a part of it.
const JAPANESE_WORDS: &[(&str, &str)] = &[
    ("左", "left"),
    ("右", "right"),
    ("下半身", "hips"),
    ("上半身", "spine"),
    ("手首", "wrist"),
    ("足首", "ankle"),
    ("首", "neck"),
    ("頭", "head"),
    ("両目", "control"),
    ("目", "eye"),
    ("あご", "jaw"),
    ("顎", "jaw"),
    ("肩", "clavicle"),
    ("腕", "upperarm"),
    ("ひじ", "elbow"),
    ("肘", "elbow"),
    ("つま先", "toe"),
    ("足先EX", "toe"),
    ("足", "thigh"),
    ("ひざ", "knee"),
    ("膝", "knee"),
    ("親指", "thumb"),
    ("人差指", "index"),
    ("人指", "index"),
    ("中指", "middle"),
    ("薬指", "ring"),
    ("小指", "little"),
    ("捩", "twist"),
    ("先", "end"),
    ("髪", "hair"),
    ("スカート", "skirt"),
    ("袖", "sleeve"),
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
        for token in tokenise(&in_english(without_namespace(name))) {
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

/// `name` with MMD's words translated, and with its full-width letters and digits as ASCII.
fn in_english(name: &str) -> String {
    const FULL_WIDTH: std::ops::RangeInclusive<char> = '！'..='～';
    const DISTANCE_FROM_ASCII: u32 = '！' as u32 - '!' as u32;

    if name.is_ascii() {
        return name.to_owned();
    }
    let narrowed = |letter: char| {
        if FULL_WIDTH.contains(&letter) { char::from((letter as u32 - DISTANCE_FROM_ASCII) as u8) } else { letter }
    };
    let name: String = name.chars().map(narrowed).collect();
    JAPANESE_WORDS.iter().fold(name, |name, (japanese, english)| name.replace(japanese, &format!(" {english} ")))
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
            "左腕",
            "腕.L",
        ];
        for name in names {
            let parsed = NodeName::parse(name);
            assert_eq!(parsed.side, Some(Side::Left), "{name}");
            assert_eq!(parsed.words_before("upperarm"), Some(0), "{name}");
        }
    }
}
