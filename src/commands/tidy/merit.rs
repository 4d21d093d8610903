//! Which of two duplicates is the better, and why.

use std::cmp::Reverse;

use crate::base::Text;

/// What makes one duplicate better than another, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit {
    pub is_kept: bool,
    pub loads: bool,
    pub works: bool,
    pub uses: u32,
    pub is_named: bool,
    pub agents: usize,
    pub is_shipped: bool,
    pub files: usize,
    /// A copy's name tends to be the original's with something added.
    pub brevity: Reverse<usize>,
}

impl Merit {
    pub fn advantage_over(&self, other: &Self) -> Text {
        if self.is_kept != other.is_kept {
            text!("--keep names it", "--keep 指定了它")
        } else if self.loads != other.loads {
            text!("only that one loads", "只有它能加载")
        } else if self.works != other.works {
            text!("only that one works here", "只有它在本机可用")
        } else if self.uses != other.uses {
            text!("it is used more", "它用得更多")
        } else if self.is_named != other.is_named {
            text!("another skill names it", "有其他 Skill 提到它")
        } else if self.agents != other.agents {
            text!("more agents can use it", "能用它的智能体更多")
        } else if self.is_shipped != other.is_shipped {
            text!("it comes with the agent", "它是智能体自带的")
        } else if self.files != other.files {
            text!("it has more supporting files", "它的附带文件更多")
        } else {
            text!(
                "neither is better, and --keep chooses the other",
                "两者不分高下，可用 --keep 改选另一个"
            )
        }
    }
}
