//! Items sorted into numbered buckets in one temporary file, so that a long list can be worked through in little memory.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::messages::to_stored_json;

const HASH_BUCKETS: u64 = 256;
const BLOCK_BYTES: usize = 4096;

pub struct Buckets<T> {
    file: File,
    length: u64,
    each: Vec<Bucket>,
    items: PhantomData<fn(T)>,
}

#[derive(Default)]
struct Bucket {
    /// Where each block starts in the file, and its length.
    blocks: Vec<(u64, u64)>,
    unwritten: Vec<u8>,
}

impl<T: Serialize + DeserializeOwned> Buckets<T> {
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, length: 0, each: Vec::new(), items: PhantomData })
    }

    /// Items with equal keys share a bucket.
    pub fn add_by(&mut self, key: &impl Hash, item: &T) -> io::Result<()> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        self.add((hasher.finish() % HASH_BUCKETS) as usize, item)
    }

    pub fn add(&mut self, number: usize, item: &T) -> io::Result<()> {
        if self.each.len() <= number {
            self.each.resize_with(number + 1, Bucket::default);
        }
        let bucket = &mut self.each[number];
        bucket.unwritten.extend(to_stored_json(item).bytes());
        if bucket.unwritten.len() >= BLOCK_BYTES {
            let block = std::mem::take(&mut bucket.unwritten);
            self.file.seek(SeekFrom::Start(self.length))?;
            self.file.write_all(&block)?;
            bucket.blocks.push((self.length, block.len() as u64));
            self.length += block.len() as u64;
        }
        Ok(())
    }

    /// Each bucket's items, in the order in which they were added.
    pub fn each(&self) -> impl Iterator<Item = io::Result<Vec<T>>> {
        self.each.iter().map(|bucket| {
            let (mut file, mut bytes) = (&self.file, Vec::new());
            for &(start, length) in &bucket.blocks {
                file.seek(SeekFrom::Start(start))?;
                file.take(length).read_to_end(&mut bytes)?;
            }
            bytes.extend(&bucket.unwritten);
            Ok(serde_json::Deserializer::from_slice(&bytes).into_iter().collect::<Result<_, _>>()?)
        })
    }
}
