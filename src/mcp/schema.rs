//! Schemas in the subset that popular clients take, and arguments as those clients send them.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

/// Names that models use for an argument, each with our own.
const OTHER_NAMES: [(&str, &str); 3] = [("query", "words"), ("keyword", "words"), ("place_id", "choice")];
const BLANKS: [&str; 3] = ["", "null", "undefined"];

/// An optional argument has its plain type, since clients refuse a list of types.
pub fn of_arguments<T: JsonSchema>() -> Map<String, Value> {
    let mut schema = plain::<T>(SchemaSettings::default().for_deserialize(), |types| types.first().cloned());
    schema.entry("properties").or_insert(json!({}));
    schema.entry("required").or_insert(json!([]));
    schema
}

/// A value that may be null has no type, since clients check replies against this.
pub fn of_reply<T: JsonSchema>() -> Map<String, Value> {
    plain::<T>(SchemaSettings::default().for_serialize(), |_| None)
}

/// With no references and no formats. `one_type` says what stands for a list of types.
fn plain<T: JsonSchema>(settings: SchemaSettings, one_type: fn(&[Value]) -> Option<Value>) -> Map<String, Value> {
    let simplify = move |schema: &mut Schema| {
        for key in ["$schema", "title", "format", "default"] {
            schema.remove(key);
        }
        if let Some(types) = schema.get("type").and_then(Value::as_array) {
            match one_type(types) {
                Some(only) => schema.insert("type".into(), only),
                None => schema.remove("type"),
            };
        }
    };
    let settings = settings.with(|settings| settings.inline_subschemas = true);
    let schema = settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
    schema.as_object().cloned().unwrap_or_default()
}

/// What the client meant: each argument in its own type, without blanks, and without keys that the client added.
pub fn meant(sent: &Map<String, Value>, schema: &Map<String, Value>) -> Value {
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let arguments = properties.filter_map(|(name, rule)| {
        let others = OTHER_NAMES.iter().filter(|(_, ours)| ours == name).map(|(other, _)| *other);
        let values = [name.as_str()].into_iter().chain(others).filter_map(|name| sent.get(name));
        let mut values = values.filter_map(|value| in_type(value, rule["type"].as_str().unwrap_or_default()));
        Some((name.clone(), values.next()?))
    });
    Value::Object(arguments.collect())
}

/// `None` for a blank. What does not fit the type stays as it is, and is refused later.
fn in_type(value: &Value, wanted: &str) -> Option<Value> {
    let text = match value {
        Value::Null | Value::Bool(false) => return None,
        Value::Array(items) if items.is_empty() => return None,
        Value::Object(fields) if fields.is_empty() => return None,
        Value::Number(number) if number.as_f64() == Some(0.0) => return None,
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        Value::String(text) => text.trim().to_owned(),
        _ => return Some(value.clone()),
    };
    if BLANKS.iter().any(|blank| text.eq_ignore_ascii_case(blank)) {
        return None;
    }
    match (wanted, text.parse::<f64>()) {
        ("number" | "integer", Ok(0.0)) => None,
        ("integer", Ok(number)) if number.fract() == 0.0 => Some(json!(number as i64)),
        ("number" | "integer", Ok(number)) if number.is_finite() => Some(json!(number)),
        _ => Some(text.into()),
    }
}
