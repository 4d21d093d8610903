//! Where S3-compatible services differ: how a bucket is addressed, and how a write is made conditional.

/// The domains of services that refuse both path-style addresses and `If-None-Match`, with the header that they take instead.
const OWN_WAYS: [(&str, &str); 3] = [
    (".aliyuncs.com", "x-oss-forbid-overwrite"),
    (".myqcloud.com", "x-cos-forbid-overwrite"),
    (".tencentcos.cn", "x-cos-forbid-overwrite"),
];

#[derive(Debug, PartialEq, Eq)]
pub struct Provider {
    /// With the bucket's name, if `is_virtual_hosted`.
    pub endpoint: String,
    pub is_virtual_hosted: bool,
    pub forbid_overwrite: Option<&'static str>,
}

impl Provider {
    /// Without an `endpoint`, it is Amazon.
    pub fn new(
        endpoint: Option<&str>,
        bucket: &str,
        region: &str,
        virtual_hosted: Option<bool>,
    ) -> Self {
        let country = if region.starts_with("cn-") { ".cn" } else { "" };
        let amazon = format!("https://s3.{region}.amazonaws.com{country}");
        let endpoint = endpoint.unwrap_or(&amazon).trim_end_matches('/');
        let server = endpoint
            .split_once("://")
            .map_or(endpoint, |(_, server)| server);
        let host = server
            .split([':', '/'])
            .next()
            .unwrap_or(server)
            .to_lowercase();
        let own_way = OWN_WAYS.iter().find(|(domain, _)| host.ends_with(domain));
        let is_virtual_hosted = virtual_hosted.unwrap_or(own_way.is_some());
        let lacks_bucket = is_virtual_hosted && !host.starts_with(&format!("{bucket}."));
        Self {
            endpoint: if lacks_bucket {
                endpoint.replacen("://", &format!("://{bucket}."), 1)
            } else {
                endpoint.to_owned()
            },
            is_virtual_hosted,
            forbid_overwrite: own_way.map(|(_, header)| *header),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_service_is_addressed_in_its_own_way() {
        let at = |endpoint, region, virtual_hosted| {
            let provider = Provider::new(endpoint, "team", region, virtual_hosted);
            (provider.endpoint, provider.forbid_overwrite)
        };
        let oss = (
            "https://team.oss-cn-hangzhou.aliyuncs.com".to_owned(),
            Some("x-oss-forbid-overwrite"),
        );
        assert_eq!(
            at(Some("https://oss-cn-hangzhou.aliyuncs.com/"), "r", None),
            oss
        );
        assert_eq!(at(Some(&oss.0), "r", None), oss);
        assert_eq!(
            at(Some("https://cos.ap-beijing.myqcloud.com"), "r", None),
            (
                "https://team.cos.ap-beijing.myqcloud.com".into(),
                Some("x-cos-forbid-overwrite")
            )
        );
        assert_eq!(
            at(None, "cn-north-1", None),
            ("https://s3.cn-north-1.amazonaws.com.cn".into(), None)
        );
        assert_eq!(
            at(None, "eu-west-1", None).0,
            "https://s3.eu-west-1.amazonaws.com"
        );
        assert_eq!(
            at(Some("http://store.example:9000"), "r", Some(true)).0,
            "http://team.store.example:9000"
        );
    }
}
