//! Where the map's tiles come from.

use anyhow::Context;
use serde::Serialize;
use url::Url;

/// URL templates, in the order in which they are drawn.
#[derive(Clone, Debug, Serialize)]
pub struct Tiles {
    templates: Vec<String>,
    credit: Option<String>,
    #[serde(skip)]
    origins: Vec<String>,
}

impl Tiles {
    pub fn new(templates: &[String], credit: Option<String>) -> anyhow::Result<Self> {
        // The error gives a number, since a template may hold a key.
        let checked =
            |(number, template): (usize, &String)| origin_of(template).context(msg!("serve-bad-tiles", number));
        let origins = (1..).zip(templates).map(checked).collect::<anyhow::Result<_>>()?;
        Ok(Self { templates: templates.to_vec(), credit, origins })
    }

    /// The only other sites that the page may load images from.
    pub fn origins(&self) -> &[String] {
        &self.origins
    }
}

fn origin_of(template: &str) -> Option<String> {
    let url = Url::parse(template).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let has_numbers = ["{z}", "{x}", "{y}"].iter().all(|number| template.contains(number));
    // Any other character would be a placeholder, or would mean something in the security policy.
    let is_plain = url.host_str()?.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-".contains(letter));
    (has_numbers && is_plain).then(|| url.origin().ascii_serialization())
}
