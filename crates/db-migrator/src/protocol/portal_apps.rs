//! The input and the answer of the Job that writes a batch of apps to a portal's database.

use apollo_api::reason;
use apollo_schema::PortalApp;
use serde::{Deserialize, Serialize};

/// The key of the mounted Secret that holds the batch, as a JSON list of [`BatchEntry`]. It is a Secret for its tokens.
pub const BATCH_KEY: &str = "apps.json";

/// The Job's argument only names the Secret, so that each batch gets a Job of its own.
#[derive(Serialize, Deserialize)]
pub struct BatchRequest {
    pub batch: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct BatchEntry {
    /// The namespace and the name of the ApolloApp.
    pub namespace: String,
    pub name: String,
    pub revision: String,
    pub app: PortalApp,
}

/// The places in the batch of the apps that were not written. A termination message has no room for more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BatchOutput {
    pub existing: Vec<usize>,
    pub taken: Vec<usize>,
    pub rejected: Vec<usize>,
}

impl BatchOutput {
    /// The reason that status gives for the app at this place.
    pub fn reason(&self, place: usize) -> &'static str {
        let refusals = [
            (&self.existing, reason::ALREADY_EXISTS),
            (&self.taken, reason::PUBLIC_NAMESPACE_TAKEN),
            (&self.rejected, reason::PORTAL_WRITE_FAILED),
        ];
        refusals.iter().find(|(places, _)| places.contains(&place)).map_or(reason::RECONCILED, |(_, reason)| reason)
    }
}
