//! Means, deviations, correlations and fitted lines.

/// Welford's running sums over pairs of values.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    pub count: f64,
    pub means: [f64; 2],
    /// The sums of squared distances from each mean.
    pub squares: [f64; 2],
    pub products: f64,
}

impl Moments {
    pub fn add(&mut self, values: [f64; 2]) {
        self.count += 1.0;
        let before = [0, 1].map(|at| values[at] - self.means[at]);
        for at in 0..2 {
            self.means[at] += before[at] / self.count;
            self.squares[at] += before[at] * (values[at] - self.means[at]);
        }
        self.products += before[0] * (values[1] - self.means[1]);
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0.0).then_some(self.means[0])
    }

    /// Of the first values, as a sample.
    pub fn deviation(&self) -> Option<f64> {
        (self.count > 1.0).then(|| (self.squares[0] / (self.count - 1.0)).sqrt())
    }

    /// Pearson's r.
    pub fn correlation(&self) -> Option<f64> {
        Some(self.products / (self.squares[0] * self.squares[1]).sqrt()).filter(|r| r.is_finite())
    }

    /// Of the least-squares line through the second values.
    pub fn slope(&self) -> f64 {
        self.products / self.squares[0]
    }
}

/// The value that this share of the sorted values lies below, interpolated between neighbours.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let place = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    Some(below + (above - below) * place.fract())
}

/// Cleveland's lowess at each point, which are sorted by x: local lines through two thirds of the points, with
/// three rounds that weigh outliers down.
#[cfg(any(test, feature = "web"))]
pub(crate) fn lowess(points: &[[f64; 2]]) -> Vec<f64> {
    let span = (points.len() * 2 / 3).max(2).min(points.len());
    let (mut trust, mut fitted) = (vec![1.0; points.len()], Vec::new());
    for _ in 0..4 {
        let mut start = 0;
        let fit = |&[x, y]: &[f64; 2]| {
            while start + span < points.len() && x > (points[start][0] + points[start + span][0]) / 2.0 {
                start += 1;
            }
            local_line(&points[start..start + span], &trust[start..start + span], x).unwrap_or(y)
        };
        fitted = points.iter().map(fit).collect();
        let errors: Vec<f64> = points.iter().zip(&fitted).map(|([_, y], fit)| (y - fit).abs()).collect();
        let mut sorted = errors.clone();
        sorted.sort_by(f64::total_cmp);
        let limit = 6.0 * quantile(&sorted, 0.5).unwrap_or(0.0);
        let bisquare =
            |error: f64| if error == 0.0 { 1.0 } else { (1.0 - (error / limit).min(1.0).powi(2)).powi(2) };
        trust = errors.into_iter().map(bisquare).collect();
    }
    fitted
}

#[cfg(any(test, feature = "web"))]
fn local_line(points: &[[f64; 2]], trust: &[f64], at: f64) -> Option<f64> {
    let radius = (at - points[0][0]).max(points[points.len() - 1][0] - at).max(f64::MIN_POSITIVE);
    let [mut total, mut sum_x, mut sum_y, mut sum_xx, mut sum_xy] = [0.0; 5];
    for (&[x, y], trust) in points.iter().zip(trust) {
        let x = x - at;
        let weight = trust * (1.0 - (x.abs() / radius).powi(3)).powi(3);
        (total, sum_x, sum_y) = (total + weight, sum_x + weight * x, sum_y + weight * y);
        (sum_xx, sum_xy) = (sum_xx + weight * x * x, sum_xy + weight * x * y);
    }
    let (mean_x, mean_y) = (sum_x / total, sum_y / total);
    let variance = sum_xx / total - mean_x * mean_x;
    let slope = if variance > 1e-12 { (sum_xy / total - mean_x * mean_y) / variance } else { 0.0 };
    (total > 0.0).then_some(mean_y - slope * mean_x)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of Anscombe's quartet, whose figures are published.
    #[test]
    fn moments_of_a_known_set() {
        let xs = [10.0, 8.0, 13.0, 9.0, 11.0, 14.0, 6.0, 4.0, 12.0, 7.0, 5.0];
        let ys = [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68];
        let mut moments = Moments::default();
        xs.into_iter().zip(ys).for_each(|pair| moments.add(pair.into()));
        let found = [
            moments.mean(),
            moments.deviation().map(|sd| sd * sd),
            moments.correlation(),
            Some(moments.slope()),
        ];
        assert_eq!(
            found.map(|value| format!("{:.3}", value.unwrap())),
            ["9.000", "11.000", "0.816", "0.500"]
        );
    }

    #[test]
    fn lowess_follows_a_line_past_an_outlier() {
        let mut points: Vec<[f64; 2]> =
            (0..30).map(|x| [f64::from(x), f64::from(2 * x) + f64::from(x % 2) / 10.0]).collect();
        points[15][1] = 500.0;
        assert!(lowess(&points).iter().zip(&points).all(|(fit, [x, _])| (fit - 2.0 * x).abs() < 0.2));
    }
}
