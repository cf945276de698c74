//! The one form of a URL, its levels, and the switches.

use crate::support::{Folder, run};

#[track_caller]
fn check(options: &str, urls: &str, expected: &[&str]) {
    let list = urls.replace(' ', "\n");
    assert_eq!(run(&format!("urls --count all --input-format urls {options}"), list).rows(), expected);
}

#[test]
fn the_seven_levels() {
    let ran = Folder::new().run("segments http://www.scit.wlv.ac.uk/courses/index.html#maths");
    assert!(ran.out.starts_with("tld\tstld\tsite\tdomain\tdirectory\tpage\turl\n"));
    let row = "uk ac.uk wlv.ac.uk www.scit.wlv.ac.uk www.scit.wlv.ac.uk/courses \
               www.scit.wlv.ac.uk/courses/index.html www.scit.wlv.ac.uk/courses/index.html#maths";
    assert_eq!(ran.rows(), [row]);
}

#[test]
fn addresses_in_a_list() {
    let ran = run("urls", "b.example/go?u=http://c.example/\nmailto:x@b.example\n/about\n");
    assert_eq!(
        ran.says("1 addresses that are not http").says("1 paths without a host").rows(),
        ["b.example 1"]
    );
    check(
        "--level page",
        "b.example:8080/x https://user:pw@b.example:443/x?#",
        &["b.example/x 1", "b.example:8080/x 1"],
    );
}

#[test]
fn host_names() {
    check("", "Shop.Example.CO.UK", &["example.co.uk 1"]);
    check("", "GRÜN.example xn--grn-ioa.example", &["xn--grn-ioa.example 2"]);
    check(
        "--level host",
        "r1---x.example.com my_blog.example.com",
        &["my_blog.example.com 1", "r1---x.example.com 1"],
    );
    check(
        "",
        "a.b.made-up.ck www.ck gov.uk localhost",
        &["b.made-up.ck 1", "gov.uk 1", "localhost 1", "www.ck 1"],
    );
    let ran =
        run("urls --level domain", "http://shop.example.com./\nhttp://a..example/\nhttp://%20bad.example/\n");
    ran.says("1 addresses that are not valid URLs").says("1 addresses with an invalid host name");
    assert_eq!(ran.rows(), ["shop.example.com 1"]);
}

#[test]
fn ip_addresses() {
    check("", "192.0.2.7 0xC0.0.2.7 3221225991", &["192.0.2.7 3"]);
    check("--level tld", "192.0.2.7 0xC0.0.2.7 3221225991 [::1]", &["(ip) 4"]);
}

#[test]
fn escapes_are_normalised_once_and_for_all() {
    let pages = ["a.fi/~u 2", "a.fi/a%2Fb 1", "a.fi/a/b 1", "a.fi/c%23/x 1"];
    check("--level page", "a.fi/c%23/x a.fi/a%2fb a.fi/a/b a.fi/%7Eu a.fi/~u", &pages);
    check("--level page", "a.fi/c%23/x a.fi/a%2Fb a.fi/a/b a.fi/~u a.fi/~u", &pages);
    check("--level page", "a.fi/100% a.fi/100%25", &["a.fi/100%25 2"]);
}

#[test]
fn switches() {
    check("--level domain --fold-www", "www.a.fi a.fi www.gov.uk", &["a.fi 2", "www.gov.uk 1"]);
    check("--level page --fold-index", "a.fi/d/index.html a.fi/d/Default.asp a.fi/d/", &["a.fi/d/ 3"]);
    check("--level url --drop-query", "a.fi/?q#f", &["a.fi/#f 1"]);
    check("--level page --drop-tracking", "a.fi/?utm_source=x&q=1&gclid=2 a.fi/?q=1", &["a.fi/?q=1 2"]);
    check("--level page", "a.fi/(S(lit3py55t21z5v55vlm25s55))/f.aspx a.fi/f.aspx", &["a.fi/f.aspx 2"]);
    check("", "a.blogspot.com", &["a.blogspot.com 1"]);
    check("--as-written", "a.blogspot.com", &["blogspot.com 1"]);
    check("--as-written --private-suffixes", "a.blogspot.com", &["a.blogspot.com 1"]);
    check("--private-suffixes --level stld", "a.blogspot.com", &["com 1"]);
    check("--known-tlds", "a.fi a.madeup", &["a.fi 1"]);
    check("--level directory --directory-depth 1", "a.fi/d/e/f a.fi/d/g a.fi/h", &["a.fi/d 2", "a.fi 1"]);
    let folder = Folder::new().with("list", "fi\ncity.fi\n").with("urls", "www.a.city.fi\n");
    assert_eq!(folder.run("urls urls --suffix-list list").rows(), ["a.city.fi 1"]);
}

#[test]
fn sites_by_human_judgment() {
    let sites = "wlv.ac.uk Wolverhampton\nwolverhampton.edu Wolverhampton\nscit.wlv.ac.uk\ngithub.com/*\n";
    let urls = "www.wlv.ac.uk/\nwolverhampton.edu/\nx.scit.wlv.ac.uk/\ngithub.com/a/1\ngithub.com/a/2\ngithub.com/b\n";
    let folder = Folder::new().with("sites", sites).with("urls", urls);
    let expected = ["Wolverhampton 2", "github.com/a 2", "github.com/b 1", "scit.wlv.ac.uk 1"];
    assert_eq!(folder.run("urls urls --sites sites").rows(), expected);
    // One site under two TLDs counts in each, and one host that is two sites does too.
    assert_eq!(folder.run("urls urls --sites sites --level tld").rows(), ["com 2", "uk 2", "edu 1"]);
    assert_eq!(folder.run("urls urls --sites sites --count domain --total").out, "5\n");
    assert_eq!(folder.run("urls urls --sites sites --source-in Wolverhampton --total").out, "2\n");
}

#[test]
fn sites_in_any_columns_of_a_spreadsheet() {
    for sites in [
        "prefix,name,notes\na.fi,\"Alpha, Inc\",checked\nb.fi,\"Alpha, Inc\",\n",
        "Aliases\nId;Name;URL\n1;Alpha, Inc;a.fi\n2;Alpha, Inc;b.fi\n",
        "Alpha, Inc\ta.fi\nAlpha, Inc\tb.fi\n",
        "name,prefix\n\"Alpha, Inc\",a.fi\n\"Alpha, Inc\",b.fi\n",
    ] {
        let folder = Folder::new().with("sites", sites).with("urls", "a.fi/\nb.fi/\n");
        assert_eq!(folder.run("urls urls --sites sites").rows(), ["Alpha, Inc 2"], "{sites}");
    }
}
