//! Where the nodes of a network lie, and which belong together. Neither uses any chance that is not seeded.

use fjadra::{Collide, Link, ManyBody, PositionX, PositionY, SimulationBuilder};

use crate::common::Workspace;
use crate::graph::{Clustering, Graph, NodeId};

/// Two nodes, and how alike they are, up to 1.
pub(super) type Tie = (usize, usize, f64);

/// Leiden's clusters, numbered from the largest, which is 0.
pub(super) fn clusters(nodes: usize, ties: &[Tie]) -> Vec<usize> {
    let ties = ties.iter().filter(|&&(a, b, likeness)| a != b && likeness > 0.0);
    let (edges, weights) = ties.map(|&(a, b, likeness)| ([a as NodeId, b as NodeId], likeness)).unzip();
    // So small a graph needs no memory to speak of, and only a request to stop makes the search fail.
    let workspace = Workspace::sized(1, 0, std::env::temp_dir());
    let found =
        Graph::new(nodes, edges, weights).clusters(Clustering { resolution: 1.0, seed: 1 }, &workspace);
    found.map_or(vec![0; nodes], |(clusters, _)| {
        clusters.into_iter().map(|number| number as usize - 1).collect()
    })
}

/// Ties pull and nodes repel, within a box of this size.
pub(super) fn positions(radii: &[f64], clusters: &[usize], ties: &[Tie], size: [f64; 2]) -> Vec<[f64; 2]> {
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
        (0.2 + likeness) * (if clusters[a] == clusters[b] { 1.0 } else { 0.3 }) / degrees[a].min(degrees[b])
    };
    let (strengths, lengths): (Vec<f64>, Vec<f64>) =
        ties.iter().map(|tie| (pull(tie), 130.0 - 90.0 * tie.2)).unzip();
    let links = Link::new(ties.iter().map(|&(a, b, _)| (a, b)))
        .strength(move |_: &_, at: usize| strengths[at])
        .distance(move |_: &_, at: usize| lengths[at]);
    let room = radii.to_vec();
    let mut simulation = SimulationBuilder::new()
        .with_alpha_decay(0.012)
        .build(Vec::from_iter(start))
        .add_force("ties", links)
        .add_force("repulsion", ManyBody::new().strength(-110.0))
        .add_force("room", Collide::new().radius(move |at| room[at] + 9.0))
        .add_force("x", PositionX::new().strength(0.06))
        .add_force("y", PositionY::new().strength(0.13));
    simulation.step();

    let mut points = Vec::from_iter(simulation.positions());
    for (axis, (length, margin)) in size.into_iter().zip([90.0, 28.0]).enumerate() {
        let [low, high] = points
            .iter()
            .fold([f64::MAX, f64::MIN], |[low, high], point| [low.min(point[axis]), high.max(point[axis])]);
        let scale = ((length - 2.0 * margin) / (high - low)).min(3.0);
        points
            .iter_mut()
            .for_each(|point| point[axis] = length / 2.0 + (point[axis] - (low + high) / 2.0) * scale);
    }
    points
}
