//! Places labels beside their nodes. Zooming moves nodes apart and keeps their size, so more labels fit.

use super::svg::FONT_SIZE;

/// The page's script offers exactly these.
pub(super) const ZOOMS: [f64; 6] = [1.0, 1.5, 2.25, 3.5, 5.0, 8.0];

pub(super) struct LabelledNode {
    pub centre: [f64; 2],
    pub radius: f64,
    pub label_width: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    /// From the node's centre to the label's.
    pub offset: [f64; 2],
    /// The index of the first zoom at which it shows.
    pub zoom: usize,
}

/// A rectangle that moves with a node.
struct Area {
    anchor: [f64; 2],
    offset: [f64; 2],
    half: [f64; 2],
}

impl Area {
    fn touches(&self, other: &Area, zoom: f64) -> bool {
        (0..2).all(|axis| {
            let apart =
                (self.anchor[axis] - other.anchor[axis]) * zoom + self.offset[axis] - other.offset[axis];
            apart.abs() < self.half[axis] + other.half[axis]
        })
    }
}

/// Earlier nodes choose first. From its first zoom on, a label touches no node and no other label.
pub(super) fn place(nodes: &[LabelledNode], size: [f64; 2]) -> Vec<Option<Label>> {
    let mut taken = Vec::from_iter(nodes.iter().map(|node| Area {
        anchor: node.centre,
        offset: [0.0; 2],
        half: [node.radius * 0.9; 2],
    }));
    let mut labels = vec![None; nodes.len()];
    for zoom in 0..ZOOMS.len() {
        for (node, label) in nodes.iter().zip(&mut labels).filter(|(_, label)| label.is_none()) {
            let half = [node.label_width / 2.0 + 2.0, FONT_SIZE * 0.62];
            let [x, y] = half.map(|half| half + node.radius + 1.0);
            let offsets = [
                [x, 0.0],
                [-x, 0.0],
                [0.0, -y],
                [0.0, y],
                [x - 6.0, -y],
                [x - 6.0, y],
                [6.0 - x, -y],
                [6.0 - x, y],
            ];
            let is_free = |area: &Area| {
                let is_inside = (0..2).all(|axis| {
                    (half[axis]..size[axis] - half[axis]).contains(&(node.centre[axis] + area.offset[axis]))
                });
                is_inside
                    && !taken.iter().any(|other| ZOOMS[zoom..].iter().any(|&zoom| area.touches(other, zoom)))
            };
            if let Some(area) =
                offsets.into_iter().map(|offset| Area { anchor: node.centre, offset, half }).find(is_free)
            {
                *label = Some(Label { offset: area.offset, zoom });
                taken.push(area);
            }
        }
    }
    labels
}
