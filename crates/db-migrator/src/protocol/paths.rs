//! Where the controller mounts volumes in a Job's pod, and where the Job therefore looks for them.

/// The connection Secret, with one file for each key.
pub const CONNECTION: &str = apollo_api::keys::TRUST_STORE_DIRECTORY;
/// The PersistentVolumeClaim that holds backup files.
pub const BACKUP_VOLUME: &str = "/backups";
/// The Secret with the S3 access key.
pub const S3_CREDENTIALS: &str = "/etc/apollo/s3";
/// The certificate authorities of the S3 server.
pub const S3_AUTHORITIES: &str = "/etc/apollo/s3-ca";
/// The folder that a backup's two containers share.
pub const EXCHANGE: &str = "/exchange";
/// The Secret with a batch of apps for a portal.
pub const APP_BATCH: &str = "/etc/apollo/apps";
