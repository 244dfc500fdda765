//! Compresses the cached objects. Objects of one kind are much alike, so an earlier one serves as the dictionary.

use std::{collections::HashMap, sync::Arc};

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

use crate::{api::LiveObject, object_ref::ResourceType};

/// Each compression reads the whole dictionary first.
const DICTIONARY_LIMIT: usize = 16 << 10;

pub(crate) struct PackedObject {
    bytes: Box<[u8]>,
    dictionary: Arc<[u8]>,
}

/// For each kind, how many objects have been packed, and the dictionary.
#[derive(Default)]
pub(crate) struct Packer(HashMap<ResourceType, (u64, Arc<[u8]>)>);

impl Packer {
    pub fn pack(&mut self, type_: ResourceType, object: &LiveObject) -> PackedObject {
        let ((count, dictionary), json) = (self.0.entry(type_).or_default(), object.0.as_bytes());
        *count += 1;
        // The first objects may be untypical. Taking a new sample ever more rarely keeps few dictionaries alive.
        if count.is_power_of_two() {
            *dictionary = json[..json.len().min(DICTIONARY_LIMIT)].into();
        }
        let bytes = compress_prepend_size_with_dict(json, dictionary);
        PackedObject { bytes: bytes.as_slice().into(), dictionary: dictionary.clone() }
    }
}

impl PackedObject {
    pub fn unpack(&self) -> LiveObject {
        // These bytes were packed by this process. If they were damaged, parsing the empty text would report that.
        let json = decompress_size_prepended_with_dict(&self.bytes, &self.dictionary).unwrap_or_default();
        LiveObject(str::from_utf8(&json).unwrap_or_default().into())
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;

    use super::*;

    #[test]
    fn objects_come_back_whole_after_the_dictionary_has_changed_and_alike_ones_are_small() {
        let (mut packer, shared) = (Packer::default(), crate::random_text(3000));
        let mut texts = vec![String::new(), "中".into(), "配置".repeat(20_000)];
        texts.extend((0..40).map(|number| format!("{number} {shared} {number}")));
        let pack = |text: &String| packer.pack(ResourceType::of::<Pod>(), &LiveObject(text.as_str().into()));
        let packed: Vec<_> = texts.iter().map(pack).collect();
        assert!(packed.iter().map(|it| it.unpack().0.to_string()).eq(texts));
        assert!(packed[3..].iter().all(|it| it.bytes.len() < 100));
    }
}
