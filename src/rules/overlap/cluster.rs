//! Groups requests by the task that they ask for, with the lexicon that finds overlaps.

use super::lexicon::Lexicon;
use super::vector::Vector;
use crate::base::Result;
use crate::settings::Settings;
use crate::text::traditional::fold;

/// A job or service says more about the task than a word, which may be a name or a date.
const TOPIC: f32 = 2.0;
const SAME_TASK: f32 = 0.5;

/// Positions in `requests`; each joins the group whose first request is most like it.
pub fn cluster(settings: &Settings, requests: &[&str]) -> Result<Vec<Vec<usize>>> {
    let lexicon = Lexicon::new(settings)?;
    let mut groups: Vec<(Vector, Vec<usize>)> = Vec::new();
    for (at, request) in requests.iter().enumerate() {
        let folded = fold(request);
        let topics = lexicon.topics(&folded);
        let mut keys: Vec<_> = topics
            .iter()
            .map(|mention| (mention.concept, TOPIC * mention.strength))
            .collect();
        lexicon.terms(&folded, topics.iter(), |key| keys.push((key, 1.0)));
        let vector = keys.into_iter().collect::<Vector>().normalised(0.0);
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
    Ok(groups.into_iter().map(|(_, members)| members).collect())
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
            cluster(&Settings::with(""), &requests).unwrap(),
            [vec![0, 2, 3], vec![1]]
        );
    }
}
