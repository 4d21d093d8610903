//! From a file to a component: the pin, the cache, and core modules.

use std::path::Path;

use wasmtime::Engine;
use wasmtime::component::Component;
use wit_component::ComponentEncoder;

use super::failure::{self, Failed, Failure, plain};
use crate::base::{Host, files, hash, limits};
use crate::store::cache::Cache;
use crate::text::escape;

const MAGIC: &[u8] = b"\0asm";
const CORE_MODULE: &[u8] = b"\0asm\x01\0\0\0";

/// Returns the component and the file's SHA-256.
pub fn file(
    host: &Host,
    engine: &Engine,
    path: &Path,
    pin: Option<&str>,
) -> Result<(Component, String), Failed> {
    let bytes = files::read(path, limits::PLUGIN_BYTES).map_err(|error| {
        Failure::new(
            text!(
                "the file cannot be read ({error})",
                "无法读取该文件（{error}）"
            ),
            text!(
                "Check its path; in rules.toml that is relative to rules.toml.",
                "请检查路径；rules.toml 中的路径相对于该文件。"
            ),
        )
    })?;
    let sha256 = hash::sha256(&bytes);
    if let Some(pin) = pin.filter(|pin| !pin.eq_ignore_ascii_case(&sha256)) {
        let pin = plain(pin);
        let file = escape::shell(&path.to_string_lossy());
        return Err(Failure::new(
            text!(
                "its sha256 is {sha256}, not the pinned {pin}",
                "它的 sha256 是 {sha256}，而不是固定的 {pin}"
            ),
            text!(
                "If you trust the new file, pin it with `skill-guardian plugin add {file}`.",
                "如果信任新文件，请用 `skill-guardian plugin add {file}` 重新固定。"
            ),
        ));
    }
    let mut compatibility = std::hash::DefaultHasher::new();
    std::hash::Hash::hash(&engine.precompile_compatibility_hash(), &mut compatibility);
    let key = format!("{sha256} {}", std::hash::Hasher::finish(&compatibility));
    let cached = Cache::open(host).map(|cache| cache.compiled_plugin(path, &key));
    if let Some(code) = cached.as_ref().and_then(|cached| cached.load()) {
        // SAFETY: this is native code, so it must be what was stored below. The cache has checked that it is whole, made
        // from this source by this engine, and writable by this user alone, who is trusted like their programs.
        if let Ok(component) = unsafe { Component::deserialize(engine, code) } {
            return Ok((component, sha256));
        }
    }
    let component = Component::from_binary(engine, &as_component(bytes)?).map_err(invalid)?;
    if let Some((cached, code)) = cached.zip(component.serialize().ok()) {
        cached.store(&code);
    }
    Ok((component, sha256))
}

/// `cargo build` makes a core module, with the contract in a custom section.
fn as_component(bytes: Vec<u8>) -> Result<Vec<u8>, Failed> {
    if !bytes.starts_with(MAGIC) {
        return Err(Failure::new(
            text!("it is not a WebAssembly file", "它不是 WebAssembly 文件"),
            text!("Name the built .wasm file.", "请指定构建出的 .wasm 文件。"),
        ));
    }
    if !bytes.starts_with(CORE_MODULE) {
        return Ok(bytes);
    }
    let encoded = ComponentEncoder::default()
        .validate(true)
        .module(&bytes)
        .and_then(|mut encoder| encoder.encode());
    encoded.map_err(|error| {
        let error = format!("{error:#}");
        let import = error
            .split_once("failed to resolve import `")
            .and_then(|(_, rest)| rest.split_once('`'));
        import.map_or_else(
            || invalid(&error),
            |(import, _)| failure::forbidden_import(import),
        )
    })
}

fn invalid(error: impl std::fmt::Display) -> Failed {
    let error = plain(format_args!("{error:#}"));
    Failure::new(
        text!(
            "it is not a valid WebAssembly plugin ({error})",
            "它不是有效的 WebAssembly 插件（{error}）"
        ),
        text!("Build or download it again.", "请重新构建或下载。"),
    )
}
