//! Defines each option once, for the command line and for pipelines.
//!
//! An option is a field of a struct, and its key and its long flag are the field's name with hyphens. The attributes
//! `arg` and `command` describe the flag in clap's terms, and vanish without the feature `cli`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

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

/// A struct that [`options!`] has defined.
pub(crate) trait Options {
    /// Visits each option with its key.
    fn for_each_option(&mut self, visit: &mut OptionVisitor<'_>);

    fn keys() -> Vec<String>
    where
        Self: Default,
    {
        let mut keys = Vec::new();
        Self::default().for_each_option(&mut |key, _| keys.push(key.to_owned()));
        keys
    }
}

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
