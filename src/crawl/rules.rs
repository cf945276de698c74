//! The rules that the text of a robots.txt gives one crawler, after RFC 9309.

use memchr::memmem;

/// The rules of all the groups that name the crawler or, if none does, of those for `*`.
#[derive(Default)]
pub(super) struct RobotsRules {
    rules: Vec<RobotsRule>,
    /// The longest `Crawl-delay`, in seconds.
    pub delay: f32,
}

struct RobotsRule {
    allows: bool,
    /// What lies around each `*`.
    pieces: Vec<Vec<u8>>,
    /// Whether it ends with `$`.
    is_anchored: bool,
    has_query: bool,
    length: usize,
}

impl RobotsRules {
    pub fn parse(text: &[u8], crawler: &str) -> RobotsRules {
        // Each of these pairs is for the crawler's own name, and then for `*`.
        let (mut found, mut in_group) = ([None::<RobotsRules>, None], [false; 2]);
        let mut has_rules = false;
        for (key, value) in text.split(|byte| b"\r\n".contains(byte)).filter_map(record) {
            let groups = found.iter_mut().zip(in_group).filter(|(_, is_in)| *is_in);
            let groups = groups.filter_map(|(rules, _)| rules.as_mut());
            match key.as_str() {
                "useragent" => {
                    // Only a rule ends a group's names: other records must not affect the groups (section 2.2.4).
                    if std::mem::take(&mut has_rules) {
                        in_group = [false; 2];
                    }
                    for at in (0..2).filter(|&at| names(value, [crawler, "*"][at])) {
                        in_group[at] = true;
                        found[at].get_or_insert_default();
                    }
                }
                // A misspelt refusal is still a refusal.
                "allow" | "disallow" | "dissallow" | "dissalow" | "disalow" | "diasllow" | "disallaw" => {
                    has_rules = true;
                    groups.for_each(|group| group.rules.extend(RobotsRule::new(key == "allow", value)));
                }
                "crawldelay" => {
                    let seconds = String::from_utf8_lossy(value).parse().unwrap_or(0.0);
                    groups.for_each(|group| group.delay = group.delay.max(seconds));
                }
                _ => {}
            }
        }
        found.into_iter().flatten().next().unwrap_or_default()
    }

    /// Whether a path, with its query, may be fetched. The longest rule that matches decides, and `Allow` wins a tie.
    pub fn allow(&self, path: &str) -> bool {
        let spellings = [false, true].map(|opens_query| spell(path.as_bytes(), opens_query, &mut false));
        let matching = self.rules.iter().filter(|rule| rule.matches(&spellings[usize::from(rule.has_query)]));
        path == "/robots.txt"
            || matching.max_by_key(|rule| (rule.length, rule.allows)).is_none_or(|rule| rule.allows)
    }
}

/// A line's key, as lower-case letters alone, and its value. People forget the colon.
fn record(line: &[u8]) -> Option<(String, &[u8])> {
    let line = line.split(|&byte| byte == b'#').next()?.trim_ascii();
    let colon = line.iter().position(|byte| b":/".contains(byte)).filter(|&at| line[at] == b':');
    let end = colon.or_else(|| line.iter().position(u8::is_ascii_whitespace))?;
    let letters = line[..end].iter().filter(|byte| byte.is_ascii_alphabetic());
    Some((letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect(), line[end + 1..].trim_ascii()))
}

/// Whether a `User-agent` value is this name, perhaps with a version or a remark after it.
fn names(value: &[u8], name: &str) -> bool {
    value.split_at_checked(name.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(name.as_bytes())
            && !rest.first().is_some_and(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte))
    })
}

/// One spelling for all the ways to escape a text. An escaped `/` or `?` differs from a plain one, except within a
/// query, which starts at a `?` if that `opens_query`.
fn spell(mut text: &[u8], opens_query: bool, in_query: &mut bool) -> Vec<u8> {
    let mut spelt = Vec::new();
    while let Some((&first, rest)) = text.split_first() {
        let digit = |at: usize| char::from(*rest.get(at)?).to_digit(16);
        let escaped =
            digit(0).zip(digit(1)).filter(|_| first == b'%').map(|(high, low)| (high * 16 + low) as u8);
        let byte = escaped.unwrap_or(first);
        text = &rest[if escaped.is_some() { 2 } else { 0 }..];
        if !byte.is_ascii() || byte == b'%' || (matches!(escaped, Some(b'/' | b'?')) && !*in_query) {
            spelt.extend(format!("%{byte:02X}").bytes());
        } else {
            spelt.push(byte);
        }
        *in_query |= opens_query && first == b'?';
    }
    spelt
}

impl RobotsRule {
    /// An empty pattern is no rule.
    fn new(allows: bool, pattern: &[u8]) -> Option<RobotsRule> {
        let is_anchored = *pattern.last()? == b'$';
        let pieces = pattern[..pattern.len() - usize::from(is_anchored)].split(|&byte| byte == b'*');
        let mut has_query = false;
        let pieces = Vec::from_iter(pieces.map(|piece| spell(piece, true, &mut has_query)));
        let length = pieces.iter().map(|piece| piece.len() + 1).sum::<usize>() + usize::from(is_anchored);
        Some(RobotsRule { allows, pieces, is_anchored, has_query, length })
    }

    /// The earliest place for each piece leaves most room for the others, so nothing is tried twice.
    fn matches(&self, path: &[u8]) -> bool {
        let Some(rest) = path.strip_prefix(&self.pieces[0][..]) else { return false };
        let Some((last, middle)) = self.pieces[1..].split_last() else {
            return !self.is_anchored || rest.is_empty();
        };
        let rest = middle
            .iter()
            .try_fold(rest, |rest, piece| Some(&rest[memmem::find(rest, piece)? + piece.len()..]));
        rest.is_some_and(|rest| {
            if self.is_anchored { rest.ends_with(last) } else { memmem::find(rest, last).is_some() }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In `text`, a semicolon ends a line.
    #[track_caller]
    fn check(text: &str, crawler: &str, allowed: &str, refused: &str) {
        for end in ["\n", "\r\n", "\r", " # a remark\n\n"] {
            let rules = RobotsRules::parse(text.replace(';', end).as_bytes(), crawler);
            allowed.split_whitespace().for_each(|path| assert!(rules.allow(path), "{path} is refused"));
            refused.split_whitespace().for_each(|path| assert!(!rules.allow(path), "{path} is allowed"));
        }
    }

    #[track_caller]
    fn check_pattern(pattern: &str, matching: &str, others: &str) {
        check(&format!("User-agent: *;Disallow: {pattern}"), "owl", others, matching);
    }

    #[test]
    fn each_crawler_gets_its_own_group_as_in_section_5_1() {
        let text = "User-Agent: *;Disallow: *.png$;Disallow: /pond/;Allow: /papers/;\
                    User-Agent: owl;Disallow:/;Allow:/pond/map.html;Allow:/pond/open.png;\
                    User-Agent: heron;User-Agent: rail;Disallow: /pond/map.html;User-Agent: wren";
        check(text, "other", "/ /papers/a.png /a.pngs", "/a.png /pond/map.html");
        check(text, "owl", "/pond/map.html /pond/open.png /robots.txt", "/ /papers/");
        check(text, "heron", "/pond/ /a.png", "/pond/map.html");
        check(text, "rail", "/pond/ /a.png", "/pond/map.html");
        check(text, "wren", "/pond/map.html /a.png", "");
    }

    #[test]
    fn groups_for_one_name_are_merged_and_replace_those_for_all() {
        check(
            "user-agent: Owl;disallow: /a;user-agent: *;disallow: /b;user-agent: OWL/2.1;disallow: /c",
            "owl",
            "/b",
            "/a /c",
        );
        check(
            "User-agent: *;Disallow: /a;User-agent: owlet;Disallow: /b;User-agent: *;Disallow: /c",
            "owl",
            "/b",
            "/a /c",
        );
        check("User-agent: owl;Disallow: /;User-agent: owl;Disallow:", "owl", "", "/ /a");
        check("User-agent: owl;Disallow:;User-agent: *;Disallow: /", "owl", "/", "");
        check("Disallow: /;User-agent: owl-news;User-agent: ow;Disallow: /", "owl", "/", "");
    }

    #[test]
    fn other_records_do_not_end_a_group() {
        for other in ["Crawl-delay: 2", "Sitemap: https://a.example/map.xml", "nonsense"] {
            check(
                &format!("User-agent: owl;{other};User-agent: rail;Disallow: /a;{other};Disallow: /b"),
                "owl",
                "/",
                "/a /b",
            );
        }
        let text =
            b"User-agent: owl\nCrawl-delay: 2\nUser-agent: rail\nAllow: /\nUser-agent: owl\nCrawl-delay: 1";
        assert_eq!(["owl", "rail"].map(|name| RobotsRules::parse(text, name).delay), [2.0, 0.0]);
    }

    #[test]
    fn the_longest_rule_decides_as_in_section_5_2() {
        check("User-agent: *;Allow: /a/b/;Disallow: /a/b/c.png", "owl", "/a/b/d.png", "/a/b/c.png");
        check("User-agent: *;Allow: /~a;Disallow: /%7Ea;Disallow: /b;Allow: /b", "owl", "/~a /b", "");
        check("User-agent: *;Allow: /$;Disallow: /", "owl", "/", "/a /?a");
    }

    #[test]
    fn wildcards_and_ends_match_as_in_section_2_2_3() {
        check_pattern("/a/b$", "/a/b", "/a/bc /a/b?c /A/b");
        check_pattern("/a/*/c", "/a/b/c /a//cd /a/b/b/c", "/a/c");
        check_pattern("/*ab*ab$", "/abab /ab/ab/ab", "/ab /ababa");
        check_pattern("/a-%2A.html", "/a-*.html /a-%2a.html", "/a-b.html");
        check_pattern("/a-%24", "/a-$ /a-$b", "/a-");
        check_pattern("/a$b", "/a$b", "/a");
        check_pattern(&format!("/{}b", "*a".repeat(500)), "", &format!("/{}", "a".repeat(4000)));
    }

    #[test]
    fn escapes_are_compared_as_in_section_2_2_2() {
        for pattern in ["/a?to=https://b.example", "/a?to=https%3A%2F%2Fb.example"] {
            check_pattern(pattern, "/a?to=https://b.example /a?to=https%3a%2f%2fb.example", "/a?to=b");
        }
        for pattern in ["/a/ツ", "/a/%E3%83%84", "/a/%e3%83%84"] {
            check_pattern(pattern, "/a/%E3%83%84", "/a/%E3%83%85");
        }
        check_pattern("/%61%62", "/ab /%61b", "/%2561b");
        check_pattern("/a%2Fb", "/a%2fb", "/a/b");
        check_pattern("/*%2F", "/a?b=%2F", "/a/b");
        check_pattern("/*?", "/a?b", "/a%3Fb");
        check_pattern("/a b{", "/a%20b%7B", "/a");
        assert!(!RobotsRules::parse(b"User-agent: *\nDisallow: /caf\xe9", "owl").allow("/caf%E9"));
    }

    #[test]
    fn common_slips_are_understood() {
        check("User agent : owl;Dissallow: /a;\tDisallow /b:c", "owl", "/b", "/a /b:c");
    }
}
