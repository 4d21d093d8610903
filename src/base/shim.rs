//! The `.cmd` files through which npm and pnpm start a program on Windows. `cmd.exe` can pass on neither a line
//! break nor more than 8,191 characters, so what such a file would start is started directly.

use std::path::{Path, PathBuf};

use super::host::normalise;
use super::{Host, files, limits};

/// The program, and for Node its script, that `file` would start. `None` if it is no such file.
pub fn started_by(host: &Host, file: &Path) -> Option<Vec<PathBuf>> {
    file.extension()
        .filter(|extension| extension.eq_ignore_ascii_case("cmd"))?;
    let text = files::read_text(file, limits::MIB / 16).ok()??;
    let dir = files::parent(file);
    let target = normalise(&dir.join(target_in(&text)?));
    match target.extension()?.to_str()? {
        "exe" => Some(vec![target]),
        "js" | "mjs" | "cjs" => {
            let beside = Some(dir.join("node.exe")).filter(|node| node.is_file());
            Some(vec![beside.or_else(|| host.which("node"))?, target])
        }
        _ => None,
    }
}

/// The path, from the file's own folder, that stands before `%*`. Other batch files may do more, and are left alone.
fn target_in(text: &str) -> Option<&str> {
    let (before, _) = text.rsplit_once("%*")?;
    let (_, quoted) = before.trim_end().strip_suffix('"')?.rsplit_once('"')?;
    [r"%dp0%\", r"%~dp0\"]
        .iter()
        .find_map(|own_folder| quoted.strip_prefix(own_folder))
        .filter(|target| target.contains(r"node_modules\"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_package_managers_file_has_a_target() {
        let npm = r#"title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\a\a.mjs" %*"#;
        assert_eq!(target_in(npm), Some(r"node_modules\a\a.mjs"));
        let pnpm = "  node  \"%~dp0\\global\\5\\node_modules\\a\\a.js\" %*\r\n)\r\n";
        assert_eq!(target_in(pnpm), Some(r"global\5\node_modules\a\a.js"));
        assert_eq!(target_in(r#"deno run "%~dp0\notify.js" %*"#), None);
        assert_eq!(target_in("python notify.py %*"), None);
    }
}
