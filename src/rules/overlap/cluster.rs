//! Groups requests by the task that they ask for, with the lexicon that finds overlaps.

use super::lexicon::Lexicon;
use super::vector::Vector;
use crate::settings::Settings;
use crate::text::traditional::fold;

/// A job or service says more about the task than a word, which may be a name or a date.
const TOPIC: f32 = 2.0;
/// The least [`likeness`] of two texts about one task.
pub const SAME_TASK: f32 = 0.5;

/// Positions in `requests`; each joins the group whose first request is most like it.
pub fn cluster(settings: &Settings, requests: &[&str]) -> Vec<Vec<usize>> {
    let lexicon = Lexicon::new(settings);
    let mut groups: Vec<(Vector, Vec<usize>)> = Vec::new();
    for (at, request) in requests.iter().enumerate() {
        let vector = vector_of(&lexicon, request);
        let likeness = groups
            .iter_mut()
            .map(|(first, members)| (first.dot(&vector), members));
        match likeness
            .filter(|(likeness, _)| *likeness >= SAME_TASK)
            .max_by(|a, b| a.0.total_cmp(&b.0))
        {
            Some((_, members)) => members.push(at),
            None => groups.push((vector, vec![at])),
        }
    }
    groups.into_iter().map(|(_, members)| members).collect()
}

/// How much each of `texts` is like `request`, from 0 to 1.
pub fn likeness(settings: &Settings, request: &str, texts: &[impl AsRef<str>]) -> Vec<f32> {
    let lexicon = Lexicon::new(settings);
    let request = vector_of(&lexicon, request);
    texts
        .iter()
        .map(|text| request.dot(&vector_of(&lexicon, text.as_ref())))
        .collect()
}

fn vector_of(lexicon: &Lexicon, text: &str) -> Vector {
    let folded = fold(text);
    let topics = lexicon.topics(&folded);
    let mut keys: Vec<_> = topics
        .iter()
        .map(|mention| (mention.concept, TOPIC * mention.strength))
        .collect();
    lexicon.terms(&folded, topics.iter(), |key| keys.push((key, 1.0)));
    keys.into_iter().collect::<Vector>().normalised(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_task_is_one_group_in_either_language() {
        let requests = [
            "What is the weather in Oslo?",
            "Translate this into French",
            "北京天气",
            "Lima weather forecast",
        ];
        assert_eq!(
            cluster(&Settings::with(""), &requests),
            [vec![0, 2, 3], vec![1]]
        );
    }
}
