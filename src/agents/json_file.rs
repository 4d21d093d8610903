//! Edits JSON and JSON5 settings, and keeps their comments and layout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};

use super::editing::{Edit, Original, misshapen, uneditable};
use crate::base::paths::real;
use crate::base::{Result, Text, json};

/// The files that are open for editing.
#[derive(Default)]
pub struct JsonFiles {
    open: BTreeMap<PathBuf, JsonFile>,
}

struct JsonFile {
    original: Original,
    root: CstRootNode,
    unedited: String,
}

/// A value, and the file that it is written in.
#[derive(Clone)]
pub struct Place {
    pub file: PathBuf,
    pub node: CstNode,
}

impl JsonFiles {
    /// The file's top value. A missing or blank file has an empty object.
    pub fn open(&mut self, file: &Path) -> Result<Place> {
        let key = real(file);
        if !self.open.contains_key(&key) {
            self.open.insert(key.clone(), JsonFile::read(file)?);
        }
        let node = self.open[&key].root.value();
        Ok(Place {
            file: file.to_owned(),
            node: node.ok_or_else(|| uneditable(file, text!("it is empty", "文件是空的")))?,
        })
    }

    /// One for each file that has changed.
    pub fn into_edits(self) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for (path, file) in self.open {
            let text = file.root.to_string();
            if text != file.unedited {
                json::parse_json5(&text).map_err(|cause| uneditable(&path, Text::same(cause)))?;
                edits.push(file.original.replaced_by(&text));
            }
        }
        Ok(edits)
    }
}

impl JsonFile {
    fn read(path: &Path) -> Result<Self> {
        let original = Original::read(path)?;
        let unedited = match original.text() {
            text if text.trim().is_empty() => "{}\n".to_owned(),
            text => text.to_owned(),
        };
        let root = CstRootNode::parse(&unedited, &ParseOptions::default())
            .map_err(|error| uneditable(path, Text::same(error.to_string())))?;
        Ok(Self {
            original,
            root,
            unedited,
        })
    }
}

impl Place {
    pub fn with(&self, node: CstNode) -> Self {
        Self {
            file: self.file.clone(),
            node,
        }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        Some(self.with(self.node.as_object()?.get(key)?.value()?))
    }

    pub fn text(&self) -> Option<String> {
        self.node.as_string_lit()?.decoded_value().ok()
    }

    pub fn items(&self) -> Vec<Self> {
        let items = self.node.as_array().map(|array| array.elements());
        items
            .into_iter()
            .flatten()
            .map(|node| self.with(node))
            .collect()
    }

    pub fn keys(&self) -> Vec<String> {
        let properties = self.node.as_object().map(|object| object.properties());
        properties
            .iter()
            .flatten()
            .filter_map(|property| property.decoded_name())
            .collect()
    }

    /// Makes the objects on the way.
    pub fn set(&self, parents: &[&str], key: &str, value: CstInputValue) -> Result<()> {
        let mut object = self.object()?;
        for parent in parents {
            object = object
                .object_value_or_create(parent)
                .ok_or_else(|| misshapen(&self.file, parent))?;
        }
        match object.get(key) {
            Some(property) => property.set_value(value),
            None => {
                object.append(key, value);
            }
        }
        Ok(())
    }

    pub fn remove(&self, key: &str) {
        if let Some(property) = self.node.as_object().and_then(|object| object.get(key)) {
            property.remove();
        }
    }

    fn object(&self) -> Result<CstObject> {
        self.node.as_object().ok_or_else(|| {
            uneditable(
                &self.file,
                text!("a JSON object was expected", "应为 JSON 对象"),
            )
        })
    }
}

pub fn number(value: impl ToString) -> CstInputValue {
    CstInputValue::Number(value.to_string())
}
