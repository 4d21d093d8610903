//! Shares out the memory for skills' text, so that many large files cannot exhaust it.

use super::Skill;
use super::fault::{Fault, FaultKind};

/// The most that one file may keep for all of them to fit in `room`. Small files are never cut for a large one's sake.
pub fn fair_share(mut sizes: Vec<u64>, room: u64) -> u64 {
    sizes.sort_unstable();
    let mut left = room;
    for (done, &size) in sizes.iter().enumerate() {
        let share = left / (sizes.len() - done) as u64;
        if size > share {
            return share;
        }
        left -= size;
    }
    u64::MAX
}

/// Keeps the frontmatter, and the whole lines that fit in `share`.
pub fn cut_to(mut skill: Skill, share: u64) -> Skill {
    if skill.size <= share {
        return skill;
    }
    let within = skill.text.floor_char_boundary(share as usize);
    let line_end = skill.text[..within].rfind('\n').map_or(0, |at| at + 1);
    let end = line_end.max(skill.front.body_start);
    if end < skill.text.len() {
        // A copy, since shrinking in place would leave the memory in pieces.
        skill.text = skill.text[..end].to_owned();
        skill.faults.push(Fault {
            kind: FaultKind::CutShort,
            line: skill.text.lines().count().max(1),
        });
    }
    skill
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_largest_files_give_way() {
        assert_eq!(fair_share(vec![10, 500, 20, 900], 2000), u64::MAX);
        assert_eq!(fair_share(vec![10, 500, 20, 900], 1000), 485);
    }

    #[test]
    fn a_cut_keeps_the_frontmatter_and_whole_lines_and_is_a_fault() {
        let text = "---\nname: tides\ndescription: Tides.\n---\n潮汐一\n潮汐二\n";
        let hash = Skill::sample("tides", text).hash;
        for (share, body) in [(1, ""), (text.len() as u64 - 2, "潮汐一\n")] {
            let skill = cut_to(Skill::sample("tides", text), share);
            assert_eq!(skill.body(), body);
            assert_eq!(skill.hash, hash);
            assert_eq!(skill.faults[0].kind, FaultKind::CutShort);
        }
    }
}
