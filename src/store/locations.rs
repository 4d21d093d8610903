//! Where a scan keeps what it writes.

use std::path::{Path, PathBuf};

use crate::agents::known;
use crate::agents::product::ScanPlaces;
use crate::base::{Error, Host, Result};
use crate::settings::Settings;
use crate::skills::walk::SKILL_FILE;

pub struct Locations {
    pub registry: PathBuf,
    pub guides: PathBuf,
}

impl Locations {
    /// With `own_roots` the registry lives beside the guides, and the home's is never touched.
    pub fn new(
        host: &Host,
        settings: &Settings,
        own_roots: bool,
        out: Option<&Path>,
    ) -> Result<Self> {
        let out = out.map(|out| host.absolute(out));
        let locations = if own_roots {
            let guides = out.unwrap_or_else(|| host.absolute("user-guides"));
            Self {
                registry: guides.join(".skill-registry.json"),
                guides,
            }
        } else {
            let ScanPlaces {
                registry_dir,
                guides_parent,
            } = match known::places_for_scans(host, settings)? {
                Some(places) => places,
                None => ScanPlaces {
                    registry_dir: host.data_dir()?,
                    guides_parent: host.data_dir()?,
                },
            };
            let configured = settings
                .scan
                .out
                .as_ref()
                .map(|out| settings.origin.resolve(host, out));
            let guides = out
                .or(configured)
                .unwrap_or_else(|| guides_parent.join("user-guides"));
            Self {
                registry: registry_dir.join("skill-registry.json"),
                guides,
            }
        };
        if locations.guides.is_file() {
            let guides = locations.guides.display();
            return Err(Error::usage(text!(
                "{guides} is a file, and guides need a folder. Name another with --out.",
                "{guides} 是文件，而指南需要文件夹。请用 --out 另选一处。"
            )));
        }
        if locations.guides.join(SKILL_FILE).exists() {
            let guides = locations.guides.display();
            return Err(Error::usage(text!(
                "{guides} is a skill's folder, so guides cannot go there. Name another with --out.",
                "{guides} 是某个 Skill 的文件夹，不能存放指南。请用 --out 另选一处。"
            )));
        }
        Ok(locations)
    }
}
