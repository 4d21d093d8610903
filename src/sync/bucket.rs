//! A folder or an S3-compatible bucket, as plain blocking calls. Credentials come from the settings or the
//! environment and nowhere else: object_store would otherwise ask the cloud's metadata service.

use std::time::Duration;

use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, ObjectStore, ObjectStoreExt, PutMode, RetryConfig};

use crate::base::hash::Fingerprint;
use crate::base::{Error, Host, Result, Text, escape, json, words};
use crate::settings::{Secret, Settings};

pub struct Bucket {
    /// A URL or an absolute path. It holds no secret.
    pub address: String,
    store: Box<dyn ObjectStore>,
    runtime: tokio::runtime::Runtime,
}

impl Bucket {
    /// `address` is a URL, or a path that is absolute. A folder is made only with `create`.
    pub fn open(host: &Host, settings: &Settings, address: &str, create: bool) -> Result<Self> {
        let (address, store): (String, Box<dyn ObjectStore>) = match address.split_once("://") {
            Some(("file", path)) => return Self::open(host, settings, path, create),
            Some((scheme, rest)) => (address.trim_end_matches('/').to_owned(), s3(host, settings, scheme, rest)?),
            None => {
                let dir = host.absolute(address);
                if create {
                    std::fs::create_dir_all(&dir).map_err(|error| Error::writing(&dir, error))?;
                }
                let real = dir.canonicalize().map_err(|error| Error::reading(&dir, error))?;
                let store = LocalFileSystem::new_with_prefix(&real).map_err(|error| Error::reading(&dir, error))?;
                (json::path(&real), Box::new(store.with_fsync(true)))
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self { runtime: runtime.map_err(|error| failure(&address, &error))?, address, store })
    }

    /// `None` if there is no such object.
    pub fn get(&self, key: &[&str], most_bytes: u64) -> Result<Option<Vec<u8>>> {
        let read = async {
            let object = self.store.get(&path(key)).await?;
            if object.meta.size > most_bytes { Ok(None) } else { object.bytes().await.map(Some) }
        };
        match self.runtime.block_on(read) {
            Ok(Some(bytes)) => Ok(Some(bytes.into())),
            Ok(None) => {
                Err(self.unusable(key, text!("it is larger than {most_bytes} bytes", "超过 {most_bytes} 字节")))
            }
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(failure(&self.address, &error)),
        }
    }

    /// Returns `false`, and writes nothing, if the object exists.
    pub fn create(&self, key: &[&str], content: String) -> Result<bool> {
        match self.runtime.block_on(self.store.put_opts(&path(key), content.into(), PutMode::Create.into())) {
            Ok(_) => Ok(true),
            Err(object_store::Error::AlreadyExists { .. } | object_store::Error::Precondition { .. }) => Ok(false),
            Err(error) => Err(failure(&self.address, &error)),
        }
    }

    pub fn overwrite(&self, key: &[&str], content: String) -> Result<()> {
        self.runtime
            .block_on(self.store.put(&path(key), content.into()))
            .map(drop)
            .map_err(|error| failure(&self.address, &error))
    }

    /// The sorted names of the objects and folders directly below `key`.
    pub fn list(&self, key: &[&str]) -> Result<Vec<String>> {
        let listed = self
            .runtime
            .block_on(self.store.list_with_delimiter(Some(&path(key))))
            .map_err(|error| failure(&self.address, &error))?;
        let keys = listed.objects.iter().map(|object| &object.location).chain(&listed.common_prefixes);
        let name =
            |key: &Key| Some(percent_encoding::percent_decode_str(key.filename()?).decode_utf8().ok()?.into_owned());
        let mut names: Vec<String> = keys.filter_map(name).collect();
        names.sort();
        Ok(names)
    }

    /// Some servers answer a conditional write with success whatever the condition, and two pushes would both win.
    pub fn refuse_unless_conditional(&self, host: &Host) -> Result<()> {
        let name = Fingerprint::of([host.now().to_string(), std::process::id().to_string()]).short();
        let key = ["probes", &name];
        let honoured = self.create(&key, "first".into())? && !self.create(&key, "second".into())?;
        // Credentials that may not delete are a sound choice.
        let _ = self.runtime.block_on(self.store.delete(&path(&key)));
        let address = &self.address;
        honoured.then_some(()).ok_or_else(|| {
            Error::usage(text!(
                "{address} ignores conditional writes, so one push could silently undo another. Use a store that honours If-None-Match, or a folder.",
                "{address} 会忽略条件写入，一次推送可能悄悄覆盖另一次。请改用支持 If-None-Match 的存储或文件夹。"
            ))
        })
    }

    pub fn unusable(&self, key: &[&str], cause: Text) -> Error {
        let (address, key) = (&self.address, path(key));
        Error::incomplete(text!(
            "cannot use {address}/{key}: {cause}. Nothing was taken from it; ask whoever keeps the store.",
            "无法使用 {address}/{key}：{cause}。未采用其中任何内容，请联系存储的维护者。";
            cause
        ))
    }
}

fn path(key: &[&str]) -> Key {
    key.iter().copied().collect()
}

fn s3(host: &Host, settings: &Settings, scheme: &str, rest: &str) -> Result<Box<dyn ObjectStore>> {
    let config = &settings.sync;
    let var = |names: &[&str]| names.iter().find_map(|name| host.var(name)).map(str::to_owned);
    let malformed = || {
        Error::usage(text!(
            "a store is a folder, s3://BUCKET/PREFIX or https://HOST/BUCKET/PREFIX, with no login or query in its address.",
            "存储应为文件夹、s3://桶/前缀 或 https://主机/桶/前缀，地址中不能含登录信息或查询参数。"
        ))
    };
    let (endpoint, location) = match (scheme, rest.split_once('/')) {
        ("s3", _) => (
            config.endpoint.clone().or_else(|| var(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"])),
            rest,
        ),
        ("http" | "https", Some((server, location))) => (Some(format!("{scheme}://{server}")), location),
        _ => return Err(malformed()),
    };
    let (bucket, prefix) = location.split_once('/').unwrap_or((location, ""));
    let region =
        config.region.clone().or_else(|| var(&["AWS_REGION", "AWS_DEFAULT_REGION"])).unwrap_or("us-east-1".into());
    // object_store panics on what cannot go in a request.
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    let is_url = |url: &String| !url.contains(['@', '?', '#']) && is_http_url(url);
    if !is_name(bucket) || !is_name(&region) || prefix.contains(['?', '#']) || !endpoint.iter().all(is_url) {
        return Err(malformed());
    }
    let secret = |setting: &Option<Secret>, name: &str| {
        let value = setting.clone().unwrap_or(Secret::Env { env: name.to_owned() }).reveal(host, &settings.origin);
        value.and_then(header_safe).map_err(|cause| {
            Error::usage(text!(
                "the bucket needs credentials: {cause}. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or `access_key` and `secret_key` under [sync].",
                "访问存储桶需要凭据：{cause}。请设置 AWS_ACCESS_KEY_ID 和 AWS_SECRET_ACCESS_KEY，或 [sync] 的 `access_key` 和 `secret_key`。";
                cause
            ))
        })
    };
    let is_plain = endpoint.as_ref().is_some_and(|url| url.starts_with("http://"));
    let mut builder = AmazonS3Builder::new()
        .with_bucket_name(bucket)
        .with_region(region)
        .with_access_key_id(secret(&config.access_key, "AWS_ACCESS_KEY_ID")?)
        .with_secret_access_key(secret(&config.secret_key, "AWS_SECRET_ACCESS_KEY")?)
        .with_client_options(ClientOptions::new().with_allow_http(is_plain).with_timeout(Duration::from_secs(300)))
        .with_retry(RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(60), ..RetryConfig::default() });
    if config.access_key.is_none() && host.var("AWS_SESSION_TOKEN").is_some() {
        builder = builder.with_token(secret(&None, "AWS_SESSION_TOKEN")?);
    }
    if let Some(endpoint) = endpoint {
        builder = builder.with_endpoint(endpoint.trim_end_matches('/'));
    }
    let store = builder.build().map_err(|error| failure(location, &error))?;
    Ok(Box::new(PrefixStore::new(store, prefix)))
}

fn is_http_url(url: &str) -> bool {
    let is_whole = |uri: ureq::http::Uri| {
        let has_good_port = |authority: &ureq::http::uri::Authority| {
            authority.as_str() == authority.host() || authority.port().is_some()
        };
        matches!(uri.scheme_str(), Some("http" | "https"))
            && uri.authority().is_some_and(|it| !it.host().is_empty() && has_good_port(it))
    };
    url.parse().is_ok_and(is_whole)
}

fn header_safe(value: String) -> std::result::Result<String, Text> {
    let is_safe = value.bytes().all(|byte| byte.is_ascii_graphic());
    is_safe
        .then_some(value)
        .ok_or_else(|| text!("a key holds a space or another odd character", "密钥中含有空格或其他异常字符"))
}

fn failure(address: &str, cause: &dyn std::fmt::Display) -> Error {
    // A server's own words may quote the request, with its key; their code is enough.
    let cause = cause.to_string();
    let code = cause.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<')).map(|(code, _)| code);
    let cause = words::clip(&escape::line(code.unwrap_or(cause.split('<').next().unwrap_or_default())), 300);
    Error::incomplete(text!(
        "cannot use the store {address}: {cause}. Check its address, that the bucket exists, and the credentials; then run again.",
        "无法使用存储 {address}：{cause}。请检查地址、存储桶是否存在以及凭据，然后重试。"
    ))
}
