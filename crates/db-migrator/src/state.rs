//! The state that all reconciliations of one process share.

use crate::{batch_results::BatchResults, job::slots::Slots};

pub struct ControllerState {
    /// The image that Jobs run.
    pub job_image: String,
    /// This cluster's name in a database's list of claims.
    pub cluster: String,
    pub slots: Slots,
    pub batches: BatchResults,
}
