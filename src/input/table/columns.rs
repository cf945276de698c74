//! Which column of a table holds what.

use crate::input::InputOptions;

/// Names are compared in lower case, with letters and digits only.
const SOURCE_NAMES: &[&str] = &[
    "source",
    "src",
    "from",
    "sourceurl",
    "srcurl",
    "fromurl",
    "urlfrom",
    "sourcepage",
    "frompage",
    "referrer",
];
const TARGET_NAMES: &[&str] = &[
    "target",
    "dest",
    "dst",
    "destination",
    "to",
    "targeturl",
    "desturl",
    "destinationurl",
    "tourl",
    "urlto",
    "targetpage",
    "topage",
];
const URL_NAMES: &[&str] =
    &["url", "urls", "uri", "address", "link", "links", "page", "pages", "website", "site", "domain", "host"];
const WEIGHT_NAMES: &[&str] = &["weight", "count"];
const DATE_NAMES: &[&str] = &["date", "crawldate", "timestamp"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Columns {
    /// In a URL list, the URL.
    pub source: usize,
    pub target: Option<usize>,
    pub weight: Option<usize>,
    pub date: Option<usize>,
}

/// What the sample shows of one column.
pub(super) struct Column {
    /// From the header, if there is one.
    pub name: Option<String>,
    pub holds_addresses: bool,
    pub holds_numbers: bool,
}

fn plain(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a cell is the name of a column of URLs.
pub(super) fn names_addresses(cell: &str, options: &InputOptions) -> bool {
    let name = plain(cell);
    let chosen = [&options.source_column, &options.target_column, &options.url_column];
    [SOURCE_NAMES, TARGET_NAMES, URL_NAMES]
        .iter()
        .any(|names| names.contains(&name.as_str()) && !cell.contains('/'))
        || chosen.into_iter().flatten().any(|chosen| plain(chosen) == name && name.parse::<usize>().is_err())
}

pub(super) fn choose(columns: &[Column], options: &InputOptions) -> Result<Columns, String> {
    let seen = || {
        let label = |(number, column): (usize, &Column)| match &column.name {
            Some(name) => format!("{number} {:?}", name.chars().take(40).collect::<String>()),
            None => format!("{number} ({})", if column.holds_addresses { "URLs" } else { "no URLs" }),
        };
        format!("The columns are {}", (1..).zip(columns).take(30).map(label).collect::<Vec<_>>().join(", "))
    };
    let indexes = |test: &dyn Fn(&Column) -> bool| {
        (0..columns.len()).filter(|&at| test(&columns[at])).collect::<Vec<_>>()
    };
    let named = |names: &[&str]| {
        indexes(&|column| column.name.as_ref().is_some_and(|name| names.contains(&&*plain(name))))
    };
    let find = |chosen: &Option<String>, names: &[&str], flag: &str| {
        let found = match chosen.as_deref().map(|chosen| (chosen, chosen.trim().parse::<usize>())) {
            Some((_, Ok(number))) if (1..=columns.len()).contains(&number) => vec![number - 1],
            Some((name, _)) => named(&[&plain(name)]),
            None => named(names),
        };
        match (&found[..], chosen) {
            ([], Some(chosen)) => Err(format!("{flag} {chosen:?} names no column. {}", seen())),
            ([] | [_], _) => Ok(found.first().copied()),
            _ => Err(format!("more than one column could be meant: choose with {flag}. {}", seen())),
        }
    };
    let date = named(DATE_NAMES).first().copied();
    let url_list = |source| Ok(Columns { source, date, ..Columns::default() });
    if let Some(url) = find(&options.url_column, &[], "--url-column")? {
        return url_list(url);
    }
    let source = find(&options.source_column, SOURCE_NAMES, "--source-column")?;
    let target = find(&options.target_column, TARGET_NAMES, "--target-column")?;
    let weight = find(&options.weight_column, WEIGHT_NAMES, "--weight-column")?;
    let has_header = columns.iter().any(|column| column.name.is_some());
    let is_chosen = options.source_column.is_some() || options.target_column.is_some();
    let (source, target, weight) = match (source, target, &indexes(&|column| column.holds_addresses)[..]) {
        (Some(source), Some(target), _) if source != target => (source, target, weight),
        (Some(source), None, &[one, other]) if source == one || source == other => {
            (source, one + other - source, weight)
        }
        (None, Some(target), &[one, other]) if target == one || target == other => {
            (one + other - target, target, weight)
        }
        (_, _, &[url]) if !is_chosen => return url_list(url),
        (None, None, &[source, target]) if !has_header => {
            let third =
                Some(target + 1).filter(|&third| columns.get(third).is_some_and(|third| third.holds_numbers));
            (source, target, weight.or(third))
        }
        (None, None, []) if columns.len() == 1 => return url_list(0),
        _ => {
            let flags = "--source-column and --target-column, or --url-column";
            return Err(format!("it is not clear which columns to read: choose with {flags}. {}", seen()));
        }
    };
    Ok(Columns { source, target: Some(target), weight, date })
}
