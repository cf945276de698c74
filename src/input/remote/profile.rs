//! A profile from the files that AWS's own tools keep, `~/.aws/credentials` and `~/.aws/config`.

use std::io::ErrorKind;
use std::path::PathBuf;

use foldhash::HashMap;

use crate::common::decode_text;

/// Settings by name. One that is indented under `s3 =` is named like `s3.endpoint_url`.
type ProfileSection = HashMap<String, String>;

/// The settings that get credentials by a login, another role or a program. Keys beside them are not the ones meant.
const INDIRECT: [&str; 4] = ["role_arn", "sso_session", "sso_start_url", "login_session"];

pub(super) struct Profile {
    pub name: String,
    /// Whether `AWS_PROFILE` chose it.
    is_chosen: bool,
    settings: Option<ProfileSection>,
}

impl Profile {
    pub fn read(variable: &impl Fn(&str) -> Option<String>) -> Result<Profile, String> {
        let home = variable("HOME").or_else(|| variable("USERPROFILE")).map(PathBuf::from);
        let file = |moved_by: &str, name: &str| {
            let path = variable(moved_by).unwrap_or_else(|| format!("~/.aws/{name}"));
            let path = match (path.strip_prefix("~/"), &home) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => PathBuf::from(path),
            };
            match std::fs::read(&path) {
                Ok(bytes) => {
                    decode_text(&bytes, &path.display().to_string()).map_err(|error| error.to_string())
                }
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
                Err(error) => Err(format!("{}: {error}", path.display())),
            }
        };
        let config = file("AWS_CONFIG_FILE", "config")?;
        let credentials = file("AWS_SHARED_CREDENTIALS_FILE", "credentials")?;
        let chosen = variable("AWS_PROFILE").or_else(|| variable("AWS_DEFAULT_PROFILE"));
        let name = chosen.clone().unwrap_or_else(|| "default".to_owned());
        // Later ones override earlier ones.
        let parts = [
            section(&config, "default").filter(|_| name == "default"),
            section(&config, &format!("profile {name}")),
            section(&credentials, &name),
        ];
        let mut settings =
            parts.into_iter().flatten().reduce(|all, part| all.into_iter().chain(part).collect());
        if let Some(settings) = &mut settings {
            let services =
                settings.get("services").and_then(|name| section(&config, &format!("services {name}")));
            settings.extend(services.into_iter().flatten());
        }
        Ok(Profile { name, is_chosen: chosen.is_some(), settings })
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.settings.as_ref()?.get(name).cloned()
    }

    /// Why its credentials cannot be used, and what to do.
    pub fn obstacle(&self) -> Option<String> {
        let name = &self.name;
        if self.settings.is_none() && self.is_chosen {
            return Some(format!(
                "the AWS profile {name:?} is in neither ~/.aws/credentials nor ~/.aws/config"
            ));
        }
        let program = self.get("aws_access_key_id").is_none().then_some("credential_process");
        let kind = INDIRECT.into_iter().chain(program).find(|kind| self.get(kind).is_some())?;
        Some(format!(
            "the AWS profile {name:?} gets its credentials by {kind}, and linkfold reads only keys. First run: \
             eval \"$(aws configure export-credentials --profile {name} --format env)\""
        ))
    }
}

/// The format is INI with nested settings, which readers of plain INI would take for the section's own.
fn section(text: &str, wanted: &str) -> Option<ProfileSection> {
    let (mut found, mut is_inside) = (None::<ProfileSection>, false);
    // The setting that others may be indented under, and its own indentation.
    let mut parent = None::<(String, usize)>;
    for line in text.lines() {
        let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
        if let Some((header, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            is_inside = header.replace(['"', '\''], "").split_whitespace().eq(wanted.split_whitespace());
            parent = None;
            if is_inside {
                found.get_or_insert_default();
            }
        } else if let Some(found) = found.as_mut().filter(|_| is_inside && !line.starts_with(['#', ';']))
            && let Some((name, value)) = line.split_once(['=', ':'])
        {
            let comment = [" #", " ;", "\t#", "\t;"].iter().filter_map(|start| value.find(start)).min();
            let (mut name, value) =
                (name.trim().to_lowercase(), value[..comment.unwrap_or(value.len())].trim());
            match &parent {
                Some((parent, outer)) if indent > *outer => name = format!("{parent}.{name}"),
                _ => parent = value.is_empty().then(|| (name.clone(), indent)),
            }
            found.extend((!value.is_empty()).then(|| (name, value.to_owned())));
        }
    }
    found
}
