//! A store's errors, in words that hold no key.

use crate::base::Error;
use crate::text::{escape, words};

pub fn failure(address: &str, cause: &dyn std::fmt::Display) -> Error {
    // A server's own words may quote the request, with its key; their code is enough.
    let cause = cause.to_string();
    let code = cause
        .split_once("<Code>")
        .and_then(|(_, rest)| rest.split_once('<'))
        .map(|(code, _)| code);
    let cause = words::clip(
        &escape::line(code.unwrap_or(cause.split('<').next().unwrap_or_default())),
        300,
    );
    Error::incomplete(text!(
        "cannot use the store {address}: {cause}. Check its address, that the bucket exists, and the credentials; then run again.",
        "无法使用存储 {address}：{cause}。请检查地址、存储桶是否存在以及凭据，然后重试。"
    ))
}
