//! Repairs JSON that exporters write and glTF forbids, by dropping only the invalid member.

use serde_json::Value;

/// The names of members that hold an index. Attributes, whose names are in capitals, hold one too.
const INDICES: [&str; 11] = [
    "bufferView",
    "camera",
    "indices",
    "inverseBindMatrices",
    "material",
    "mesh",
    "node",
    "sampler",
    "skeleton",
    "skin",
    "source",
];

/// The number of times that one fault was found, and the JSON pointer of the first.
#[derive(Default)]
struct Finds(usize, String);

#[derive(Default)]
struct Repairs {
    /// The JSON pointer of the value being visited.
    place: String,
    minus_ones: Finds,
    not_numbers: Finds,
}

/// Replaces `NaN` and `Infinity` by `null`, as JavaScript writes them. Python writes those words, which are not JSON.
pub(super) fn with_nulls(text: &str) -> String {
    let (mut mended, mut is_in_string) = (String::new(), false);
    for piece in text.split_inclusive('"') {
        if is_in_string {
            mended += piece;
        } else {
            mended += &["-Infinity", "Infinity", "NaN"]
                .iter()
                .fold(piece.to_owned(), |piece, word| piece.replace(word, "null"));
        }
        let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        is_in_string ^= backslashes % 2 == 0;
    }
    mended
}

/// Repairs a document, and returns a warning for each kind of fault.
pub(super) fn repair(document: &mut Value) -> Vec<String> {
    let mut repairs = Repairs::default();
    repairs.visit(document);
    let faults =
        [(repairs.minus_ones, "is -1, which names nothing"), (repairs.not_numbers, "holds null or NaN")];
    let warning = |(Finds(count, place), fault)| match count {
        0 => None,
        1 => Some(format!("{place:?} {fault}, and was left out")),
        _ => Some(format!("{place:?} {fault}, and was left out, with {} more like it", count - 1)),
    };
    faults.into_iter().filter_map(warning).collect()
}

impl Repairs {
    fn visit(&mut self, value: &mut Value) {
        let length = self.place.len();
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.place += &if item.is_number() { String::new() } else { format!("/{index}") };
                    self.visit(item);
                    self.place.truncate(length);
                }
            }
            Value::Object(members) => members.retain(|name, member| {
                self.place.extend(["/", name]);
                let is_kept = name == "extras" || self.keeps(name, member);
                self.place.truncate(length);
                is_kept
            }),
            // glTF lets an integer be written as `3.0` or `1e2`, and `serde_json` does not read that as one.
            _ => {
                if let Some(number) = value.as_f64().filter(|&number| f64::from(number as u32) == number) {
                    *value = (number as u32).into();
                }
            }
        }
    }

    fn keeps(&mut self, name: &str, member: &mut Value) -> bool {
        let is_index = INDICES.contains(&name) || name.starts_with(char::is_uppercase);
        let has_null =
            member.is_null() || member.as_array().is_some_and(|items| items.iter().any(Value::is_null));
        let finds = match name {
            // Names and bounds are not needed, so they are dropped without a warning.
            "name" | "min" | "max" if has_null => return false,
            _ if (is_index && *member == -1) || member["index"] == -1 => &mut self.minus_ones,
            // A list of objects is kept, or indices into it would name the wrong objects.
            _ if has_null && !member.as_array().is_some_and(|items| items.iter().any(Value::is_object)) => {
                &mut self.not_numbers
            }
            _ => {
                self.visit(member);
                return true;
            }
        };
        if finds.0 == 0 {
            finds.1.clone_from(&self.place);
        }
        finds.0 += 1;
        false
    }
}
