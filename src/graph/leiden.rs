//! Communities by modularity, with the Leiden algorithm of Traag, Waltman and van Eck.
//!
//! Nodes move to the community that gains most. Each community is then refined into well-connected pieces, which are
//! the nodes of the next, smaller graph.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::{Adjacency, Graph, NodeId, numbered_by_size};
use crate::common::{Result, Workspace};

/// A search ends with the pass that raises the modularity by less than this share.
const LEAST_GAIN: f64 = 1e-4;
const MOST_PASSES: usize = 10;
/// The best of several searches is taken, for as many as have this many edges together.
const EDGES_IN_ALL_SEARCHES: usize = 2_000_000;
const MOST_SEARCHES: usize = 32;

/// How to look for communities.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clustering {
    pub resolution: f64,
    pub seed: u64,
}

impl Graph {
    /// The community of each node, numbered from 1 by size, and the modularity. Edges both ways make two ties.
    pub fn clusters(&self, clustering: Clustering, workspace: &Workspace) -> Result<(Vec<u64>, f64)> {
        let both_ways = |node| self.outgoing.with_weights(node).chain(self.incoming.with_weights(node));
        let ties = (0..self.nodes()).flat_map(|node| {
            both_ways(node).map(move |(other, weight)| (node as NodeId, other as NodeId, weight))
        });
        let ties = Adjacency::new(self.nodes(), ties, !self.outgoing.weights.is_empty());
        let strengths = Vec::from_iter(
            (0..self.nodes()).map(|node| ties.with_weights(node).fold(0.0, |sum, (_, weight)| sum + weight)),
        );
        let total = strengths.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let network = Network { ties, strengths, scale: clustering.resolution / total };
        let mut seeds = fastrand::Rng::with_seed(clustering.seed);
        let searches = (EDGES_IN_ALL_SEARCHES / (self.outgoing.neighbours.len() + self.nodes() + 1))
            .clamp(1, MOST_SEARCHES);
        let mut found = workspace.map(
            Vec::from_iter((0..searches).map(|at| (at, seeds.fork()))),
            |(at, mut random)| {
                let (mut communities, mut quality) = (Vec::from_iter(0..self.nodes() as NodeId), f64::MIN);
                for _ in 0..MOST_PASSES {
                    communities = network.improve(communities, &mut random, workspace)?;
                    let before = std::mem::replace(&mut quality, network.quality(&communities));
                    if quality - before <= LEAST_GAIN * quality.abs() {
                        break;
                    }
                }
                Ok((quality, at, communities))
            },
        )?;
        found.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
        Ok((numbered_by_size(&found[0].2), found[0].0 / total))
    }
}

/// An undirected graph, whose nodes may each stand for several.
#[derive(Clone)]
struct Network {
    /// Each tie is listed at both its ends.
    ties: Adjacency,
    /// The weight of each node's ties, with those inside it.
    strengths: Vec<f64>,
    /// Two nodes are expected to share this weight, times both their strengths.
    scale: f64,
}

/// The weights from one node to the groups around it.
struct Weights {
    to_group: Vec<f64>,
    groups: Vec<NodeId>,
}

impl Weights {
    fn new(groups: usize) -> Weights {
        Weights { to_group: vec![0.0; groups], groups: Vec::new() }
    }

    /// Every weight must be above zero.
    #[inline]
    fn set(&mut self, ties: impl Iterator<Item = (NodeId, f64)>) {
        self.groups.drain(..).for_each(|group| self.to_group[group as usize] = 0.0);
        ties.for_each(|(group, weight)| {
            self.groups.extend((self.to_group[group as usize] == 0.0).then_some(group));
            self.to_group[group as usize] += weight;
        });
    }
}

/// Numbers labels from zero without gaps, and returns how many there are.
fn renumber(labels: &mut [NodeId]) -> usize {
    let (mut numbers, mut count) = (vec![NodeId::MAX; labels.len()], 0);
    for label in labels {
        if numbers[*label as usize] == NodeId::MAX {
            numbers[*label as usize] = count;
            count += 1;
        }
        *label = numbers[*label as usize];
    }
    count as usize
}

impl Network {
    fn nodes(&self) -> usize {
        self.strengths.len()
    }

    fn strengths_of(&self, groups: &[NodeId]) -> Vec<f64> {
        let mut sums = vec![0.0; self.nodes()];
        groups.iter().zip(&self.strengths).for_each(|(&group, strength)| sums[group as usize] += strength);
        sums
    }

    fn ties_within(&self, node: usize, communities: &[NodeId]) -> impl Iterator<Item = (usize, f64)> {
        self.ties.with_weights(node).filter(move |&(other, _)| communities[other] == communities[node])
    }

    /// The modularity, times the sum of all strengths.
    fn quality(&self, communities: &[NodeId]) -> f64 {
        let inside = (0..self.nodes())
            .flat_map(|node| self.ties_within(node, communities))
            .fold(0.0, |sum, (_, weight)| sum + weight);
        inside
            - self
                .strengths_of(communities)
                .iter()
                .map(|strength| self.scale * strength * strength)
                .sum::<f64>()
    }

    fn shuffled(&self, random: &mut fastrand::Rng) -> Vec<NodeId> {
        let mut order = Vec::from_iter(0..self.nodes() as NodeId);
        random.shuffle(&mut order);
        order
    }

    /// One pass, through ever smaller graphs.
    fn improve(
        &self,
        mut communities: Vec<NodeId>,
        random: &mut fastrand::Rng,
        workspace: &Workspace,
    ) -> Result<Vec<NodeId>> {
        let (mut network, mut merged_into) = (Cow::Borrowed(self), Vec::from_iter(0..self.nodes() as NodeId));
        loop {
            network.move_nodes(&mut communities, random, workspace)?;
            let count = renumber(&mut communities);
            if count == network.nodes() {
                return Ok(merged_into.iter().map(|&node| communities[node as usize]).collect());
            }
            let mut pieces = network.refine(&communities, random);
            let mut nodes = renumber(&mut pieces);
            if nodes == network.nodes() {
                (pieces, nodes) = (communities.clone(), count);
            }
            let mut of_pieces = vec![0; nodes];
            pieces
                .iter()
                .zip(&communities)
                .for_each(|(&piece, &community)| of_pieces[piece as usize] = community);
            merged_into.iter_mut().for_each(|node| *node = pieces[*node as usize]);
            (network, communities) = (Cow::Owned(network.merged(&pieces, nodes)), of_pieces);
        }
    }

    fn move_nodes(
        &self,
        communities: &mut [NodeId],
        random: &mut fastrand::Rng,
        workspace: &Workspace,
    ) -> Result<()> {
        let (mut strengths, mut sizes) = (self.strengths_of(communities), vec![0u32; self.nodes()]);
        communities.iter().for_each(|&community| sizes[community as usize] += 1);
        let mut unused =
            Vec::from_iter((0..self.nodes() as NodeId).filter(|&community| sizes[community as usize] == 0));
        let (mut queue, mut is_queued) = (VecDeque::from(self.shuffled(random)), vec![true; self.nodes()]);
        let mut weights = Weights::new(self.nodes());
        while let Some(node) = queue.pop_front().map(|node| node as usize) {
            workspace.progress.check()?;
            let (old, strength) = (communities[node], self.strengths[node]);
            is_queued[node] = false;
            strengths[old as usize] -= strength;
            sizes[old as usize] -= 1;
            weights.set(self.ties.with_weights(node).map(|(other, weight)| (communities[other], weight)));
            let gain = |community: NodeId| {
                weights.to_group[community as usize] - self.scale * strength * strengths[community as usize]
            };
            // The margin keeps rounding from moving a node to and fro.
            let (mut new, mut best) = (old, gain(old) + 1e-9 * strength);
            for &community in weights.groups.iter().chain(unused.last().filter(|_| sizes[old as usize] > 0)) {
                if gain(community) > best {
                    (new, best) = (community, gain(community));
                }
            }
            strengths[new as usize] += strength;
            sizes[new as usize] += 1;
            if new != old {
                communities[node] = new;
                unused.pop_if(|community| *community == new);
                unused.extend((sizes[old as usize] == 0).then_some(old));
                let others = self.ties.of(node).iter().filter(|&&other| communities[other as usize] != new);
                queue.extend(
                    others.filter(|&&other| !std::mem::replace(&mut is_queued[other as usize], true)),
                );
            }
        }
        Ok(())
    }

    /// The piece of each node. A node that is still alone joins the best piece of its community, if both are well
    /// connected to the rest of that.
    fn refine(&self, communities: &[NodeId], random: &mut fastrand::Rng) -> Vec<NodeId> {
        let (whole, mut strengths) = (self.strengths_of(communities), self.strengths.clone());
        let mut to_rest = Vec::from_iter(
            (0..self.nodes())
                .map(|node| self.ties_within(node, communities).map(|(_, weight)| weight).sum::<f64>()),
        );
        let (mut pieces, mut is_alone) =
            (Vec::from_iter(0..self.nodes() as NodeId), vec![true; self.nodes()]);
        let mut weights = Weights::new(self.nodes());
        for node in self.shuffled(random).into_iter().map(|node| node as usize) {
            let is_connected = |&piece: &usize| {
                to_rest[piece]
                    >= self.scale * strengths[piece] * (whole[communities[node] as usize] - strengths[piece])
            };
            if !is_alone[node] || !is_connected(&node) {
                continue;
            }
            weights.set(self.ties_within(node, communities).map(|(other, weight)| (pieces[other], weight)));
            let gain = |piece: usize| {
                (piece, weights.to_group[piece] - self.scale * strengths[node] * strengths[piece])
            };
            let candidates =
                weights.groups.iter().map(|&piece| piece as usize).filter(is_connected).map(gain);
            if let Some((piece, _)) =
                candidates.filter(|&(_, gain)| gain >= 0.0).max_by(|one, other| one.1.total_cmp(&other.1))
            {
                (pieces[node], is_alone[piece]) = (piece as NodeId, false);
                strengths[piece] += self.strengths[node];
                to_rest[piece] += to_rest[node] - 2.0 * weights.to_group[piece];
            }
        }
        pieces
    }

    /// The graph whose nodes are these pieces.
    fn merged(&self, pieces: &[NodeId], count: usize) -> Network {
        let members =
            Adjacency::new(count, (0..).zip(pieces).map(|(node, &piece)| (piece, node, 1.0)), false);
        let (mut ties, mut weights) =
            (Adjacency { starts: vec![0], ..Adjacency::default() }, Weights::new(count));
        for piece in 0..count {
            let all = members.of(piece).iter().flat_map(|&node| self.ties.with_weights(node as usize));
            weights.set(
                all.map(|(other, weight)| (pieces[other], weight))
                    .filter(|&(other, _)| other as usize != piece),
            );
            ties.neighbours.extend(&weights.groups);
            ties.weights.extend(weights.groups.iter().map(|&other| weights.to_group[other as usize]));
            ties.starts.push(ties.neighbours.len());
        }
        Network { ties, strengths: self.strengths_of(pieces)[..count].to_vec(), scale: self.scale }
    }
}
