//! What is counted in a text, and the scores that follow. docs/page-quality.md explains each.

use crate::common::choices;

choices! {
    /// A score of a page.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum Metric {
        /// Gunning's Fog index: higher is harder
        Fog,
        /// Flesch's reading ease: higher is easier
        Flesch,
        /// The Flesch-Kincaid grade: higher is harder
        Kincaid,
        /// Flesch's human interest
        Interest,
        /// Shannon's entropy of the words, in nats
        Entropy,
        /// The natural logarithm of the number of words
        #[value(alias = "log_words")]
        LogWords,
        /// The information in the terms of --query, in bits
        #[value(alias = "query_information")]
        QueryInformation,
    }
}

impl Metric {
    pub(crate) const ALL: [Metric; 7] = [
        Metric::Fog,
        Metric::Flesch,
        Metric::Kincaid,
        Metric::Interest,
        Metric::Entropy,
        Metric::LogWords,
        Metric::QueryInformation,
    ];

    /// As a column.
    pub(crate) fn name(self) -> &'static str {
        ["fog", "flesch", "kincaid", "interest", "entropy", "log_words", "query_information"][self as usize]
    }
}

/// A store keeps these under their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Measures {
    pub characters: u64,
    pub words: u64,
    pub sentences: u64,
    pub paragraphs: u64,
    pub text_lines: u64,
    pub blank_lines: u64,
    pub syllables: u64,
    pub complex_words: u64,
    pub personal_words: u64,
    pub personal_sentences: u64,
    /// In millionths.
    pub entropy: u64,
    pub is_english: bool,
    #[serde(skip)]
    pub query_information: Option<f64>,
}

impl Measures {
    /// `None` where the formulas for English do not apply.
    fn rate(&self, part: u64, whole: u64) -> Option<f64> {
        (self.is_english && whole > 0).then(|| part as f64 / whole as f64)
    }

    pub fn syllables_per_word(&self) -> Option<f64> {
        self.rate(self.syllables, self.words)
    }

    pub fn words_per_sentence(&self) -> Option<f64> {
        self.rate(self.words, self.sentences)
    }

    pub fn score(&self, metric: Metric) -> Option<f64> {
        let percent = |part, whole| self.rate(100 * part, whole);
        let (length, syllables) = (self.words_per_sentence(), self.syllables_per_word());
        Some(match metric {
            _ if self.words == 0 => return None,
            Metric::Fog => 0.4 * (length? + percent(self.complex_words, self.words)?),
            Metric::Flesch => 206.835 - 1.015 * length? - 84.6 * syllables?,
            Metric::Kincaid => 0.39 * length? + 11.8 * syllables? - 15.59,
            Metric::Interest => {
                3.635 * percent(self.personal_words, self.words)?
                    + 0.314 * percent(self.personal_sentences, self.sentences)?
            }
            Metric::Entropy => self.entropy as f64 / 1e6,
            Metric::LogWords => (self.words as f64).ln(),
            Metric::QueryInformation => self.query_information?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 3,698 words in 520 sentences with 1.76 syllables a word, a hundred times over so that syllables are whole.
    #[test]
    fn the_figures_of_the_study() {
        let counts = Measures {
            words: 369_800,
            sentences: 52_000,
            syllables: 650_848,
            is_english: true,
            ..Measures::default()
        };
        let scores =
            [Metric::Flesch, Metric::Kincaid].map(|metric| format!("{:.2}", counts.score(metric).unwrap()));
        assert_eq!(scores, ["50.72", "7.95"]);
    }
}
