//! The reasons that the controllers report about apps, their configuration and their mirrors.

use super::declare::reasons;

reasons! {
    /// An environment in another namespace does not exist, or its `content.allow` does not grant the access.
    NOT_ALLOWED = "NotAllowed";
    /// Somebody else created the app, and the spec does not set `adopt`.
    ALREADY_EXISTS = "AlreadyExists";
    /// An older resource claims the same app or the same Apollo namespace.
    CONFLICT = "Conflict";
    /// The resource waits for its turn to use one of Apollo's servers, or for that server's answer.
    WAITING_FOR_APOLLO = "WaitingForApollo";
    /// One of Apollo's servers has no ready pod, cannot be reached, or fails.
    APOLLO_UNAVAILABLE = "ApolloUnavailable";
    /// One of Apollo's servers refuses a request. The message gives its answer.
    APOLLO_REFUSED = "ApolloRefused";
    /// The app has the five access keys that Apollo allows, so no other can be added.
    TOO_MANY_ACCESS_KEYS = "TooManyAccessKeys";
    /// A rotation has put a new access key in the client Secret.
    ACCESS_KEY_ROTATED = "AccessKeyRotated";
    /// The access key had been disabled or deleted in Apollo, and was put back.
    ACCESS_KEY_RESTORED = "AccessKeyRestored";
    /// Another app's public namespace has the name of one of this app's namespaces.
    PUBLIC_NAMESPACE_TAKEN = "PublicNamespaceTaken";
    /// The ApolloApp that `appRef` names does not exist.
    APP_NOT_FOUND = "AppNotFound";
    /// The ApolloApp that a config or a mirror depends on is not ready yet.
    WAITING_FOR_APP = "WaitingForApp";
    /// The app has no Apollo cluster of that name.
    CLUSTER_NOT_FOUND = "ClusterNotFound";
    /// The app does not define the Apollo namespace, and no app has a public one of that name.
    NAMESPACE_NOT_FOUND = "NamespaceNotFound";
    /// A ConfigMap that `dataFrom` names does not exist.
    CONFIG_MAP_NOT_FOUND = "ConfigMapNotFound";
    /// Apollo or a mirror's target cannot hold one of the keys or values. The message names the key.
    INVALID_CONTENT = "InvalidContent";
    /// Publishing would also publish, or overwrite, what a person has edited and not published.
    UNPUBLISHED_DRAFTS = "UnpublishedDrafts";
    /// A person has rolled back the content that the spec asks for.
    ROLLED_BACK = "RolledBack";
    /// Apollo's namespace lock is on, so a person must publish.
    NAMESPACE_LOCKED = "NamespaceLocked";
    /// An ApolloConfig has published a release.
    PUBLISHED = "Published";
    /// Under the policy Observe, the release differs from the spec.
    DRIFTED = "Drifted";
    /// A mirrored Apollo namespace has no release.
    NOT_PUBLISHED = "NotPublished";
    /// The config service refuses a mirror's access key, or wants one.
    ACCESS_DENIED = "AccessDenied";
    /// The mirrored content is larger than a ConfigMap or a Secret can be.
    TOO_LARGE = "TooLarge";
    /// No portal manages an environment that has the app.
    NO_PORTAL = "NoPortal";
    /// db-migrator is writing the app to a portal's database, or waits until it can.
    WRITING_TO_PORTAL = "WritingToPortal";
    /// MySQL rejected the rows of an app in a portal's database.
    PORTAL_WRITE_FAILED = "PortalWriteFailed";
}
