//! The keys of the labels, annotations and Secret entries that the operators read and write.

/// The label that names the program in a pod, such as `apollo-portal`.
pub const NAME_LABEL: &str = "app.kubernetes.io/name";
/// The label that names the resource that a child belongs to. A long name is shortened by [`crate::names::label`].
pub const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";
/// The label that gives a child's role within its resource, such as `config`, `admin` or `portal`.
pub const COMPONENT_LABEL: &str = "app.kubernetes.io/component";
/// The label that marks an object as part of Apollo. Its value is always `apollo`.
pub const PART_OF_LABEL: &str = "app.kubernetes.io/part-of";
/// The label that names the controller that created a child. A controller watches only the children that have its own
/// name in this label.
pub const MANAGED_BY_LABEL: &str = "app.kubernetes.io/managed-by";
/// The label that gives the version of Apollo that a pod runs.
pub const VERSION_LABEL: &str = "app.kubernetes.io/version";
/// The label that says why db-migrator created an `ApolloBackup`: `Scheduled` or `Upgrade`. A backup that a user
/// created does not have it.
pub const BACKUP_TRIGGER_LABEL: &str = "k8s.apolloconfig.com/backup-trigger";

/// The annotation on children and their pods that names the resource they belong to, as `<Kind>/<name>`.
pub const OWNER_ANNOTATION: &str = "k8s.apolloconfig.com/owner";
/// The annotation that a user sets on an environment to rotate its generated admin token. Each new value causes one
/// rotation.
pub const ROTATE_TOKEN_ANNOTATION: &str = "k8s.apolloconfig.com/rotate-admin-token";
/// The annotation that a user sets on an environment to drop its old admin tokens without waiting for any portal. Each
/// new value ends the rotation that is under way, or else causes a rotation and ends it.
pub const REVOKE_TOKEN_ANNOTATION: &str = "k8s.apolloconfig.com/revoke-admin-token";
/// The annotation on a Deployment or a StatefulSet with the revision of the defaults that its pods are built with. If
/// it is absent, the revision is 1. A user sets it to `latest` to take the newest defaults at once.
pub const DEFAULTS_ANNOTATION: &str = "k8s.apolloconfig.com/defaults";
/// The annotation that a user sets on an environment or a portal to have its database checked at once. Each new value
/// starts a Job.
pub const CHECK_DATABASE_ANNOTATION: &str = "k8s.apolloconfig.com/check-database";
/// The annotation that a user sets on an environment to let another, given as `<namespace>/<name>`, start on the same
/// database.
pub const HAND_OVER_DATABASE_ANNOTATION: &str = "k8s.apolloconfig.com/hand-over-database-to";
/// The annotation that a user sets on an `ApolloApp` to rotate its access keys. Each new value causes one rotation.
pub const ROTATE_ACCESS_KEY_ANNOTATION: &str = "k8s.apolloconfig.com/rotate-access-key";
/// The annotation that a user sets on an app, a config or a mirror to have it compared with Apollo at once. Each new
/// value causes one comparison.
pub const SYNC_ANNOTATION: &str = "k8s.apolloconfig.com/sync";
/// The annotation on a client Secret that names its ApolloEnvironment, as `<namespace>/<name>`.
pub const ENVIRONMENT_ANNOTATION: &str = "k8s.apolloconfig.com/environment";
/// The annotation on a client Secret that gives the name under which its access key was written to Apollo.
pub const KEY_AUTHOR_ANNOTATION: &str = "k8s.apolloconfig.com/key-author";
/// The annotation on a client Secret that says since when it has its present access key.
pub const KEY_SINCE_ANNOTATION: &str = "k8s.apolloconfig.com/key-since";
/// The annotation in which db-migrator records the file of an `ApolloBackup`, so that the backup finds its file again
/// when it is created anew without its status.
pub const BACKUP_FILE_ANNOTATION: &str = "k8s.apolloconfig.com/backup-file";

/// The Secret key, and the variable of Apollo's clients, that holds an app's id.
pub const APP_ID: &str = "APP_ID";
/// The Secret key, and the variable of Apollo's clients, that holds the name of the environment, such as PRO.
pub const ENV: &str = "ENV";
/// The Secret key, and the variable of Apollo's clients, that holds the address of the meta server.
pub const APOLLO_META: &str = "APOLLO_META";
/// The Secret key, and the variable of Apollo's clients, that holds an app's access key.
pub const ACCESS_KEY: &str = "APOLLO_ACCESS_KEY_SECRET";
/// The Secret key that holds the host name or address of the MySQL server.
pub const HOST: &str = "HOST";
/// The Secret key that holds the port of the MySQL server.
pub const PORT: &str = "PORT";
/// The Secret key that holds the name of an account.
pub const USER_NAME: &str = "USER_NAME";
/// The Secret key that holds the password of an account.
pub const PASSWORD: &str = "PASSWORD";
/// The Secret key that holds the token that portals send to an admin service.
pub const TOKEN: &str = "TOKEN";
/// The key of an environment's token Secret that holds a random identifier of the token in [`TOKEN`]. The identifier
/// reveals nothing about the token, so it is safe to publish.
pub const REVISION: &str = "REVISION";
/// The key of an environment's token Secret that lists the portals that may have received the token, with one
/// `namespace/name` on each line.
pub const PORTALS: &str = "PORTALS";
/// The Secret key that holds the secret of an OpenID Connect client.
pub const CLIENT_SECRET: &str = "CLIENT_SECRET";
/// The Secret key that holds the certificates of trusted certificate authorities, in PEM format.
pub const CA_CERTIFICATE: &str = "ca.crt";
/// The Secret key that holds the id of an S3 access key.
pub const AWS_ACCESS_KEY_ID: &str = "AWS_ACCESS_KEY_ID";
/// The Secret key that holds the secret part of an S3 access key.
pub const AWS_SECRET_ACCESS_KEY: &str = "AWS_SECRET_ACCESS_KEY";
/// The Secret key that holds the session token of a temporary S3 access key.
pub const AWS_SESSION_TOKEN: &str = "AWS_SESSION_TOKEN";
/// The key of a connection Secret that holds the JDBC URL that Apollo connects to. The same Secret holds the login, in
/// [`USER_NAME`] and [`PASSWORD`].
pub const JDBC_URL: &str = "JDBC_URL";
/// The optional key of a connection Secret that holds the Java trust store that [`JDBC_URL`] refers to.
pub const TRUST_STORE: &str = "truststore";
/// The directory in which Apollo's pods mount the Java trust store, as a file named [`TRUST_STORE`].
pub const TRUST_STORE_DIRECTORY: &str = "/etc/apollo/mysql";
