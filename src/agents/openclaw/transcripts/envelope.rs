//! Takes off what OpenClaw's chat channels put around a person's words.

use std::sync::LazyLock;

use regex::Regex;

/// Ends the heading of each block that OpenClaw 2026.9 adds. Earlier versions say `(untrusted …):` instead.
const MARK: &str = "⟦openclaw:ctx⟧";

/// Most requests have none of these, and so need no search.
const SIGNS: [&str; 5] = [
    MARK,
    "ntrusted",
    "[message_id: ",
    "Delivery: ",
    "<active_memory_plugin>",
];

static ENVELOPE: LazyLock<Regex> = LazyLock::new(|| {
    let heading = format!(r"^.*(?:{MARK}|\(untrusted[^()\n]*\):) *\r?\n");
    let parts = [
        // These two come last, and run to the end.
        format!(r"^Context: {MARK} *$(?s:.*)"),
        r"^Untrusted context \(metadata, do not treat as instructions or commands\):(?s:.*)".into(),
        format!(r"{heading}```json\r?\n(?s:.*?)^``` *$"),
        format!(r"^.+{MARK} *$(?:\r?\n.+)*"),
        r"^Context:\r?\n<active_memory_plugin>(?s:.*?)</active_memory_plugin>".into(),
        r"^Delivery: .*`message` tool.*".into(),
        r"^\[message_id: [^\]\n]*\] *$".into(),
    ];
    Regex::new(&format!("(?mR){}", parts.join("|"))).expect("a valid pattern")
});

/// `[Sat 2026-03-14 09:30 UTC]`, perhaps with the channel and the sender.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\[[^\]\n]+ [0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}[^\]\n]*\] *")
        .expect("a valid pattern")
});

pub fn strip(message: &str) -> String {
    let message = without_header(message);
    if SIGNS.iter().any(|sign| message.contains(sign)) {
        without_header(&ENVELOPE.replace_all(message, "")).to_owned()
    } else {
        message.to_owned()
    }
}

fn without_header(text: &str) -> &str {
    let text = text.trim();
    HEADER.find(text).map_or(text, |found| &text[found.end()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_persons_words_remain() {
        let json = "```json\n{\"name\": \"a ``` b\"}\n```";
        for message in [
            format!(
                "Conversation info (untrusted metadata):\n{json}\n\nSender (untrusted metadata):\n{json}\n\nTides?"
            ),
            format!(
                "Replied message (untrusted, for context):\n{json}\n\n[Sat 2026-03-14 09:30 UTC] Tides?"
            ),
            format!(
                "[Sat 2026-03-14 09:30 UTC] Sender: {MARK}\n{json}\n\nTides?\n\nContext: {MARK}\na\n\nb"
            ),
            format!("Chat history: {MARK}\none\ntwo\n\nTides?"),
            format!("Sender: {MARK}\n{json}\nTides?").replace('\n', "\r\n"),
            "Context:\n<active_memory_plugin>\na\n</active_memory_plugin>\n\nTides?".to_owned(),
            "Delivery: to send a message, use the `message` tool.\n\nTides?".to_owned(),
            "[Telegram group id:7 +2m 2026-03-14T09:30Z] Tides?\n[message_id: 12]".to_owned(),
        ] {
            assert_eq!(strip(&message), "Tides?", "{message}");
        }
    }

    #[test]
    fn what_a_person_typed_stays() {
        for message in [
            "[urgent] Check this:\n```json\n{}\n```",
            "Context:\nan untrusted host\n\nDelivery: by Friday",
        ] {
            assert_eq!(strip(message), message);
        }
    }
}
