//! Where S3 is and which credentials it gets: from the `AWS_` variables, else a profile, else the machine's role.

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};

use super::profile::Profile;

/// Common Crawl's bucket is open to every AWS account, but not to unsigned requests.
pub(super) const COMMON_CRAWL: &str = "s3://commoncrawl needs the credentials of an AWS account; without one, read the \
                                       same paths under https://data.commoncrawl.org/";

pub(super) struct Setup {
    pub builder: AmazonS3Builder,
    /// Whether requests go unsigned.
    pub is_public: bool,
    /// What to say if the machine's role gives no credentials.
    pub advice: String,
}

impl Setup {
    pub fn new(bucket: &str, variables: &[(String, String)]) -> Result<Setup, String> {
        let variables = || variables.iter().filter(|(_, value)| !value.is_empty());
        let variable = |wanted: &str| Some(variables().find(|(name, _)| name == wanted)?.1.clone());
        let is_on = |name: &str| {
            variable(name)
                .is_some_and(|value| ["1", "true", "on", "yes", "y"].contains(&value.to_lowercase().as_str()))
        };
        let mut builder = AmazonS3Builder::new();
        for (name, value) in variables().filter(|(name, _)| name.starts_with("AWS_")) {
            if let Ok(key) = name.to_lowercase().parse() {
                builder = builder.with_config(key, value);
            }
        }
        let profile = Profile::read(&variable)?;
        let lacks = |builder: &AmazonS3Builder, keys: &[Key]| {
            keys.iter().all(|key| builder.get_config_value(key).is_none())
        };
        let mut settings = Vec::new();
        if lacks(&builder, &[Key::Region]) {
            settings.push((Key::Region, profile.get("region")));
        }
        if lacks(&builder, &[Key::Endpoint, Key::S3Endpoint]) {
            settings.push((
                Key::Endpoint,
                profile.get("s3.endpoint_url").or_else(|| profile.get("endpoint_url")),
            ));
        }
        let (is_public, obstacle) = (is_on("AWS_SKIP_SIGNATURE"), profile.obstacle());
        if is_public {
            // An address is made only with a signature, which is then dropped.
            settings
                .extend([Key::AccessKeyId, Key::SecretAccessKey].map(|key| (key, Some("none".to_owned()))));
        } else if lacks(&builder, &[Key::AccessKeyId, Key::SecretAccessKey, Key::WebIdentityTokenFile]) {
            match &obstacle {
                Some(obstacle) => return Err(obstacle.clone()),
                None => settings.extend([
                    (Key::AccessKeyId, profile.get("aws_access_key_id")),
                    (Key::SecretAccessKey, profile.get("aws_secret_access_key")),
                    (Key::Token, profile.get("aws_session_token")),
                ]),
            }
        }
        for (key, value) in settings.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            builder = builder.with_config(key, value);
        }
        let remedy = "set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
        let advice = match bucket {
            "commoncrawl" => format!("{remedy}. {COMMON_CRAWL}"),
            _ => format!("{remedy}, or for a public bucket AWS_SKIP_SIGNATURE=true"),
        };
        let sources = [
            Key::AccessKeyId,
            Key::WebIdentityTokenFile,
            Key::ContainerCredentialsRelativeUri,
            Key::ContainerAuthorizationTokenFile,
        ];
        if is_on("AWS_EC2_METADATA_DISABLED") && lacks(&builder, &sources) {
            return Err(format!("no credentials were found: {advice}"));
        }
        Ok(Setup { builder: builder.with_bucket_name(bucket).with_allow_http(true), is_public, advice })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "\u{feff}[default]\r\nregion = eu-west-1\r\n\
        [profile lab] # ours\n  Region=eu-north-1 ; near\n  endpoint_url = http://127.0.0.1:1\n  aws_access_key_id = old\n\
        [profile ceph]\nservices = own\nendpoint_url = http://127.0.0.1:1\naws_access_key_id = c\n\
        [services own]\ns3 =\n  endpoint_url = http://127.0.0.1:2\nsts =\n  endpoint_url = http://127.0.0.1:3\n\
        [profile sso]\nsso_session = work\n[profile role]\nrole_arn = r\naws_access_key_id = base\n\
        [profile tool]\ncredential_process = tool\n";
    const CREDENTIALS: &str =
        "[default]\naws_access_key_id = d\n[lab]\n# aws_access_key_id = no\naws_access_key_id = l\n";

    /// The key, region and endpoint. No client is made.
    fn find(bucket: &str, variables: &str) -> Result<String, String> {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join(".aws")).unwrap();
        std::fs::write(home.path().join(".aws/config"), CONFIG).unwrap();
        std::fs::write(home.path().join(".aws/credentials"), CREDENTIALS).unwrap();
        let given = variables.split(' ').filter_map(|pair| pair.split_once('='));
        let all =
            given.chain([("HOME", home.path().to_str().unwrap()), ("AWS_EC2_METADATA_DISABLED", "true")]);
        let setup =
            Setup::new(bucket, &Vec::from_iter(all.map(|(name, value)| (name.into(), value.into()))))?;
        let keys = [Key::AccessKeyId, Key::Region, Key::Endpoint];
        Ok(keys.map(|key| setup.builder.get_config_value(&key).unwrap_or("-".to_owned())).join(" "))
    }

    #[test]
    fn variables_come_before_the_profile() {
        for (variables, found) in [
            ("AWS_PROFILE=", "d eu-west-1 -"),
            ("AWS_PROFILE=lab", "l eu-north-1 http://127.0.0.1:1"),
            ("AWS_PROFILE=ceph", "c - http://127.0.0.1:2"),
            ("AWS_PROFILE=lab AWS_DEFAULT_REGION=r AWS_ENDPOINT_URL=e", "l r e"),
            ("AWS_PROFILE=sso AWS_ACCESS_KEY_ID=k", "k - -"),
        ] {
            assert_eq!(find("b", variables).unwrap(), found);
        }
    }

    #[test]
    fn what_gives_no_keys_is_refused_with_its_remedy() {
        let sso = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&sso, "[default]\nsso_session = work\n").unwrap();
        for name in ["sso", "role", "tool"] {
            let problem = find("b", &format!("AWS_PROFILE={name}")).unwrap_err();
            assert!(
                problem.contains(&format!("aws configure export-credentials --profile {name}")),
                "{problem}"
            );
        }
        let by_sso = Setup::new("b", &[("AWS_CONFIG_FILE".into(), sso.path().display().to_string())]);
        assert!(by_sso.err().unwrap().contains("\"default\" gets its credentials by sso_session"));
        assert!(find("b", "AWS_PROFILE=absent").unwrap_err().contains("is in neither"));
        let without_keys = "AWS_SHARED_CREDENTIALS_FILE=~/absent";
        assert!(find("b", without_keys).unwrap_err().contains("AWS_SKIP_SIGNATURE"));
        assert!(find("commoncrawl", without_keys).unwrap_err().contains("https://data.commoncrawl.org/"));
    }
}
