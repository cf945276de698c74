//! XML as a stream of tags and text. Only character references and the five predefined entities are expanded.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::text::DocumentText;
use super::{DocumentFault, Parsed, damage};
use crate::input::LARGEST_RECORD;
use crate::input::report::Position;

const DEEPEST: usize = 256;

pub(super) enum Step<'a> {
    Open(XmlTag<'a>),
    /// With the element's name, and the text that stands directly in it.
    Close(&'a str, &'a str),
}

pub(super) struct XmlTag<'a> {
    start: &'a BytesStart<'a>,
}

impl XmlTag<'_> {
    /// Without its prefix.
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    pub fn prefix(&self) -> &str {
        self.start.name().prefix().map_or("", |prefix| prefix.into_inner())
    }

    pub fn get(&self, name: &str) -> Parsed<Option<String>> {
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            if attribute.key.into_inner().eq_ignore_ascii_case(name) {
                // Files written by hand leave the ampersands of addresses bare.
                let raw = &*attribute.value;
                return Ok(Some(unescape(raw).unwrap_or(raw.into()).into_owned()));
            }
        }
        Ok(None)
    }

    pub fn require(&self, name: &str) -> Parsed<String> {
        self.get(name)?.map_or_else(|| damage(format!("this <{}> has no {name}", self.name())), Ok)
    }
}

fn malformed(error: impl std::fmt::Display) -> DocumentFault {
    DocumentFault::Damage(format!(
        "the XML is broken ({})",
        error.to_string().chars().take(200).collect::<String>()
    ))
}

/// The name of the first element.
pub(super) fn root(sample: &str) -> Option<String> {
    let mut reader = Reader::from_str(sample);
    loop {
        match reader.read_event().ok()? {
            Event::Start(start) | Event::Empty(start) => {
                return Some(start.local_name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Calls `visit` with each step, the depth of its element (the root's is 0) and its position.
pub(super) fn walk(
    text: &mut DocumentText,
    mut visit: impl FnMut(Step<'_>, usize, Position) -> Parsed,
) -> Parsed {
    let mut reader = Reader::from_reader(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    // The text of all the open elements, and where that of each starts.
    let (mut content, mut starts) = (String::new(), Vec::new());
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        reader.get_mut().start_item();
        let event = reader.read_event_into(&mut buffer).map_err(malformed)?;
        let position = reader.get_ref().position();
        match event {
            Event::Start(_) if starts.len() == DEEPEST => return damage("elements are nested over 256 deep"),
            Event::Start(start) => {
                visit(Step::Open(XmlTag { start: &start }), starts.len(), position)?;
                starts.push(content.len());
            }
            Event::End(end) => {
                let start = starts.pop().unwrap_or_default();
                visit(
                    Step::Close(end.local_name().into_inner(), content[start..].trim()),
                    starts.len(),
                    position,
                )?;
                content.truncate(start);
            }
            // The white space between a million nodes must not pile up.
            Event::Text(part) if part.trim().is_empty() => {}
            Event::Text(part) => content.push_str(&part),
            Event::CData(part) => content.push_str(&part),
            Event::GeneralRef(name) => {
                let written = format!("&{};", &*name);
                content.push_str(&unescape(&written).unwrap_or(written.as_str().into()));
            }
            Event::DocType(definition) if definition.contains("<!ENTITY") => {
                return Err(DocumentFault::Refused(
                    "this XML defines entities, which linkfold does not expand".into(),
                ));
            }
            Event::Eof if starts.is_empty() => return Ok(()),
            Event::Eof => return damage("the file ends within an element"),
            _ => {}
        }
        if content.len() > LARGEST_RECORD {
            return damage("an element has over 64 MiB of text");
        }
    }
}
