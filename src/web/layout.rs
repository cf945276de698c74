//! Where the nodes of a network lie. It uses no chance that is not seeded.

use fjadra::{Collide, Link, ManyBody, PositionX, PositionY, SimulationBuilder};

use crate::common::{Progress, Result};

/// Two nodes, and how alike they are, up to 1.
pub(super) type Tie = (usize, usize, f64);

/// A larger network cools sooner, so that it takes seconds.
const SMALL_NETWORK: usize = 400;

/// Ties pull and nodes repel. Clusters are numbered from 0.
pub(super) fn positions(
    radii: &[f64],
    clusters: &[usize],
    ties: &[Tie],
    progress: &Progress,
) -> Result<Vec<[f64; 2]>> {
    // Clusters start apart, so that the forces need not pull one through another.
    let mut random = fastrand::Rng::with_seed(1);
    let start = clusters.iter().map(|&cluster| {
        let ((sine, cosine), distance) =
            ((cluster as f64 * 2.4).sin_cos(), 90.0 * (cluster as f64 + 0.5).sqrt());
        [cosine, sine].map(|part| part * distance + 60.0 * (random.f64() - 0.5))
    });
    let mut degrees = vec![0.0f64; radii.len()];
    ties.iter().flat_map(|&(a, b, _)| [a, b]).for_each(|node| degrees[node] += 1.0);
    let pull = |&(a, b, likeness): &Tie| {
        (0.2 + likeness) * (if clusters[a] == clusters[b] { 1.0 } else { 0.2 }) / degrees[a].min(degrees[b])
    };
    let (strengths, lengths): (Vec<f64>, Vec<f64>) =
        ties.iter().map(|tie| (pull(tie), 130.0 - 90.0 * tie.2)).unzip();
    let links = Link::new(ties.iter().map(|&(a, b, _)| (a, b)))
        .strength(move |_: &_, at: usize| strengths[at])
        .distance(move |_: &_, at: usize| lengths[at]);
    let room = radii.to_vec();
    let mut simulation = SimulationBuilder::new()
        .with_alpha_decay(if radii.len() <= SMALL_NETWORK { 0.012 } else { 0.04 })
        .build(Vec::from_iter(start))
        .add_force("ties", links)
        .add_force("repulsion", ManyBody::new().strength(-110.0))
        .add_force("room", Collide::new().radius(move |at| room[at] + 9.0))
        .add_force("x", PositionX::new().strength(0.06))
        .add_force("y", PositionY::new().strength(0.13));
    while !simulation.is_finished() {
        progress.check()?;
        simulation.tick(1);
    }
    Ok(simulation.positions().collect())
}
