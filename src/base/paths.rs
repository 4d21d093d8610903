//! How a path is spelt, where systems differ.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// The path with its links resolved. Windows would put `\\?\` before it, and such a path equals no other
/// spelling, takes no `/`, and is refused by many programs.
#[expect(clippy::disallowed_methods)]
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = std::fs::canonicalize(path)?;
    if cfg!(windows)
        && let Some(plain) = real.to_str().and_then(without_verbatim_prefix)
    {
        return Ok(plain.into());
    }
    Ok(real)
}

/// [`canonical`], or else the path as it is.
pub fn real(path: &Path) -> PathBuf {
    canonical(path).unwrap_or_else(|_| path.to_owned())
}

/// With `/` between its parts, as in globs, URLs, bundles and what plugins are given.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// [`slashed`], for a path that stays one. Windows reads either separator.
pub fn portable(path: &Path) -> PathBuf {
    if cfg!(windows) && path.to_str().is_some() {
        slashed(path).into()
    } else {
        path.to_owned()
    }
}

/// With the system's own separator throughout, so that one place has one spelling.
pub fn native(path: &Path) -> PathBuf {
    if cfg!(windows) {
        path.components().collect()
    } else {
        path.to_owned()
    }
}

/// Whether Windows would refuse this name for a file, or take it for another file or for a device.
pub fn is_forbidden_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end().to_ascii_uppercase();
    let is_port = matches!(
        stem.as_bytes(),
        [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    let is_device = is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    // The short name of `.git`.
    let is_alias = stem == "GIT~1";
    is_device
        || is_alias
        || name.ends_with(['.', ' '])
        || name.contains(['<', '>', ':', '"', '|', '?', '*'])
}

/// `None` for a volume that has no other spelling.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..3) == Some(r":\")).then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_lose_the_verbatim_prefix() {
        for (verbatim, plain) in [
            (r"\\?\C:\Users\我", Some(r"C:\Users\我")),
            (r"\\?\UNC\server\skills", Some(r"\\server\skills")),
            (r"\\?\Volume{1}\skills", None),
        ] {
            assert_eq!(without_verbatim_prefix(verbatim).as_deref(), plain);
        }
    }

    #[test]
    fn windows_forbids_devices_streams_and_names_that_it_would_trim() {
        for name in [
            "aux.md", "COM1", "nul .txt", "a:b", "why?", ".git.", "git~1",
        ] {
            assert!(is_forbidden_on_windows(name), "{name}");
        }
        for name in ["SKILL.md", "console.md", "com10", ".env", "天气 1.md"] {
            assert!(!is_forbidden_on_windows(name), "{name}");
        }
    }
}
