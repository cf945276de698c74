//! How a file stands to the others of its folder.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Redundancy {
    Copy,
    Index,
    Working,
    /// Another way to a file or folder that is read anyway.
    Shortcut,
    /// It is read all the same, since it holds more.
    Overlap,
}

impl Redundancy {
    pub fn is_passed_over(self) -> bool {
        self != Redundancy::Overlap
    }

    pub fn words(self) -> &'static str {
        match self {
            Redundancy::Copy => "passed over, since another archive here holds the same captures",
            Redundancy::Index => {
                "passed over, as an index or log of the archives here (it is read when named by itself)"
            }
            Redundancy::Working => "passed over, as a crawler's settings, logs or reports",
            Redundancy::Shortcut => "passed over, as a symbolic link to something that is read anyway",
            Redundancy::Overlap => {
                "some of its captures are in another archive here too, and may count twice; name the files to read"
            }
        }
    }
}
