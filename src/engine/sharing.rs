//! What moves between the processes of a cluster. With no peers, nothing does.
//!
//! Each part belongs to one process, by its number. For colinks every process then gets all the edges, and makes
//! the pairs of its own share of the nodes, since pairs far outnumber edges.

use super::dealer::Dealt;
use super::parts::Part;
use super::ranking::Ranked;
use crate::cluster::{Parcel, Peers};
use crate::runs::{Merge, Run, varint};
use crate::workspace::Workspace;
use crate::{Error, Result};

/// Leaves this process with all the links of its own parts, and the sums of all processes.
pub(super) fn parts(mut dealt: Dealt, peers: &mut Peers, workspace: &Workspace) -> Result<Dealt> {
    let processes = workspace.share_of_work.count;
    let mut sums = peers.gather(dealt.sums)?;
    dealt.sums = sums.remove(0);
    for other in sums {
        dealt.sums.weight = dealt.sums.weight.checked_add(other.weight).ok_or(Error::Overflow)?;
        dealt.sums.selected.absorb(&other.selected);
    }
    let received = peers.exchange(|process| {
        let parts = (0..=u8::MAX).zip(&mut dealt.parts).skip(process).step_by(processes);
        let parts: Vec<(u8, Part)> = parts.map(|(number, part)| (number, std::mem::take(part))).collect();
        parts.into_iter().flat_map(|(number, part)| {
            part.chunks.into_iter().map(move |(bytes, records)| {
                let mut label = vec![number];
                varint::push(&mut label, records as u64);
                (label, bytes)
            })
        })
    })?;
    for (label, bytes) in received.into_iter().flatten() {
        dealt.parts[usize::from(label[0])].chunks.push((bytes, varint::take(&mut &label[1..]) as usize));
    }
    dealt.scores = by_part(dealt.scores, peers, workspace)?;
    Ok(dealt)
}

/// Leaves this process with all the entries of its own parts. Keys start with their part.
pub(super) fn by_part(runs: Vec<Run>, peers: &mut Peers, workspace: &Workspace) -> Result<Vec<Run>> {
    let processes = workspace.share_of_work.count;
    if processes == 1 {
        return Ok(runs);
    }
    let mut shares = Vec::new();
    for process in 0..processes {
        let (mut all, mut share) = (Merge::new(&runs), workspace.run_writer());
        for part in (0..=u8::MAX).skip(process).step_by(processes) {
            all.within(&[part])?;
            while let Some((key, counts)) = all.next()? {
                share.push(key, counts)?;
            }
        }
        shares.push(share.finish()?);
    }
    drop(runs);
    let received = peers.exchange(|process| shares[process].labelled_blocks())?;
    Ok(with_own(shares.swap_remove(workspace.share_of_work.index), received))
}

/// The runs of all processes.
pub(super) fn everything(own: Run, peers: &mut Peers) -> Result<Vec<Run>> {
    let received = peers.exchange(|_| own.labelled_blocks())?;
    Ok(with_own(own, received))
}

/// Gives the first process the rows of all, of which none need send more than `top`.
pub(super) fn rows(
    mut own: Ranked,
    top: Option<usize>,
    peers: &mut Peers,
    workspace: &Workspace,
) -> Result<Ranked> {
    let sums = peers.gather((own.rows, own.total))?;
    (own.rows, own.total) =
        (sums.iter().map(|(rows, _)| rows).sum(), sums.iter().map(|(_, total)| total).sum());
    let mut sent = workspace.run_writer();
    if workspace.share_of_work.index > 0 {
        let runs = std::mem::take(&mut own.runs);
        let mut rows = Merge::new(&runs);
        for _ in 0..top.unwrap_or(usize::MAX) {
            let Some((row, counts)) = rows.next()? else { break };
            sent.push(row, counts)?;
        }
    }
    let sent = sent.finish()?;
    let received = peers.exchange(|process| sent.labelled_blocks().take_while(move |_| process == 0))?;
    own.runs.extend(received.into_iter().map(Run::from_labelled_blocks));
    Ok(own)
}

fn with_own(own: Run, received: Vec<Vec<Parcel>>) -> Vec<Run> {
    received.into_iter().map(Run::from_labelled_blocks).chain([own]).collect()
}
