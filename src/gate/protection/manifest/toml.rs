//! Reads TOML, and puts keys back in it without touching its comments or layout.

use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::Key;
use super::cargo::is_list_of_members;

pub fn parse(text: &str) -> Option<Value> {
    serde_json::to_value(text.parse::<toml::Table>().ok()?).ok()
}

/// `current`, with each key as it is in `original`.
pub fn restore(keys: &[Key], original: &str, current: &str) -> Option<String> {
    let original: DocumentMut = original.parse().ok()?;
    let mut document: DocumentMut = current.parse().ok()?;
    for key in keys {
        if is_list_of_members(key)
            && let Some(needed) = list_at(key, &original)
            && let Some(present) = list_at(key, &document)
        {
            let mended = with_all_of(needed, present.clone());
            document[&key[0]][&key[1]] = toml_edit::value(mended);
            continue;
        }
        restore_key(key, Some(original.as_table()), document.as_table_mut())?;
    }
    Some(document.to_string())
}

fn list_at<'a>(key: &[String], document: &'a DocumentMut) -> Option<&'a Array> {
    let mut names = key.iter();
    names
        .try_fold(document.as_item(), |table, name| table.get(name))?
        .as_array()
}

fn with_all_of(needed: &Array, mut list: Array) -> Array {
    for entry in needed.iter().filter_map(toml_edit::Value::as_str) {
        if !list.iter().any(|present| present.as_str() == Some(entry)) {
            list.push(entry);
        }
    }
    list
}

fn restore_key(
    key: &[String],
    original: Option<&dyn TableLike>,
    table: &mut dyn TableLike,
) -> Option<()> {
    let (name, rest) = key.split_first()?;
    let original = original.and_then(|table| table.get(name));
    if !rest.is_empty() {
        let inner = table.entry(name).or_insert_with(|| empty_like(original));
        let is_empty = if let Some(targets) = inner.as_array_of_tables_mut() {
            restore_target(rest, original.and_then(Item::as_array_of_tables), targets)?;
            targets.is_empty()
        } else {
            let inner = inner.as_table_like_mut()?;
            restore_key(rest, original.and_then(Item::as_table_like), inner)?;
            inner.is_empty()
        };
        // A table that was made for an added key goes with it.
        if original.is_some() || !is_empty {
            return Some(());
        }
    }
    match (original, table.get_mut(name)) {
        // Inserting anew would lose the comments above the key.
        (Some(item), Some(present)) => *present = item.clone(),
        (Some(item), None) => drop(table.insert(name, item.clone())),
        (None, _) => drop(table.remove(name)),
    }
    Some(())
}

/// In a list such as `[[test]]`, the key begins with a target's name.
fn restore_target(
    key: &[String],
    originals: Option<&ArrayOfTables>,
    targets: &mut ArrayOfTables,
) -> Option<()> {
    let (name, rest) = key.split_first()?;
    let is_it = |target: &Table| target.get("name").and_then(Item::as_str) == Some(name);
    let original = originals.and_then(|list| list.iter().find(|target| is_it(target)));
    let position = targets.iter().position(is_it);
    if !rest.is_empty() {
        let original = original.map(|table| table as &dyn TableLike);
        return restore_key(rest, original, targets.get_mut(position?)?);
    }
    match (original, position) {
        (Some(original), Some(position)) => {
            let target = targets.get_mut(position)?;
            target.clear();
            target.extend(original.iter().map(|(name, item)| (name, item.clone())));
        }
        (Some(original), None) => targets.push(original.clone().into_iter().collect()),
        (None, _) => targets.retain(|target| !is_it(target)),
    }
    Some(())
}

fn empty_like(original: Option<&Item>) -> Item {
    if original.is_some_and(Item::is_array_of_tables) {
        return toml_edit::array();
    }
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}
