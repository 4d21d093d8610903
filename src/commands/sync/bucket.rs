//! A folder or an S3-compatible bucket, as plain blocking calls.

use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use object_store::path::Path as Key;
use object_store::{ObjectStore, ObjectStoreExt, PutMode};

use super::s3;
use crate::base::hash::Fingerprint;
use crate::base::{Error, Host, Result, Text, json, paths};
use crate::commands::sync::failure::failure;
use crate::settings::Settings;

const CREATE_ATTEMPTS: u32 = 4;
const CONFLICT_WAIT: std::time::Duration = std::time::Duration::from_millis(200);

pub struct Bucket {
    /// A URL or an absolute path. It holds no secret.
    pub address: String,
    store: Box<dyn ObjectStore>,
    /// See [`s3::Connection::creator`].
    creator: Option<Box<dyn ObjectStore>>,
    runtime: tokio::runtime::Runtime,
}

impl Bucket {
    /// `address` is a URL or a path.
    pub fn open(
        host: &Host,
        settings: &Settings,
        address: &str,
        access: Access,
        dry_run: bool,
    ) -> Result<Self> {
        let mut creator = None;
        let (address, store) = match address.split_once("://") {
            Some(("file", path)) => folder(&host.absolute(path), access, dry_run)?,
            Some((scheme, rest)) => {
                let connection = s3::connect(host, settings, scheme, rest)?;
                creator = connection.creator;
                (address.trim_end_matches('/').to_owned(), connection.store)
            }
            None => folder(&host.absolute(address), access, dry_run)?,
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        Ok(Self {
            runtime: runtime.map_err(|error| failure(&address, &error))?,
            address,
            store,
            creator,
        })
    }

    /// `None` if there is no such object.
    pub fn get(&self, key: &[&str], most_bytes: u64) -> Result<Option<Vec<u8>>> {
        let read = async {
            let object = self.store.get(&path(key)).await?;
            if object.meta.size > most_bytes {
                Ok(None)
            } else {
                object.bytes().await.map(Some)
            }
        };
        match self.runtime.block_on(read) {
            Ok(Some(bytes)) => Ok(Some(bytes.into())),
            Ok(None) => Err(self.unusable(
                key,
                text!(
                    "it is larger than {most_bytes} bytes",
                    "超过 {most_bytes} 字节"
                ),
            )),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(failure(&self.address, &error)),
        }
    }

    /// Returns `false`, and writes nothing, if the object exists with other content.
    pub fn create(&self, key: &[&str], content: String) -> Result<bool> {
        for attempt in 1..=CREATE_ATTEMPTS {
            if self.put_if_absent(key, content.clone())? {
                return Ok(true);
            }
            // A refusal proves nothing. S3 also answers 409 while another write is under way, which may yet fail,
            // and a write of ours whose answer was lost is retried against itself.
            match self.holds(key, content.as_bytes())? {
                Some(is_ours) => return Ok(is_ours),
                None => std::thread::sleep(CONFLICT_WAIT * attempt),
            }
        }
        let (address, key) = (&self.address, path(key));
        Err(Error::incomplete(text!(
            "{address} keeps answering that a write of {key} is in conflict, though there is no such object. Run again in a moment.",
            "{address} 一直报告写入 {key} 时发生冲突，但该对象并不存在。请稍后重试。"
        )))
    }

    /// Whether the object has this content. `None` if there is no such object.
    fn holds(&self, key: &[&str], content: &[u8]) -> Result<Option<bool>> {
        let compare = async {
            let object = self.store.get(&path(key)).await?;
            Ok(object.meta.size == content.len() as u64 && object.bytes().await? == content)
        };
        match self.runtime.block_on(compare) {
            Ok(is_same) => Ok(Some(is_same)),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(failure(&self.address, &error)),
        }
    }

    fn put_if_absent(&self, key: &[&str], content: String) -> Result<bool> {
        let (store, mode) = match &self.creator {
            Some(creator) => (creator, PutMode::Overwrite),
            None => (&self.store, PutMode::Create),
        };
        match self
            .runtime
            .block_on(store.put_opts(&path(key), content.into(), mode.into()))
        {
            Ok(_) => Ok(true),
            Err(
                object_store::Error::AlreadyExists { .. }
                | object_store::Error::Precondition { .. },
            ) => Ok(false),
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
        let keys = listed
            .objects
            .iter()
            .map(|object| &object.location)
            .chain(&listed.common_prefixes);
        let name = |key: &Key| {
            Some(
                percent_encoding::percent_decode_str(key.filename()?)
                    .decode_utf8()
                    .ok()?
                    .into_owned(),
            )
        };
        let mut names: Vec<String> = keys.filter_map(name).collect();
        names.sort();
        Ok(names)
    }

    /// Some servers answer a conditional write with success whatever the condition, and two pushes would both win.
    pub fn refuse_unless_conditional(&self, host: &Host) -> Result<()> {
        let name =
            Fingerprint::of([host.now().to_string(), std::process::id().to_string()]).short();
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
        let address = &self.address;
        let key = path(key);
        Error::incomplete(text!(
            "cannot use {address}/{key}: {cause}. Nothing was taken from it; ask whoever keeps the store.",
            "无法使用 {address}/{key}：{cause}。未采用其中任何内容，请联系存储的维护者。";
            cause
        ))
    }
}

fn folder(
    dir: &std::path::Path,
    access: Access,
    dry_run: bool,
) -> Result<(String, Box<dyn ObjectStore>)> {
    if !dir
        .try_exists()
        .map_err(|error| Error::reading(dir, error))?
    {
        if access != Access::Create {
            let dir = dir.display();
            return Err(Error::incomplete(text!(
                "there is no store at {dir}. Check the path, and that its disk is mounted. To start a new store, make that folder.",
                "{dir} 处没有存储。请检查路径以及磁盘是否已挂载。要新建存储，请先创建该文件夹。"
            )));
        }
        if dry_run {
            return Ok((json::path(dir), Box::new(InMemory::new())));
        }
        std::fs::create_dir_all(dir).map_err(|error| Error::writing(dir, error))?;
    }
    let real = paths::canonical(dir).map_err(|error| Error::reading(dir, error))?;
    let store =
        LocalFileSystem::new_with_prefix(&real).map_err(|error| Error::reading(dir, error))?;
    Ok((json::path(&real), Box::new(store.with_fsync(true))))
}

fn path(key: &[&str]) -> Key {
    key.iter().copied().collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Also makes a folder that is missing, unless it was used before: then its disk is more likely not mounted.
    Create,
}
