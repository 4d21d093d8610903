//! Connects to an S3-compatible bucket. Credentials come from the settings or the environment and nowhere else:
//! object_store would otherwise ask the cloud's metadata service.

use std::time::Duration;

use object_store::aws::AmazonS3Builder;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, ObjectStore, RetryConfig};
use reqwest::header::{HeaderMap, HeaderValue};

use super::provider::Provider;
use crate::base::{Error, Host, Result, Text, http};
use crate::commands::sync::failure::failure;
use crate::settings::{Secret, Settings};

const ENDPOINT_VARIABLES: [&str; 3] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
const REGION_VARIABLES: [&str; 2] = ["AWS_REGION", "AWS_DEFAULT_REGION"];

pub struct Connection {
    pub store: Box<dyn ObjectStore>,
    /// For a service without `If-None-Match`: a client whose every write forbids overwriting.
    pub creator: Option<Box<dyn ObjectStore>>,
}

pub fn connect(host: &Host, settings: &Settings, scheme: &str, rest: &str) -> Result<Connection> {
    http::choose_cryptography();
    let config = &settings.sync;
    let (endpoint, location) = match (scheme, rest.split_once('/')) {
        ("s3", _) => (
            setting_or_variable(&config.endpoint, host, &ENDPOINT_VARIABLES),
            rest,
        ),
        ("http" | "https", Some((server, location))) => {
            (Some(format!("{scheme}://{server}")), location)
        }
        _ => return Err(malformed()),
    };
    let (bucket, prefix) = location.split_once('/').unwrap_or((location, ""));
    let region =
        setting_or_variable(&config.region, host, &REGION_VARIABLES).unwrap_or("us-east-1".into());
    // object_store panics on what cannot go in a request.
    if !is_name(bucket)
        || !is_name(&region)
        || prefix.contains(['?', '#'])
        || !endpoint.as_deref().is_none_or(is_endpoint)
    {
        return Err(malformed());
    }
    let provider = Provider::new(endpoint.as_deref(), bucket, &region, config.virtual_hosted);
    if !is_endpoint(&provider.endpoint) {
        return Err(malformed());
    }
    let options = ClientOptions::new()
        .with_allow_http(provider.endpoint.starts_with("http://"))
        .with_timeout(Duration::from_secs(300));
    let mut builder = AmazonS3Builder::new()
        .with_endpoint(provider.endpoint)
        .with_virtual_hosted_style_request(provider.is_virtual_hosted)
        .with_bucket_name(bucket)
        .with_region(region)
        .with_access_key_id(credential(
            host,
            settings,
            &config.access_key,
            "AWS_ACCESS_KEY_ID",
        )?)
        .with_secret_access_key(credential(
            host,
            settings,
            &config.secret_key,
            "AWS_SECRET_ACCESS_KEY",
        )?)
        .with_retry(RetryConfig {
            max_retries: 3,
            retry_timeout: Duration::from_secs(60),
            ..RetryConfig::default()
        });
    if config.access_key.is_none() && host.var("AWS_SESSION_TOKEN").is_some() {
        builder = builder.with_token(credential(host, settings, &None, "AWS_SESSION_TOKEN")?);
    }
    let client = |options: ClientOptions| -> Result<Box<dyn ObjectStore>> {
        let store = builder.clone().with_client_options(options).build();
        let store = store.map_err(|error| failure(location, &error))?;
        Ok(Box::new(PrefixStore::new(store, prefix)))
    };
    let creator = provider.forbid_overwrite.map(|header| {
        let mut headers = HeaderMap::new();
        headers.insert(header, HeaderValue::from_static("true"));
        client(options.clone().with_default_headers(headers))
    });
    Ok(Connection {
        creator: creator.transpose()?,
        store: client(options)?,
    })
}

fn setting_or_variable(
    setting: &Option<String>,
    host: &Host,
    variables: &[&str],
) -> Option<String> {
    let from_environment = || variables.iter().find_map(|name| host.var(name));
    setting
        .as_deref()
        .or_else(from_environment)
        .map(str::to_owned)
}

fn credential(
    host: &Host,
    settings: &Settings,
    setting: &Option<Secret>,
    variable: &str,
) -> Result<String> {
    let secret = setting.clone().unwrap_or(Secret::Env {
        env: variable.to_owned(),
    });
    let value = secret.reveal(host, &settings.origin);
    value.and_then(header_safe).map_err(|cause| {
        Error::usage(text!(
            "the bucket needs credentials: {cause}. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or `access_key` and `secret_key` under [sync].",
            "访问存储桶需要凭据：{cause}。请设置 AWS_ACCESS_KEY_ID 和 AWS_SECRET_ACCESS_KEY，或 [sync] 的 `access_key` 和 `secret_key`。";
            cause
        ))
    })
}

fn malformed() -> Error {
    Error::usage(text!(
        "a store is a folder, s3://BUCKET/PREFIX or https://HOST/BUCKET/PREFIX, with no login or query in its address.",
        "存储应为文件夹、s3://桶/前缀 或 https://主机/桶/前缀，地址中不能含登录信息或查询参数。"
    ))
}

fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    !name.is_empty() && name.chars().all(is_allowed)
}

fn is_endpoint(url: &str) -> bool {
    !url.contains(['@', '?', '#']) && is_http_url(url)
}

fn is_http_url(url: &str) -> bool {
    let is_whole = |uri: reqwest::Url| matches!(uri.scheme(), "http" | "https") && uri.has_host();
    // This parser accepts and mends addresses on which object_store's parser panics.
    url.bytes()
        .all(|byte| byte.is_ascii_graphic() && !b"\\\"<>`{}|^".contains(&byte))
        && !url.contains(":///")
        && url.contains("://")
        && url.parse().is_ok_and(is_whole)
}

fn header_safe(value: String) -> std::result::Result<String, Text> {
    let is_safe = value.bytes().all(|byte| byte.is_ascii_graphic());
    is_safe.then_some(value).ok_or_else(|| {
        text!(
            "a key holds a space or another odd character",
            "密钥中含有空格或其他异常字符"
        )
    })
}
