//! Network files, sitemaps and the CDX server's JSON.

use crate::support::{Folder, gzip, random_links, run};

const LINKS: [&str; 2] = ["a.example b.example 3", "b.example c.example 1"];

const GML: &str = r#"Creator "igraph"
Version 1
# Edges may come first.
graph
[
  edge [ source 0 target 1 value 3.000 ]
  edge [ source 1 target 2 graphics [ width 7 ] ]
  node [ id 0 name "a.example" Modularity Class 0 ]
  node [ id 1 label "B ] [" url "http://b.example/?x=1&amp;y=2" ]
  node [ id 2 LabelGraphics [ text "c.example" ] ]
  directed 1
]
"#;

const GEXF: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed">
<attributes class="node"><attribute id="0" title="homepage" type="string"/></attributes>
<attributes class="edge"><attribute id="0" title="count" type="integer"><default>1</default></attribute>
<attribute id="1" title="seen" type="string"/></attributes>
<edges><edge source="1" target="2"><attvalues><attvalue for="0" value="3.0"/><attvalue for="1" value="2021"/>
</attvalues></edge><edge source="2" target="c.example"/></edges>
<nodes><node id="1" label="A &amp; Co"><attvalues><attvalue for="0" value="http://a.example/"/></attvalues>
<nodes><node id="2" label="b.example"/></nodes></node><node id="c.example"/></nodes>
</graph></gexf>
"#;

const GRAPHML: &str = r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key id="d0" for="node" attr.name="url"/><key id="d1" for="node" yfiles.type="nodegraphics"/>
<key id="d2" for="edge" attr.name="Weight"><default>3</default></key>
<graph edgedefault="undirected">
<node id="n0"><data key="d0"><![CDATA[http://a.example/]]></data></node>
<node id="n1"><data key="d1"><y:ShapeNode><y:NodeLabel>b&#46;example<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>
<edge source="n0" target="n1" directed="true"/>
<edge source="n1" target="c.example" directed="true"><data key="d2">1.0</data></edge>
<node id="c.example"/></graph></graphml>
"#;

const VERTICES: &str = "% A remark\n*Network n\n*Vertices 3\n 1 \"a.example\" 0.1 0.2\n 2 b.example\n 3 \"C c\" box url c.example\n";

/// As it is, and as Windows and gzip leave it.
fn savings(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [text.into(), gzip(text.as_bytes()), windows.into(), utf16]
}

#[test]
fn every_network_gives_the_same_links_however_it_is_saved() {
    let pajek = [
        "*Arcs :1 \"links\"\n1 2 3.000000 c Blue\n2 3\n*Partition p\n*Vertices 3\n1\n1\n2\n",
        "*arcslist\n1 2 2 2\n2 3\n*Edges\n",
        "*Matrix\n0 3 0\n0 0 1.0\n0 0 0\n",
    ];
    let matrix = "\"\";b.example;c.example\na.example;3;0\nb.example;;1\n";
    let pajek = pajek.map(|edges| format!("{VERTICES}{edges}"));
    for text in [GML, GEXF, GRAPHML, matrix].into_iter().chain(pajek.iter().map(String::as_str)) {
        for bytes in savings(text) {
            let ran = run("links --count all", bytes);
            assert_eq!(ran.rows(), LINKS, "{text}");
            assert!(!ran.err.contains("warning"), "{}", ran.err);
        }
    }
}

#[test]
fn what_links_writes_is_read_again() {
    let folder = Folder::new().with("in", random_links(5, 12_000)).with("odd", "a.fi/?x=1&y=<'2\tb.fi/é\n");
    for level in ["site", "url"] {
        let links = format!("links --count all --from {level} --to {level}");
        let expected = folder.run(&format!("{links} in odd")).rows();
        for format in ["gexf", "graphml", "pajek"].into_iter().chain((level == "site").then_some("matrix")) {
            folder.write("out", &folder.run(&format!("{links} in odd --format {format}")).exits(0).out);
            assert_eq!(folder.run(&format!("{links} out")).rows(), expected, "{format}");
        }
    }
    run("links", folder.run("links in --format vosviewer").out).exits(1).says("VOSviewer's JSON");
}

#[test]
fn an_undirected_edge_is_a_link_each_way() {
    let pajek =
        ["*Edges\n1 2 3\n2 3\n", "*Edgeslist\n1 2 2 2\n2 3\n"].map(|edges| format!("{VERTICES}{edges}"));
    let others = [
        GML.replace("directed 1", ""),
        GEXF.replace("\"directed\"", "\"mutual\""),
        GRAPHML.replace("directed=\"true\"", ""),
    ];
    for text in pajek.iter().chain(&others) {
        let both = [LINKS[0], "b.example a.example 3", LINKS[1], "c.example b.example 1"];
        assert_eq!(run("links --count all", text).says("--undirected forward").rows(), both);
        assert_eq!(run("links --count all --undirected forward", text).rows(), LINKS);
    }
}

#[test]
fn nodes_without_addresses_are_named() {
    let numbered = "graph [ node [ id 1 site \"a.fi\" ] node [ id 16843009 site \"b.fi\" ] edge [ source 1 target 16843009 ] ]";
    run("links", numbered).exits(1).says("--node-attribute").says("\"site\"");
    assert_eq!(run("links --node-attribute Site --undirected forward", numbered).rows(), ["a.fi b.fi 1"]);
    run("links", "*Vertices 2\n*Arcs\n1 2\n").exits(1).says("no web addresses");
    let ran = run("links --count all", GML.replace("c.example", "The Times"));
    assert_eq!(ran.says("\"The Times\"").says("1 edges of a node").rows(), [LINKS[0]]);
}

#[test]
fn column_flags_are_obeyed_or_refused() {
    assert_eq!(run("links --count all --weight-column seen", GEXF).rows()[0], "a.example b.example 2021");
    assert_eq!(
        run("links --count all --date-column seen --per year", GEXF).rows(),
        ["2021 a.example b.example 3"]
    );
    run("links --weight-column size", GEXF).exits(1).says("names none");
    run("links --source-column 2", GML).exits(1).says("--source-column does not apply");
    run("urls --url-column address", SITEMAP).exits(1).says("names no column");
}

#[test]
fn a_fault_is_named_by_its_line_in_the_file() {
    run("links", GML.replace("target 2", "target 9")).exits(3).says("line 7: this edge names the node \"9\"");
    run("links", format!("{VERTICES}*Arcs\n1 2\n3\n")).exits(3).says("line 9: this edge has only one end");
    run("links", GEXF.replace("</graph>", "</grahp>")).exits(3).says("line 10: the XML is broken");
    run("links", GML.replace("id 2", "id 0")).exits(1).says("line 10: two nodes");
    run("links", format!("<!DOCTYPE graphml [<!ENTITY a 'b'>]>{GRAPHML}")).exits(1).says("entities");
    for text in [GML, GEXF, GRAPHML, SITEMAP, CDX] {
        run("urls", &text[..text.len() - 3]).exits(3).says("the rest of the file is not read");
        let packed = gzip(text.as_bytes());
        assert_ne!(run("urls", &packed[..packed.len() - 20]).status, 0);
    }
}

const SITEMAP: &str = r#"<?xml version="1.0" encoding="UTF-8"?><?xml-stylesheet href="s.xsl"?><!-- made by hand -->
<s:urlset xmlns:s="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i" xmlns:xhtml="x">
<s:url><s:lastmod>2010-05-01T18:00+01:00</s:lastmod><s:loc>
  http://a.example/?x=1&amp;y=2&z=3
</s:loc><image:image><image:loc>http://cdn.example/a.png</image:loc></image:image>
<xhtml:link rel="alternate" hreflang="de" href="http://de.example/"/></s:url>
<s:url><s:loc><![CDATA[http://b.example/]]></s:loc><image:loc>http://cdn.example/</image:loc><s:lastmod>2011-02</s:lastmod></s:url>
</s:urlset>
"#;

const CDX: &str = r#"[["original","statuscode","timestamp"],
["http://a.example/?x=1&y=2&z=3","200","20100501170000"],
["http:\/\/b.example\/",200,"20110201000000"]]
"#;

#[test]
fn sitemaps_and_cdx_answers_are_dated_url_lists() {
    let pywb = |key, date, url| {
        format!(
            r#"{{"urlkey": "{key}", "timestamp": "{date}", "url": "{url}", "filename": "a.warc.gz", "source": "c/index.cdxj"}}"#
        )
    };
    let pywb = [
        pywb("example,a)/", "20100501170000", "http://a.example/?x=1&y=2&z=3"),
        pywb("example,b)/", "20110201000000", "http://b.example/"),
    ];
    let resumed = CDX.replace("]]", "],\n[],\n[\"example%2Cb%29%2F+20110201000001\"]]");
    for bytes in [SITEMAP, CDX, &resumed, &pywb.join("\n")].into_iter().flat_map(savings) {
        let rows = run("urls --level url --per month", bytes).rows();
        assert_eq!(rows, ["2010-05 a.example/?x=1&y=2&z=3 1", "2011-02 b.example/ 1"]);
    }
    run("urls", resumed).says("resume key");
    assert_eq!(run("urls --count all", CDX.repeat(2)).rows(), ["a.example 2", "b.example 2"]);
    assert_eq!(run("urls", "[[\"original\"],[\"http://a.fi/\"]]").rows(), ["a.fi 1"]);
    run("urls", "[[\"urlkey\"],[\"fi,a)/\"]]").exits(1).says("`original`");
    let index = "<sitemapindex><sitemap><loc>http://a.fi/s.xml</loc></sitemap></sitemapindex>";
    run("urls", index).exits(1).says("lists sitemaps and not pages");
    let latin =
        b"<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>http://a.fi/\xe9</loc></url></urlset>";
    assert_eq!(run("urls --level url", latin).rows(), ["a.fi/%C3%A9 1"]);
    assert!(run("urls", "<urlset/>").says("empty").rows().is_empty());
}
