//! Carries the avatar's copyright, authors and terms over to an exported GLB.

use anyhow::Result;

use crate::export::gltf_writer::GltfBuilder;
use crate::import::Licence;

/// The keys of [`Licence::terms`] whose value can name a licence, best first. VRM 0.x has `licenseName`, and VRM 1.0
/// has `licenseUrl`.
const NAMING_TERMS: [&str; 4] = ["licenseName", "licenseUrl", "otherLicenseUrl", "license"];

/// Writes `asset.copyright` for any program to show, and the whole licence as `asset.extras.licence`, which our
/// importer reads back. Logs a warning if the licence forbids making or sharing such a copy.
pub fn carry_over(file: &mut GltfBuilder, licence: &Licence) -> Result<()> {
    if let Some(warning) = warning(licence) {
        tracing::warn!("{warning}");
    }
    file.root.asset.copyright = copyright_line(licence);
    file.insert_json("/asset/extras/licence".into(), licence)
}

/// The copyright notice, followed by any authors whom the notice does not name.
fn copyright_line(licence: &Licence) -> Option<String> {
    let notice = licence.copyright.as_deref().unwrap_or_default();
    let unnamed: Vec<&str> =
        licence.authors.iter().map(String::as_str).filter(|author| !notice.contains(author)).collect();
    if unnamed.is_empty() {
        licence.copyright.clone()
    } else if notice.is_empty() {
        Some(unnamed.join(", "))
    } else {
        Some(format!("{notice}; by {}", unnamed.join(", ")))
    }
}

fn warning(licence: &Licence) -> Option<String> {
    let forbidden = licence.prohibitions();
    if forbidden.is_empty() {
        return None;
    }
    let avatar = licence.title.as_ref().map_or("the avatar".to_owned(), |title| format!("the avatar \"{title}\""));
    let name = NAMING_TERMS.iter().find_map(|&term| licence.terms.get(term));
    let name = name.map_or(String::new(), |name| format!(" ({name})"));
    Some(format!(
        "the licence of {avatar}{name} forbids {}, and this GLB holds a modified copy of the avatar; \
         ask its author, or export the motion alone as .vrma or .bvh",
        forbidden.join(" and ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_copyright_line_names_every_author_once() {
        let line = |copyright: Option<&str>, authors: &[&str]| {
            let authors = authors.iter().map(|&author| author.to_owned()).collect();
            copyright_line(&Licence { copyright: copyright.map(str::to_owned), authors, ..Licence::default() })
        };
        assert_eq!(line(Some("2024 Ann"), &["Ann"]).unwrap(), "2024 Ann");
        assert_eq!(line(Some("2024 Ann"), &["Ann", "Bo", "Cy"]).unwrap(), "2024 Ann; by Bo, Cy");
        assert_eq!(line(None, &["Ann", "Bo"]).unwrap(), "Ann, Bo");
        assert_eq!(line(None, &[]), None);
    }
}
