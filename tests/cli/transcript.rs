//! Writes transcripts in OpenClaw's form.

use serde_json::{Value, json};

use crate::support::Home;

pub const SESSIONS: &str = ".openclaw/agents/main/sessions";

#[derive(Clone)]
pub struct Transcript(pub Vec<Value>);

impl Transcript {
    pub fn new(home: &Home) -> Self {
        Self(vec![
            json!({"type": "session", "version": 4, "cwd": home.path(".openclaw/workspace")}),
        ])
    }

    fn message(mut self, message: Value) -> Self {
        let (id, now) = (self.0.len().to_string(), jiff::Timestamp::now());
        self.0
            .push(json!({"type": "message", "id": id, "timestamp": now, "message": message}));
        self
    }

    pub fn ask(self, text: &str) -> Self {
        self.message(json!({"role": "user", "content": text}))
    }

    pub fn call(self, tool: &str, arguments: Value, text: &str, details: Value) -> Self {
        let id = format!("call-{}", self.0.len());
        let content = json!([{"type": "text", "text": text}]);
        self.message(json!({"role": "assistant", "content": [{"type": "toolCall", "id": id, "name": tool, "arguments": arguments}]}))
            .message(json!({"role": "toolResult", "toolCallId": id, "content": content, "details": details, "isError": false}))
    }

    pub fn read_skill(self, folder: &str, text: &str) -> Self {
        self.call(
            "read",
            json!({"path": format!("~/.openclaw/workspace/skills/{folder}/SKILL.md")}),
            text,
            json!({}),
        )
    }

    pub fn exec(self, command: &str, code: i32, output: &str) -> Self {
        self.call(
            "exec",
            json!({"command": command}),
            output,
            json!({"status": "completed", "exitCode": code}),
        )
    }

    pub fn answer(self, text: &str) -> Self {
        self.message(json!({"role": "assistant", "content": [{"type": "text", "text": text}]}))
    }

    pub fn jsonl(&self) -> String {
        self.0.iter().map(|event| format!("{event}\n")).collect()
    }

    pub fn save(&self, home: &Home, session: &str) {
        home.write(format!("{SESSIONS}/{session}.jsonl"), self.jsonl());
    }
}
