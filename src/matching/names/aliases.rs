//! Other names of chains: a short built-in list, and the user's own.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::vocabulary::{entries, own_part};
use crate::domain::text::{fold, tidy};

/// Groups of names that each mean one chain. The default holds the built-in list.
#[derive(Clone, Debug)]
pub struct Aliases {
    groups: Vec<Vec<String>>,
    /// The groups of each folded name.
    by_name: HashMap<String, Vec<usize>>,
}

impl Default for Aliases {
    fn default() -> Self {
        let mut aliases = Self { groups: Vec::new(), by_name: HashMap::new() };
        entries(include_str!("aliases.txt")).for_each(|line| aliases.add(line.split('|')));
        aliases
    }
}

impl Aliases {
    pub fn add<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        let names: Vec<_> = names.into_iter().map(tidy).filter(|name| !fold(name).is_empty()).collect();
        for name in &names {
            self.by_name.entry(fold(name)).or_default().push(self.groups.len());
        }
        self.groups.push(names);
    }

    /// The other names of the chain called `name`, with or without a last word such as 咖啡.
    pub fn others(&self, name: &str) -> Vec<&str> {
        let folded = fold(name);
        let groups = self.by_name.get(&folded).or_else(|| self.by_name.get(own_part(&folded)));
        let mut others: Vec<&str> = Vec::new();
        for other in groups.into_iter().flatten().filter_map(|group| self.groups.get(*group)).flatten() {
            if fold(other) != folded && others.iter().all(|known| fold(known) != fold(other)) {
                others.push(other);
            }
        }
        others
    }

    /// Changes with any name.
    pub fn digest(&self) -> String {
        let lines: Vec<_> = self.groups.iter().map(|names| names.join("|")).collect();
        hex::encode(Sha256::digest(lines.join("\n")).get(..6).unwrap_or_default())
    }
}
