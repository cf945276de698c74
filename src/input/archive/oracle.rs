//! The JSON walker against serde_json.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::json::{Json, Read};

/// Returns whether the text is JSON, and the value that the walker was led through, if it was.
pub(crate) fn check_json(text: &str) -> (bool, Option<Value>) {
    let mut json = Json::new(text);
    let is_whole = json.skip().and_then(|()| json.end()).is_ok();
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => assert!(is_whole, "{text:?} is refused"),
        Err(error) => {
            let has_number = text.contains(|character: char| character.is_ascii_digit() || character == '-');
            assert!(!is_whole || has_number || error.to_string().starts_with("control"), "{text:?} passes");
        }
    }
    // A key that is given twice has only one value to compare with.
    let value =
        serde_json::from_str::<Value>(text).ok().filter(|value| keys(value) == text.matches(':').count());
    if let Some(value) = &value {
        assert!(walk(&mut Json::new(text), value).is_ok(), "{text:?}");
    }
    (is_whole, value)
}

fn keys(value: &Value) -> usize {
    match value {
        Value::Object(fields) => fields.len() + fields.values().map(keys).sum::<usize>(),
        Value::Array(elements) => elements.iter().map(keys).sum(),
        _ => 0,
    }
}

fn walk(json: &mut Json<'_>, expected: &Value) -> Read {
    match expected {
        Value::String(text) => json.text().map(|found| assert_eq!(found.get(), *text)),
        Value::Object(fields) => json.object(|json, key| walk(json, &fields[key])),
        Value::Array(elements) => {
            let mut rest = elements.iter();
            json.array(|json| walk(json, rest.next().unwrap())).map(|()| assert_eq!(rest.len(), 0))
        }
        _ => json.skip(),
    }
}

#[test]
fn the_walker_equals_serde_json() {
    let pieces = r#"{ } [ ] , : " "" "a" {"k": ["x", "]} "} null true nul -1.5e3 \ \" \\ \/ \n \u00e9 \ud83d\ude00 \ud83d \u12 é sixteen-letters-long"#;
    let pieces = Vec::from_iter(pieces.split(' ').chain([" ", "\n"]));
    let mut random = fastrand::Rng::with_seed(12);
    let (mut whole, mut objects, mut arrays, mut escaped) = (0, 0, 0, 0);
    for _ in 0..60_000 {
        let (start, end) = *random.choice(&[("", ""), ("[", "]"), ("{\"k\":", "}"), ("[\"", "\"]")]).unwrap();
        let middle: String = (0..random.usize(..6)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let (is_whole, walked) = check_json(&[start, &middle, end].concat());
        whole += u32::from(is_whole);
        objects += u32::from(walked.as_ref().is_some_and(Value::is_object));
        arrays += u32::from(walked.as_ref().is_some_and(Value::is_array));
        escaped += u32::from(walked.is_some() && middle.contains('\\'));
    }
    assert!(whole > 5_000, "only {whole} texts were JSON");
    assert!(
        objects > 300 && arrays > 3_000 && escaped > 500,
        "the walker read only {objects} objects, {arrays} arrays and {escaped} texts with escapes"
    );
}
