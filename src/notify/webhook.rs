//! Each webhook service's body, signature, limits and way of saying no.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, Mac};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;
use sha2::Sha256;

use super::plain;
use crate::base::http::{self, Response};
use crate::base::{Host, Text};

/// The longest `Retry-After` that is waited for, since the scan's lock is held.
const PATIENCE: Duration = Duration::from_secs(5);

/// Feishu gives this code when all its bots are busy, as on the hour. These are the waits before each new try.
const FEISHU_BUSY: i64 = 11232;
const BUSY_WAITS: [Duration; 3] = [
    Duration::from_secs(1),
    Duration::from_secs(3),
    Duration::from_secs(8),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Json,
    Slack,
    Feishu,
    WeCom,
    DingTalk,
}

impl Service {
    /// Of the encoded text of one message.
    pub fn most_bytes(self) -> usize {
        match self {
            Self::Json => usize::MAX,
            Self::Slack | Self::DingTalk => 4000,
            // The limit is 20 KB for the whole body, in which JSON's escapes can double the text.
            Self::Feishu => 9000,
            Self::WeCom => 2048,
        }
    }

    /// Between two messages.
    pub fn pause(self) -> Duration {
        match self {
            Self::Slack => Duration::from_secs(1),
            Self::Feishu => Duration::from_millis(250),
            Self::Json | Self::WeCom | Self::DingTalk => Duration::ZERO,
        }
    }

    pub fn encode(self, text: &str) -> String {
        let text = plain::defuse(text);
        if self == Self::Slack {
            text.replace('&', "&amp;")
        } else {
            text
        }
    }

    fn explain(self, code: i64) -> Text {
        match (self, code) {
            (Self::Feishu, FEISHU_BUSY)
            | (Self::WeCom, 45009)
            | (Self::DingTalk, 130101 | 410100) => {
                text!(" (too many messages)", "（发送过于频繁）")
            }
            (Self::Feishu, 19021 | 19022 | 19024) | (Self::DingTalk, 310000) => text!(
                " (the bot's security settings: check `key`, `keyword`, the clock, and the bot's allowed IPs)",
                "（未通过机器人的安全设置：请检查 `key`、`keyword`（关键词）、系统时间和 IP 白名单）"
            ),
            _ => Text::default(),
        }
    }
}

pub struct Hook<'a> {
    pub service: Service,
    pub url: &'a str,
    pub key: Option<&'a str>,
    /// The operator's own words, which go before the text exactly as they are.
    pub heading: &'a str,
    pub timeout: Duration,
}

#[derive(Default, Deserialize)]
struct Answer {
    code: Option<i64>,
    errcode: Option<i64>,
    /// What Feishu's older bots have in place of `code`.
    #[serde(rename = "StatusCode")]
    status_code: Option<i64>,
}

impl Hook<'_> {
    pub fn post(&self, host: &Host, text: &str) -> Result<(), Text> {
        let attempt = || {
            let (url, body) = self.request(
                &(self.heading.to_owned() + &self.service.encode(text)),
                host.now().timestamp().as_millisecond(),
            );
            http::post_json(host, &url, &[], &body, self.timeout)
        };
        let mut response = attempt()?;
        if let Some(wait) = response
            .retry_after
            .filter(|&wait| response.status == 429 && wait <= PATIENCE)
        {
            std::thread::sleep(wait);
            response = attempt()?;
        }
        for wait in BUSY_WAITS {
            if self.service != Service::Feishu || self.code(&response) != Some(FEISHU_BUSY) {
                break;
            }
            std::thread::sleep(wait);
            response = attempt()?;
        }
        self.judge(&response)
    }

    /// The address and the body.
    fn request(&self, text: &str, milliseconds: i64) -> (String, String) {
        let mut url = self.url.to_owned();
        let mut body = match self.service {
            Service::Json => json!({"schema": 1, "text": text}),
            Service::Slack => {
                json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
            }
            Service::Feishu => json!({"msg_type": "text", "content": {"text": text}}),
            Service::WeCom | Service::DingTalk => {
                json!({"msgtype": "text", "text": {"content": text}})
            }
        };
        match (self.service, self.key) {
            (Service::Feishu, Some(key)) => {
                let seconds = milliseconds / 1000;
                body["timestamp"] = seconds.to_string().into();
                body["sign"] = sign(&format!("{seconds}\n{key}"), "").into();
            }
            (Service::DingTalk, Some(key)) => {
                let signature = sign(key, &format!("{milliseconds}\n{key}"));
                let joint = if url.contains('?') { '&' } else { '?' };
                let signature = utf8_percent_encode(&signature, NON_ALPHANUMERIC);
                url = format!("{url}{joint}timestamp={milliseconds}&sign={signature}");
            }
            _ => {}
        }
        (url, body.to_string())
    }

    /// Only numbers are taken from a reply, because its words may repeat the address in any encoding.
    fn code(&self, response: &Response) -> Option<i64> {
        // A reply that is not JSON has no code, and so confirms nothing.
        let answer: Answer = serde_json::from_str(&response.body).unwrap_or_default();
        match self.service {
            Service::Json => Some(0),
            Service::Slack => (response.body.trim() == "ok").then_some(0),
            Service::Feishu => answer.code.or(answer.status_code),
            Service::WeCom | Service::DingTalk => answer.errcode,
        }
    }

    fn judge(&self, response: &Response) -> Result<(), Text> {
        match (response.status, self.code(response)) {
            (200..300, Some(0)) => Ok(()),
            (_, Some(code)) if code != 0 => {
                let meaning = self.service.explain(code);
                Err(
                    text!("the service answered with error {code}{meaning}", "服务返回错误码 {code}{meaning}"; meaning),
                )
            }
            (200..300, _) => Err(text!(
                "the reply does not confirm it (does `kind` match the address?)",
                "响应未确认送达（`kind` 与地址是否匹配？）"
            )),
            (429, _) => Err(text!(
                "HTTP 429 (too many messages)",
                "HTTP 429（发送过于频繁）"
            )),
            (status, _) => Err(text!(
                "the service answered HTTP {status}",
                "服务返回 HTTP {status}"
            )),
        }
    }
}

/// HMAC-SHA256 in Base64.
fn sign(key: &str, message: &str) -> String {
    // HMAC takes a key of any length.
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes());
    mac.map(|mac| STANDARD.encode(mac.chain_update(message).finalize().into_bytes()))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values come from Python's `hmac`.
    #[test]
    fn each_service_signs_in_its_own_way() {
        let request = |service| {
            Hook {
                service,
                url: "hook?a=b",
                key: Some("SECkey"),
                heading: "",
                timeout: PATIENCE,
            }
            .request("hi", 1_700_000_000_123)
        };
        assert!(request(Service::Feishu).1.ends_with(
            r#""timestamp":"1700000000","sign":"X3PRhuTg+jduG7PhnBDPB3AdIjFS67kt0BWmF47Vh8c="}"#
        ));
        assert_eq!(
            request(Service::DingTalk).0,
            "hook?a=b&timestamp=1700000000123&sign=0TVkYRBCO7MqlH0UoVlUcu2w8GSt%2BXXc%2FOGTtHfVRno%3D"
        );
    }
}
