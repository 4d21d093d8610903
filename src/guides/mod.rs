//! A guide's content, and the folder of guides with its README and page.

pub mod adopt;
pub mod compose;
pub mod decide;
pub mod folder;
pub mod index;
pub mod ledger;
pub mod page;
pub mod plan;
pub mod readme;
pub mod templates;
pub mod tips;
