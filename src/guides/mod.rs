//! A guide's content, and the folder of guides with its README and page.

mod adopt;
pub mod compose;
mod decide;
pub mod folder;
mod frontmatter;
mod head;
mod index;
pub mod ledger;
mod page;
pub mod plan;
mod readme;
pub mod templates;
mod tips;

use index::Index;
use plan::{Materials, Outcome, Plan, Request};

use crate::base::Result;

/// Works out what the guides folder should hold. It reads that folder, and writes nothing.
pub fn plan(materials: &Materials, request: &Request) -> Result<Plan> {
    let mut plan = decide::plan(materials, request)?;
    let contents = readme::contents(materials, &plan);
    // The page shows every guide, so only a run that went through them all can write it.
    let page = || {
        matches!(request, Request::All)
            .then(|| index::render(materials, &plan, &contents))
            .transpose()
    };
    let (page, readme) = rayon::join(page, || readme::render(materials, &contents));
    let readme = readme?;
    match page? {
        Some(Index::Due(page)) => plan.files.push((index::FILE.to_owned(), page)),
        Some(Index::Edited)
            if plan
                .outcomes
                .values()
                .any(|outcome| *outcome == Outcome::Created) =>
        {
            plan.notes.push(text!(
                "index.html was edited, so it is no longer kept up to date. Delete it to get a new one.",
                "index.html 已被人修改，因此不再更新。删除它即可重新生成。"
            ));
        }
        _ => {}
    }
    plan.notes.extend(readme::lost_marker_note(materials));
    if materials.folder.readme.as_ref() != Some(&readme) {
        plan.files
            .push((materials.folder.readme_name.clone(), readme));
    }
    Ok(plan)
}
