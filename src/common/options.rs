//! Defines each option once, for the command line and for whatever gives options as keys, such as a pipeline.
//!
//! An option is a field of a struct, and its key and its long flag are the field's name with hyphens. The attributes
//! `arg` and `command` describe the flag in clap's terms, and vanish without the feature `cli`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde_json::Value;

use super::{Error, shortened};

/// Defines a struct of options. A field's attributes come in the order of the pattern.
macro_rules! options {
    (
        $(#[doc = $doc:literal])*
        #[derive($($derive:path),*)]
        $(#[serde($($serde:tt)*)])?
        $(#[command($($command:tt)*)])?
        #[non_exhaustive]
        pub struct $name:ident {$(
            $(#[doc = $field_doc:literal])*
            $(#[arg($($arg:tt)*)])?
            $(#[command($flatten:ident)])?
            $(#[serde($($field_serde:tt)*)])?
            pub $field:ident: $type:ty,
        )*}
    ) => {
        $(#[doc = $doc])*
        #[derive($($derive),*)]
        #[cfg_attr(feature = "cli", derive(clap::Args))]
        $(#[serde($($serde)*)])?
        $(#[cfg_attr(feature = "cli", command($($command)*))])?
        #[non_exhaustive]
        pub struct $name {$(
            $(#[doc = $field_doc])*
            $(#[cfg_attr(feature = "cli", arg($($arg)*))])?
            $(#[cfg_attr(feature = "cli", command($flatten))])?
            $(#[serde($($field_serde)*)])?
            pub $field: $type,
        )*}

        impl $crate::common::Options for $name {
            fn for_each_option(&mut self, visit: &mut $crate::common::OptionVisitor<'_>) {
                $($crate::common::options!(@visit visit, $field, self.$field, $($($arg)*)? $($flatten)?);)*
            }
        }
    };
    (@visit $visit:ident, $field:ident, $place:expr, flatten) => {
        $crate::common::Options::for_each_option(&mut $place, $visit)
    };
    (@visit $visit:ident, $field:ident, $place:expr, long, value_name = "SIZE" $($rest:tt)*) => {
        $visit(&stringify!($field).replace('_', "-"), &mut $crate::common::Size(&mut $place))
    };
    (@visit $visit:ident, $field:ident, $place:expr, long = $key:literal $($rest:tt)*) => {
        $visit($key, &mut $crate::common::Repeated(&mut $place))
    };
    (@visit $visit:ident, $field:ident, $place:expr, long $(, $($rest:tt)*)?) => {
        $visit(&stringify!($field).replace('_', "-"), &mut $place)
    };
    (@visit $visit:ident, $field:ident, $place:expr, $($has_no_key:tt)*) => {};
}
pub(crate) use options;

/// Defines an enum whose variants are chosen by name: in lower case, with hyphens between the words.
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {$(
            $(#[doc = $doc:literal])*
            $(#[default $($_default:tt)?])?
            $(#[value(alias = $alias:literal)])?
            $variant:ident,
        )*}
    ) => {
        $(#[$attribute])*
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        pub enum $name {$(
            $(#[doc = $doc])*
            $(#[default $($_default)?])?
            $(#[cfg_attr(feature = "cli", value(alias = $alias))])?
            $variant,
        )*}

        impl $crate::common::FromWord for $name {
            fn from_word(word: &str) -> std::result::Result<$name, String> {
                $crate::common::choose(word, &[$(($name::$variant, stringify!($variant), &[$($alias)?])),*])
            }
        }
    };
}
pub(crate) use choices;

pub(crate) type OptionVisitor<'a> = dyn FnMut(&str, &mut dyn Setting) + 'a;

/// Options by the names of their long flags.
pub(crate) type Keys = serde_json::Map<String, Value>;

/// A struct that [`options!`] has defined.
pub(crate) trait Options: Sized {
    /// Visits each option with its key.
    fn for_each_option(&mut self, visit: &mut OptionVisitor<'_>);

    fn names(mut self) -> Vec<String> {
        let mut names = Vec::new();
        self.for_each_option(&mut |key, _| names.push(key.to_owned()));
        names
    }

    /// Sets those of the keys that it has, as their flags would, and passes over the others.
    fn with(mut self, keys: &Keys) -> Result<Self, Error> {
        let mut problems = Vec::new();
        self.for_each_option(&mut |key, setting| {
            let values = keys
                .get(key)
                .map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
            for value in values.into_iter().flatten() {
                let word = match value {
                    Value::Bool(false) | Value::Null => continue,
                    Value::Bool(true) => None,
                    Value::String(text) => Some(text.clone()),
                    other => Some(other.to_string()),
                };
                if let Err(problem) = setting.set(word.as_deref()) {
                    let word = shortened(word.as_deref().unwrap_or("true"));
                    problems.push(Error::Usage(format!("invalid value '{word}' for '{key}': {problem}")));
                }
            }
        });
        problems.into_iter().next().map_or(Ok(self), Err)
    }

    /// As [`Options::with`], but refuses any other key.
    fn with_only(self, keys: &Keys) -> Result<Self, Error>
    where
        Self: Clone,
    {
        require_known(keys, &self.clone().names()).and_then(|()| self.with(keys))
    }
}

pub(crate) fn require_known(keys: &Keys, known: &[String]) -> Result<(), Error> {
    let Some(unknown) = keys.keys().find(|key| !known.contains(key)) else { return Ok(()) };
    let unknown = shortened(unknown);
    let nearest = known.iter().min_by_key(|key| strsim::damerau_levenshtein(key, &unknown.to_lowercase()));
    Err(Error::Usage(format!(
        "unknown key {unknown:?}; the nearest known one is {:?}",
        nearest.cloned().unwrap_or_default()
    )))
}

pub(crate) fn keys_that_are_set(options: &impl serde::Serialize) -> Keys {
    let Value::Object(mut keys) = serde_json::json!(options) else { return Keys::new() };
    keys.retain(|_, value| {
        !matches!(value, Value::Null | Value::Bool(false)) && value != &Value::Array(Vec::new())
    });
    keys
}

/// Lets serde fill in structs of options from a map of their keys.
macro_rules! from_keys {
    ($($options:ty),*) => {
        $(impl<'de> serde::Deserialize<'de> for $options {
            fn deserialize<D: serde::Deserializer<'de>>(keys: D) -> std::result::Result<$options, D::Error> {
                let keys = $crate::common::Keys::deserialize(keys)?;
                $crate::common::Options::with_only(<$options>::default(), &keys).map_err(serde::de::Error::custom)
            }
        })*
    };
}
pub(crate) use from_keys;

/// The place of one option.
pub(crate) trait Setting {
    /// Takes the option as a flag would: once with each of its values, or with `None` if it has none.
    fn set(&mut self, word: Option<&str>) -> Result<(), String>;
}

impl Setting for bool {
    fn set(&mut self, word: Option<&str>) -> Result<(), String> {
        *self = true;
        word.map_or(Ok(()), |_| Err("expected true or false".to_owned()))
    }
}

impl<T: FromWord> Setting for Option<T> {
    fn set(&mut self, word: Option<&str>) -> Result<(), String> {
        self.replace(T::from_word(needed(word)?)?)
            .map_or(Ok(()), |_| Err("expected only one value".to_owned()))
    }
}

impl<T: FromWord> Setting for Vec<T> {
    fn set(&mut self, word: Option<&str>) -> Result<(), String> {
        needed(word)?.split(',').try_for_each(|word| T::from_word(word).map(|value| self.push(value)))
    }
}

impl Setting for PathBuf {
    fn set(&mut self, word: Option<&str>) -> Result<(), String> {
        needed(word).map(|word| *self = word.into())
    }
}

/// The place of a flag that is repeated for each of its values, which may hold commas.
pub(crate) struct Repeated<'a, T>(pub &'a mut Vec<T>);

impl<T: FromWord> Setting for Repeated<'_, T> {
    fn set(&mut self, word: Option<&str>) -> Result<(), String> {
        T::from_word(needed(word)?).map(|value| self.0.push(value))
    }
}

/// The place of a number of bytes, which may be written as `500M`.
pub(crate) struct Size<'a>(pub &'a mut Option<u64>);

impl Setting for Size<'_> {
    fn set(&mut self, word: Option<&str>) -> Result<(), String> {
        self.0.set(Some(&parse_size(needed(word)?)?.to_string()))
    }
}

pub(crate) fn parse_size(text: &str) -> Result<u64, &'static str> {
    let size = parse_size::Config::new().with_binary().parse_size(text.trim());
    size.map_err(|_| "expected a size such as 500M or 1.5G")
}

fn needed(word: Option<&str>) -> Result<&str, String> {
    word.ok_or_else(|| "expected a value".to_owned())
}

/// A value of an option.
pub(crate) trait FromWord: Sized {
    fn from_word(word: &str) -> Result<Self, String>;
}

/// Makes types that have `FromStr` values of options.
macro_rules! words {
    ($($type:ty),*) => {
        $(impl $crate::common::FromWord for $type {
            fn from_word(word: &str) -> std::result::Result<$type, String> {
                word.parse::<$type>().map_err(|error| error.to_string())
            }
        })*
    };
}
pub(crate) use words;

words!(String, PathBuf, u16, u32, u64, usize, NonZeroUsize, f64);

/// The choice that a word names, in any letter case. Each comes with its variant's name and its synonyms.
pub(crate) fn choose<T: Copy>(word: &str, choices: &[(T, &str, &[&str])]) -> Result<T, String> {
    let spelled = |variant: &str| {
        let letter = |(at, letter): (usize, char)| {
            (at > 0 && letter.is_uppercase()).then_some('-').into_iter().chain(letter.to_lowercase())
        };
        variant.char_indices().flat_map(letter).collect::<String>()
    };
    let lower = word.to_lowercase();
    let found = choices
        .iter()
        .find(|(_, variant, synonyms)| spelled(variant) == lower || synonyms.contains(&lower.as_str()));
    found.map(|&(choice, ..)| choice).ok_or_else(|| {
        format!(
            "possible values: {}",
            Vec::from_iter(choices.iter().map(|(_, variant, _)| spelled(variant))).join(", ")
        )
    })
}
