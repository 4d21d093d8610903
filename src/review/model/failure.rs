//! The ways in which a question gets no answer.

use crate::base::Text;

/// How providers say that their content filter stopped a prompt.
const FILTER_MARKS: [&str; 6] = [
    "data_inspection_failed",
    "inappropriate content",
    "content exists risk",
    "content_filter",
    "content_policy_violation",
    "invalid_prompt",
];

#[derive(Debug)]
pub enum Failure {
    /// This run has made all the calls that it may.
    CallsUsed,
    /// Stop asking. It may work another time.
    Unreachable(Text),
    /// This one prompt got no usable answer. Others may.
    BadReply(Text),
}

impl Failure {
    pub fn describe(&self) -> Text {
        match self {
            Self::CallsUsed => text!(
                "this run reached `max_calls`; later runs go on",
                "本次运行已达到 `max_calls`，之后的运行会继续"
            ),
            Self::Unreachable(cause) | Self::BadReply(cause) => cause.clone(),
        }
    }
}

/// A failure, or a refusal that only the run's other questions can explain.
pub enum Miss {
    /// The model or a filter objects to what the prompt says.
    Filtered,
    /// For no reason that is known.
    Refused(Text),
    Failed(Failure),
}

impl From<Failure> for Miss {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub fn blames_content(error: &str) -> bool {
    let error = error.to_lowercase();
    FILTER_MARKS.iter().any(|mark| error.contains(mark))
}
