//! A table is read rightly, or a message names the cause and the flag that decides.

use std::sync::Arc;

use parquet::basic::{BrotliLevel, Compression};
use parquet::data_type::{ByteArrayType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use crate::support::{Folder, Ran, page, record, run};

const AB: [&str; 1] = ["a.org b.org 1"];

#[track_caller]
fn calm(ran: Ran) -> Vec<String> {
    assert!(!ran.err.contains("warning"), "{}", ran.err);
    ran.rows()
}

#[test]
fn screaming_frog_is_read_in_any_language() {
    for (header, anchor, image, yes, no) in [
        ("Typ;Quelle;Ziel;Folgen", "Hyperlink", "Bild", "Wahr", "Falsch"),
        ("Tipo;Fuente;Destino;Seguir", "Hipervínculo", "Imagen", "Verdadero", "Falso"),
        ("Tipo;Origine;Destinazione;Segui", "Collegamento ipertestuale", "Immagine", "true", "false"),
        ("TYPE;DE;À;SUIVRE", "Lien hypertexte", "Image", "VRAI", "FAUX"),
    ] {
        let file = format!(
            "{header}\n{anchor};a.org;b.org;{yes}\n{anchor};a.org;c.org;{no}\n{image};a.org;i.org;{yes}\n"
        );
        assert_eq!(calm(run("links --nofollow drop", &file)), AB, "{header}");
        assert_eq!(calm(run("links --kinds image", &file)), ["a.org i.org 1"], "{header}");
    }
}

#[test]
fn spaces_after_commas_are_padding() {
    assert_eq!(
        run("links", "URL, Anchor Text, Target URL, Link Type\na.org/, x, b.org/, follow\n").rows(),
        AB
    );
}

#[test]
fn unknown_kinds_are_named() {
    let file = "Type,Source,Destination\nOdnośnik,a.org,b.org\nCSS,a.org,c.org\n";
    assert!(run("links", file).says("Odnośnik").says("1 rows of an unknown kind").rows().is_empty());
    assert_eq!(run("links --source-column 2 --target-column 3", file).says("taken for anchors").rows(), AB);
    let file = "source,target,type\na.org,b.org,editorial\n";
    assert_eq!(run("links", file).says("every row is taken for an anchor").rows(), AB);
    let file = "source,target,kind\na.org,b.org,anchor\na.org,c.org,image\n";
    assert_eq!(calm(run("links", file)), AB);
    let file = "Referring Page URL,Link URL,Type\na.org,b.org,\"Nofollow, Image\"\na.org,c.org,Dofollow\n";
    assert_eq!(calm(run("links --nofollow only", file)), AB);
    let file = "from,to,source,target\n2020,2021,a.org,b.org\n";
    assert_eq!(run("links --source-column source --target-column target", file).rows(), AB);
}

#[test]
fn a_filter_that_the_input_cannot_support_says_so() {
    let file = "1996\ta.org/x\tb.org/y\n";
    run("links --nofollow drop", file).says("input: --nofollow");
    run("extract --kinds anchor,frame", file).says("--kinds frame finds nothing");
    run("links --per month", file).says("its dates give no month");
    assert_eq!(calm(run("links --per year --since 1996", file)), ["1996 a.org b.org 1"]);

    let folder =
        Folder::new().with("list", file).with("p.toml", "[analysis.x]\nkind = 'links'\nnofollow = 'drop'");
    for command in [
        "extract list --captures -o kept.parquet",
        "init store --pipeline p.toml",
        "add store list --crawl a",
    ] {
        folder.run(command).exits(0);
    }
    folder.run("links kept.parquet --nofollow only").says("--nofollow takes unmarked");
    folder.run("show store x").says("--nofollow takes unmarked");
}

#[test]
fn old_wat_files_cannot_tell_nofollow() {
    let wat = |year: u32| {
        let json = serde_json::json!({ "Envelope": {
            "WARC-Header-Metadata": { "WARC-Type": "response", "WARC-Target-URI": "http://a.org/", "WARC-Date": format!("{year}-06-01T00:00:00Z") },
            "Payload-Metadata": { "HTTP-Response-Metadata": {
                "Response-Message": { "Status": "200" },
                "HTML-Metadata": { "Links": [{ "path": "A@/href", "url": "http://b.org/" }] },
            } },
        } });
        record(
            "metadata",
            "http://a.org/",
            "2024-03-15",
            "Content-Type: application/json\r\n",
            json.to_string().as_bytes(),
        )
    };
    assert_eq!(run("links --nofollow drop", wat(2016)).says("before 23 August 2017").rows(), AB);
    assert_eq!(calm(run("links --nofollow drop", wat(2018))), AB);
}

#[test]
fn no_flag_for_tables_is_ignored() {
    for flag in ["--source-column", "--url-column", "--weight-column", "--date-column", "--sheet", "--target"]
    {
        run(&format!("links {flag} x.org"), page("")).says(&format!("{flag} has no effect"));
    }
    run("links --target t.org", "a.org\tb.org\n").says("--target has no effect");
    run("links --date-order dmy", "a.org\tb.org\n").says("--date-order has no effect");
    let sites = "Site,Pages linking\na.org,30\n";
    run("urls --weight-column 2", sites).exits(1).says("--target URL");
    run("urls --url-column 1 --source-column 1", sites).exits(1).says("cannot go with");
    run("urls --date-column when", sites).exits(1).says("names no column");
    run("links --target t.org", sites).says("name it with --weight-column");
    assert_eq!(
        calm(run("links --target t.org --source-column 1 --weight-column 2", sites)),
        ["a.org t.org 30"]
    );
}

#[test]
fn a_bad_weight_costs_a_row_only_where_weights_count() {
    let pipeline = "[analysis.all]\nkind = 'links'\ncount = 'all'\n[analysis.sites]\nkind = 'links'\ncount = 'site-site'";
    let folder = Folder::new()
        .with("list", "source,target,weight\na.org/,b.org/,0.5\nc.org/,b.org/,3\n")
        .with("more", "source,target,weight\nd.org/,b.org/,many\n")
        .with("p.toml", pipeline);
    for command in [
        "extract list --captures -o kept.parquet",
        "init store --pipeline p.toml",
        "add store list --crawl a",
        "add store more --crawl b",
        "remove store --crawl b",
    ] {
        folder.run(command).exits(0);
    }
    let all = [
        "links list --count all",
        "links kept.parquet --count all",
        "links store --count all --recrawl latest",
        "show store all",
    ];
    for command in all {
        assert_eq!(
            folder.run(command).says("1 rows whose weight").says("in 1 of 2 rows").rows(),
            ["c.org b.org 3"],
            "{command}"
        );
    }
    for command in
        ["links list --count site-site", "links kept.parquet --count site-site", "show store sites"]
    {
        let ran = folder.run(command);
        assert_eq!(ran.rows(), ["a.org b.org 1", "c.org b.org 1"], "{command}");
        assert!(!ran.err.contains("whose weight"), "{}", ran.err);
    }
    assert_eq!(folder.run("sample list --count all").says("1 rows whose weight").rows().len(), 3);
}

#[test]
fn further_addresses_are_read_or_reported() {
    for separator in [",", "\t", " ", "; "] {
        let file = "My links\na.org,b.org,c.org,\nb.org\nc.org,a.org\n".replace(',', separator);
        let ran = run("links --input-format adjacency", file);
        assert_eq!(ran.rows(), ["a.org b.org 1", "a.org c.org 1", "c.org a.org 1"], "{separator:?}");
    }
    for header in ["", "source,target\n"] {
        let few = |rows| format!("{header}{}a.org,b.org,c.org\n", "a.org,b.org\n".repeat(rows));
        run("links", few(9)).exits(1).says("--input-format adjacency");
        run("links --quiet", few(500)).says("1 addresses past");
    }
    run("links", "source,target,final\na.org,b.org,c.org\n").says("column 3 \"final\" holds addresses too");
    assert_eq!(calm(run("links", "source,target,host\nhttp://a.org/,http://www.b.org/x,b.org\n")), AB);
    assert_eq!(calm(run("urls", "page,server\nhttp://a.org/x,a.org\n")), ["a.org 1"]);
}

#[test]
fn node_ids_are_no_addresses() {
    for file in ["Source;Target\nn0;n1\n", "from\tto\n1.0\t2.0\n", "source,target\n1,b.org\n"] {
        run("links", file).exits(1).says("node ids");
    }
    run("links --source-column 1 --target-column 2", "from,to\n1,2\n").exits(1).says("node ids");
    let file = "source,target\na.org,b.org\na.org,10.0.0.1\na.org,7\n";
    assert_eq!(run("links", file).says("1 rows with a number").rows(), ["a.org 10.0.0.1 1", "a.org b.org 1"]);
}

#[test]
fn dates_are_found_without_a_header() {
    for file in [
        "20090101,a.org,b.org,7\n",
        "a.org\tb.org\t7\t2009\n",
        "a.org;b.org;2009-01-01;7\n",
        "2009 a.org b.org 7\n",
        "((20090101,a.org,b.org),7)\r\n",
        "(200901,a.org,b.org,7)\n",
        "((20090101,http://a.org/x,y,http://b.org/(z)),7)\n",
    ] {
        assert_eq!(calm(run("links --count all --per year", file)), ["2009 a.org b.org 7"], "{file}");
    }
    assert_eq!(run("links", "(20090101,http://a.org/,http://b.org/,see, http://c.org/)\n").rows(), AB);
    assert_eq!(run("links", "a.org,b.org,2009\n").says("--date-column").rows(), ["a.org b.org 2009"]);
    assert_eq!(run("links --date-column 3 --per year", "a.org,b.org,2009\n").rows(), ["2009 a.org b.org 1"]);
    run("links", "date;from;to\n2,02E+13;a.org;b.org\n").says("a spreadsheet has rounded");
}

#[test]
fn a_cdx_server_may_give_any_fields() {
    for line in [
        "org,a)/x http://a.org/x",
        "http://a.org/x 200",
        "text/html 20100101000000 200 http://a.org/x 512 one.warc.gz",
    ] {
        assert_eq!(run("urls --level url", line).rows(), ["a.org/x 1"], "{line}");
    }
    assert_eq!(run("urls --level url", "http://a.org/x y\n").rows(), ["a.org/x%20y 1"]);
}

#[test]
fn advertools_rows_are_pages() {
    let file = "url,status,links_url,links_nofollow,crawl_time\n\
        http://a.org/,200.0,http://b.org/@@http://c.org/,False@@True,2024-01-02 03:04:05\n\
        http://a.org/gone,404.0,http://d.org/,False,2024-01-02 03:04:05\n\
        http://a.org/end,200.0,,,2024-01-02 03:04:05\n";
    assert_eq!(run("links --nofollow drop", file).says("1 responses without a 2xx").rows(), AB);
    assert_eq!(run("urls --count all --total", file).out, "2\n");
}

#[test]
fn rows_are_told_from_titles_and_comments() {
    let file = "title,source,target\n#1,a.org,b.org\n# a remark\n";
    assert_eq!(run("links", file).says("1 title").rows(), AB);
    assert_eq!(run("links", "{\"tag\": \"#1\", \"from\": \"a.org\", \"to\": \"b.org\"}\n").rows(), AB);
    assert_eq!(run("urls --total", "seeds.txt\na.corp\nb.lan/x\nc.org\n").says("1 title").out, "3\n");
    assert_eq!(run("links --total", "a.corp,b.lan\nc.corp,d.lan\nc.org,d.org\n").out, "3\n");
}

#[test]
fn a_host_after_a_comma_may_be_part_of_a_url() {
    let both = "http://a.org/?s=1,www.x.org\nhttp://a.org/?s=2,www.y.org\n";
    assert_eq!(run("urls --level url", format!("{both}http://b.org/\n")).says("one URL").rows().len(), 3);
    run("links", format!("{both}http://b.org/\n")).exits(1).says("holds no links");
    assert_eq!(run("links", both).says("--input-format urls").rows().len(), 2);
}

#[test]
fn parquet_may_have_brotli_and_nanoseconds() {
    let schema = "message m { required binary url (STRING); required int64 seen (TIMESTAMP(NANOS, true)); }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let properties = WriterProperties::builder().set_compression(Compression::BROTLI(BrotliLevel::default()));
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties.build())).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&["a.org".into()], None, None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int64Type>().write_batch(&[852_076_800_000_000_000], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    assert_eq!(
        run("urls --date-column seen --per year", file.into_inner().unwrap()).rows(),
        ["1997 a.org 1"]
    );
}

#[test]
fn a_weight_of_full_width_is_read_and_one_before_the_addresses_is_pointed_out() {
    assert_eq!(run("links --count all", "a.fi\tb.fi\t１２\n").rows(), ["a.fi b.fi 12"]);
    run("links --count all", "12\ta.fi\tb.fi\n7\ta.fi\tc.fi\n").says("--weight-column");
}

#[test]
fn e_mail_addresses_and_names_of_files_among_urls_are_no_sites() {
    let cells = [
        "\"http://b.fi,bob@x.fi\"",
        "\"http://c.fi/, bob@y.fi\"",
        "http://d.fi/",
        "README.md",
        "all.zip",
        "setup.py",
    ];
    let ran = run(
        "links",
        format!("source,target\n{}", cells.map(|cell| format!("http://a.fi/,{cell}\n")).concat()),
    );
    assert_eq!(ran.column("target"), ["b.fi", "c.fi", "d.fi"]);
}
