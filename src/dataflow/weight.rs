use differential_dataflow::difference::{IsZero, Multiply, Semigroup};

/// Links, and whether there are any. Multiplied and summed, the two give `count` and `connectors`.
///
/// Differential's arithmetic is unchecked, so the engine bounds the final sums before it makes them.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub(crate) struct Weight {
    pub links: i64,
    pub present: i64,
}

impl Weight {
    /// What leads from `before` links to `after`.
    pub fn change(before: i64, after: i64) -> Weight {
        Weight { links: after - before, present: i64::from(after > 0) - i64::from(before > 0) }
    }
}

impl IsZero for Weight {
    fn is_zero(&self) -> bool {
        self.links == 0 && self.present == 0
    }
}

impl Semigroup for Weight {
    fn plus_equals(&mut self, other: &Weight) {
        self.links = self.links.wrapping_add(other.links);
        self.present += other.present;
    }
}

impl Multiply for Weight {
    type Output = Weight;

    fn multiply(self, other: &Weight) -> Weight {
        Weight { links: self.links * other.links, present: self.present * other.present }
    }
}
