//! The one HTTP client. Its errors never hold the address, which may be a secret.

use std::io::Read;
use std::time::Duration;

use reqwest::Url;
use reqwest::blocking::Client;

use super::{Host, Text, limits};

pub struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: String,
}

/// rustls must be told which library to use before any client is built.
#[expect(
    deprecated,
    reason = "the other library, aws-lc, adds post-quantum key exchange and minutes of compiling C"
)]
pub fn choose_cryptography() {
    // It fails only if it was told before.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Redirects are not followed, so that nothing goes anywhere but to the address that was configured.
pub fn post_json(
    host: &Host,
    url: &str,
    headers: &[(&str, &str)],
    body: &str,
    timeout: Duration,
) -> Result<Response, Text> {
    let url = Url::parse(url).map_err(|_| malformed())?;
    let failed =
        |error: reqwest::Error| describe(&error.without_url(), timeout, proxy_variable(host, &url));
    let mut request = client(&url, timeout).map_err(failed)?.post(url.clone());
    request = request.header("Content-Type", "application/json; charset=utf-8");
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let response = request
        .body(body.to_owned())
        .timeout(timeout)
        .send()
        .map_err(failed)?;
    let status = response.status().as_u16();
    log::info!(
        "POST to {}: HTTP {status}",
        url.host_str().unwrap_or_default()
    );
    let retry_after = response
        .headers()
        .get("retry-after")
        .and_then(|value| wait(value.to_str().ok()?));
    let bytes = self::body(response, limits::REPLY_BYTES)?;
    Ok(Response {
        status,
        retry_after,
        body: String::from_utf8_lossy(&bytes).into_owned(),
    })
}

pub fn is_address(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

/// An address less its login and query, either of which may be a secret.
pub fn shown(address: &str) -> String {
    Url::parse(address)
        .map(|url| url.origin().ascii_serialization() + url.path())
        .unwrap_or_default()
}

/// Gets a file of at most `most` bytes. Release pages redirect, so redirects are followed: check what arrives.
pub fn download(host: &Host, url: &str, most: u64) -> Result<Vec<u8>, Text> {
    const REDIRECTS: usize = 10;
    /// The longest silence. The whole file may take longer.
    const PATIENCE: Duration = Duration::from_secs(60);
    let mut url = Url::parse(url).map_err(|_| malformed())?;
    for _ in 0..=REDIRECTS {
        let response = client(&url, PATIENCE)
            .and_then(|client| client.get(url.clone()).send())
            .map_err(|error| {
                describe(&error.without_url(), PATIENCE, proxy_variable(host, &url))
            })?;
        let status = response.status();
        if status.is_success() {
            return body(response, most);
        }
        let location = response.headers().get("location");
        let next = location.and_then(|location| url.join(location.to_str().ok()?).ok());
        let Some(next) = next.filter(|_| status.is_redirection()) else {
            let status = status.as_u16();
            return Err(text!(
                "the server answered HTTP {status}",
                "服务器返回 HTTP {status}"
            ));
        };
        url = next;
    }
    Err(text!(
        "there were more than {REDIRECTS} redirects",
        "重定向超过 {REDIRECTS} 次"
    ))
}

fn body(response: reqwest::blocking::Response, most: u64) -> Result<Vec<u8>, Text> {
    let mut bytes = Vec::new();
    response
        .take(most + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| {
            log::info!("the reply broke off: {}", error.kind());
            text!("the reply broke off", "响应中断")
        })?;
    if bytes.len() as u64 > most {
        return Err(text!(
            "the reply is larger than {most} bytes",
            "响应超过 {most} 字节"
        ));
    }
    Ok(bytes)
}

/// It trusts the platform's certificates, and takes its proxy from the environment.
fn client(url: &Url, timeout: Duration) -> reqwest::Result<Client> {
    choose_cryptography();
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(timeout);
    if is_loopback(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // A local model must work on a machine that has no certificates at all.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build()
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse::<std::net::IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// The variable that names a proxy for this address. Its value may hold a login, so errors give only its name.
fn proxy_variable(host: &Host, url: &Url) -> Option<String> {
    let own = format!("{}_proxy", url.scheme());
    let names = [
        own.to_uppercase(),
        own,
        "ALL_PROXY".to_owned(),
        "all_proxy".to_owned(),
    ];
    names
        .into_iter()
        .find(|name| !is_loopback(url) && host.var(name).is_some())
}

/// `Retry-After` is a number of seconds, or a date.
fn wait(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::parse(value).ok()?;
    Some(
        date.timestamp()
            .duration_since(jiff::Timestamp::now())
            .try_into()
            .unwrap_or_default(),
    )
}

fn malformed() -> Text {
    text!(
        "the address or the key is malformed",
        "地址或密钥的格式不对"
    )
}

fn describe(error: &reqwest::Error, timeout: Duration, proxy: Option<String>) -> Text {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
        error.source()
    });
    let causes = chain
        .clone()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ");
    log::info!("the request failed: {causes}");
    let seconds = timeout.as_secs();
    let cause = if error.is_timeout() {
        text!(
            "there was no answer within {seconds} s",
            "{seconds} 秒内没有响应"
        )
    } else if causes.contains("certificate") {
        text!(
            "the server's certificate is not trusted (a company's own authority can be named in SSL_CERT_FILE)",
            "服务器证书不受信任（企业自有的 CA 可通过 SSL_CERT_FILE 指定）"
        )
    } else if error.is_builder() {
        return malformed();
    } else if causes.contains("dns error") {
        text!("the host was not found", "找不到主机")
    } else if let Some(error) = chain
        .filter_map(|error| error.downcast_ref::<std::io::Error>())
        .next()
    {
        let kind = error.kind();
        text!("the connection failed ({kind})", "连接失败（{kind}）")
    } else {
        text!("the request failed", "请求失败")
    };
    match proxy {
        Some(name) => {
            text!("{cause}, with the proxy in {name} set", "{cause}（已设置 {name} 中的代理）"; cause)
        }
        None => cause,
    }
}
