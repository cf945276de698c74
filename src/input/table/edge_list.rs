//! NetworkX's edge lists, whose lines end with the edge's attributes: `a.example b.example {'weight': 3}`.

/// The source, the target, the weight and the date. The last two may be empty.
pub(super) fn parse(line: &str) -> Option<[&str; 4]> {
    let line = line.trim_end().strip_suffix('}')?;
    let (ends, attributes) = line.split_at(line.find("{'").or(line.strip_suffix('{').map(str::len))?);
    let separator = ends.chars().next_back().filter(|mark| " \t,;".contains(*mark))?;
    let (source, target) =
        ends[..ends.len() - 1].split_once(separator).filter(|(_, target)| !target.contains(separator))?;
    let attribute = |name: &str| {
        let value = attributes.split_once(&format!("'{name}': "))?.1.split(',').next()?;
        // NumPy's numbers print as np.int64(3).
        Some(value.rsplit('(').next()?.trim_matches(['\'', ')']))
    };
    let first_of = |names: [&str; 2]| names.into_iter().find_map(attribute).unwrap_or_default();
    Some([source, target, first_of(["weight", "count"]), first_of(["date", "year"])])
}
