//! One JSON POST. Its errors never hold the address, which may be a secret.

use std::time::Duration;

use super::{Text, limits};

pub struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: String,
}

/// Redirects are not followed, so that nothing goes anywhere but to the address that was configured.
pub fn post_json(url: &str, headers: &[(&str, &str)], body: &str, timeout: Duration) -> Result<Response, Text> {
    let config =
        ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).timeout_global(Some(timeout));
    let request = config.build().new_agent().post(url).header("Content-Type", "application/json; charset=utf-8");
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let mut response = request.send(body).map_err(|error| describe(&error, timeout))?;
    let retry_after = response.headers().get("retry-after").and_then(|value| wait(value.to_str().ok()?));
    let reader = response.body_mut().with_config().limit(limits::REPLY_BYTES).lossy_utf8(true);
    let body = reader.read_to_string().map_err(|error| describe(&error, timeout))?;
    Ok(Response { status: response.status().as_u16(), retry_after, body })
}

/// `Retry-After` is a number of seconds, or a date.
fn wait(value: &str) -> Option<Duration> {
    let until =
        || jiff::fmt::rfc2822::parse(value).ok().map(|date| date.timestamp().duration_since(jiff::Timestamp::now()));
    value.trim().parse().ok().map(Duration::from_secs).or_else(|| Some(until()?.try_into().unwrap_or_default()))
}

fn describe(error: &ureq::Error, timeout: Duration) -> Text {
    let seconds = timeout.as_secs();
    match error {
        ureq::Error::Timeout(_) => text!("there was no answer within {seconds} s", "{seconds} 秒内没有响应"),
        ureq::Error::Io(error) => {
            let kind = error.kind();
            text!("the connection failed ({kind})", "连接失败（{kind}）")
        }
        ureq::Error::HostNotFound => text!("the host was not found", "找不到主机"),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
            text!("the address or the key is malformed", "地址或密钥的格式不对")
        }
        ureq::Error::BodyExceedsLimit(most) => text!("the reply is larger than {most} bytes", "响应超过 {most} 字节"),
        _ => text!("the request failed", "请求失败"),
    }
}
