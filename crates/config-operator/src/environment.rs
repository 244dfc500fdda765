//! Finds an environment that a resource may use, and the way to its servers.
//!
//! Only the Services that env-operator made are called, by their derived names. An address in a spec or a status is never
//! used, because its author could otherwise aim this controller, and an admin token, at any host.

use apollo_api::{
    ApolloEnvironment, AppEnvironmentRef, ContentAccess, Problem, canonical_env, keys, names, reason,
    text::without_trailing_slash,
};
use apollo_client::{AdminService, Http};
use apollo_workload::{Role, SecretData};
use k8s_openapi::api::core::v1::{Secret, Service};
use operator_kit::{Context, Error, Metadata, ObjectKey, ObjectRef, Permit};

use crate::sync_error::SyncError;

pub const ENV_OPERATOR: &str = "env-operator";
/// How many resources use one server at once. Apollo's pool has ten connections to MySQL, and people need some too.
const PERMITS: usize = 8;
/// These come on top, but their holders mostly wait for their turn and use no connection.
const PERMITS_FOR_SPACED_KEYS: usize = 3;

/// An environment that has granted a resource its access.
pub struct Environment {
    pub object_ref: ObjectRef,
    /// The name by which Apollo knows the environment, such as PRO.
    pub env: String,
    pub resource: ApolloEnvironment,
}

/// The admin service or the config service of an environment.
pub struct Server {
    service: ObjectRef,
    role: Role,
    pub url: String,
    pub has_ready_pod: bool,
}

/// Returns the environment that a resource in `namespace` means by `reference`.
pub fn object_ref(namespace: &str, reference: &AppEnvironmentRef) -> ObjectRef {
    ObjectRef::new::<ApolloEnvironment>(reference.namespace.as_deref().unwrap_or(namespace), &reference.name)
}

impl Environment {
    /// Returns the environment, if it lets the resource that is being reconciled use this app.
    pub fn find(
        context: &Context,
        object_ref: ObjectRef,
        app_id: &str,
        access: ContentAccess,
    ) -> Result<Self, Problem> {
        let (own_namespace, found) = (context.namespace(), context.get_ref::<ApolloEnvironment>(&object_ref));
        match found.filter(|environment| environment.allows(own_namespace, app_id, access)) {
            Some(resource) => Ok(Self { object_ref, env: canonical_env(&resource.spec.env), resource }),
            None if object_ref.namespace == own_namespace => {
                let demo = names::demo(&object_ref.name);
                let advice = match context.get::<ApolloEnvironment>(&demo) {
                    Some(_) => format!("The environment of Apollo {} is named {demo}", object_ref.name),
                    None => "Create it, or correct spec.apolloEnvRef".into(),
                };
                let message = format!("{object_ref} does not exist. {advice}.");
                Err(Problem::new(reason::ENVIRONMENT_NOT_FOUND, message))
            }
            // The message does not tell a stranger whether the environment exists.
            None => Err(Problem::new(
                reason::NOT_ALLOWED,
                format!(
                    "Namespace {own_namespace} has no {access:?} access to app {app_id} in {object_ref}. That environment \
                     must exist, in a namespace that config-operator watches, and grant it in spec.content.allow."
                ),
            )),
        }
    }

    pub fn server(&self, context: &Context, role: Role) -> Result<Server, Problem> {
        let ObjectKey { namespace, name, .. } = &*self.object_ref;
        let (spec, status) = (&self.resource.spec, self.resource.status.as_ref());
        let (service, http, replicas) = if role == Role::Admin {
            let http = spec.admin_service.as_ref().and_then(|admin| admin.http.as_ref());
            (names::admin_service(name), http, status.and_then(|status| status.admin_service))
        } else {
            (names::config_service(name), spec.common.http.as_ref(), status.and_then(|status| status.config_service))
        };
        let service = ObjectRef::new::<Service>(namespace, &service);
        let port =
            context.get_ref(&service).and_then(|live| self.port_of(live)).ok_or_else(|| self.pending(&service))?;
        let path = without_trailing_slash(http.and_then(|http| http.context_path.as_deref()).unwrap_or_default());
        let url = format!("http://{}.{namespace}.svc:{port}{path}", service.name);
        Ok(Server { service, role, url, has_ready_pod: replicas.is_some_and(|it| it.ready_replicas > 0) })
    }

    /// Returns the admin service, and a client with its token. The client writes only while this process leads.
    pub async fn admin(&self, context: &Context, http: &Http) -> Result<(Server, AdminService), Error> {
        let server = self.server(context, Role::Admin)?;
        let ObjectKey { namespace, name, .. } = &*self.object_ref;
        let secret = ObjectRef::new::<Secret>(namespace, &names::admin_token(name));
        let live = context.fetch_in::<Secret>(namespace, &secret.name).await?;
        let data = live.as_ref().map(SecretData::of).unwrap_or_default();
        let token = data.get(keys::TOKEN).ok_or_else(|| self.pending(&secret))?;
        let client = AdminService::new(http.clone(), server.url.clone(), token.into());
        Ok((server, client.writing_only_if(context.leadership())))
    }

    /// Apps whose keys are written one a second have a line of their own, so that no config waits behind them.
    pub fn permit_for_spaced_keys(&self, context: &Context) -> Option<Permit> {
        context.permit(&self.object_ref, PERMITS_FOR_SPACED_KEYS)
    }

    /// Fails while the environment's owner has suspended it, which also stops every write to its database.
    pub fn require_writable(&self) -> Result<(), Problem> {
        if !self.resource.spec.common.is_suspended() {
            return Ok(());
        }
        let message = format!("{} is suspended, so nothing is written to it.", self.object_ref);
        Err(Problem::new(reason::ENVIRONMENT_PENDING, message))
    }

    /// Returns the port of a Service that env-operator made for this environment. A Service without a selector, or one of
    /// the type ExternalName, could lead anywhere.
    fn port_of(&self, service: Service) -> Option<i32> {
        let owner = format!("{}/{}", self.object_ref.type_.kind(), self.object_ref.name);
        let spec = service.spec.filter(|_| service.metadata.annotation(keys::OWNER_ANNOTATION) == Some(&owner))?;
        let selects_our_pods = spec.selector?.get(keys::MANAGED_BY_LABEL)? == ENV_OPERATOR;
        (selects_our_pods && spec.type_.as_deref() != Some("ExternalName")).then_some(spec.ports?.first()?.port)
    }

    fn pending(&self, child: &ObjectRef) -> Problem {
        let message = format!("env-operator has not made {child} yet. See the status of {}.", self.object_ref);
        Problem::new(reason::ENVIRONMENT_PENDING, message)
    }
}

impl Server {
    /// Returns the right to send requests. Without it, the resource is reconciled again when its turn has come.
    pub fn permit(&self, context: &Context) -> Option<Permit> {
        context.permit(&self.service, PERMITS)
    }

    /// Returns the problem of a resource that has yet to be compared with this server.
    pub fn waiting(&self) -> Problem {
        Problem::new(reason::WAITING_FOR_APOLLO, format!("It waits for {}.", self.service))
    }

    /// Turns a failed comparison into a problem for status. The message of an outage is the same whichever request met
    /// it, so that retries write nothing.
    pub fn explain(&self, error: SyncError) -> Problem {
        let (title, service) = (self.role.title(), &self.service);
        if !matches!(error, SyncError::Problem(_)) {
            tracing::warn!(%service, %error, "a request to Apollo failed");
        }
        let cause = match error {
            SyncError::Problem(problem) => return problem,
            SyncError::Request(error) if !error.is_transient() => {
                return Problem::new(reason::APOLLO_REFUSED, format!("At {service}, {error}. See the {title}'s log."));
            }
            _ if !self.has_ready_pod => "has no ready pod. See the status of its environment",
            SyncError::Request(error) if error.status().is_some() => "answers with an error. See its log",
            _ => "does not answer. Check its pods, and that no NetworkPolicy keeps config-operator from them",
        };
        Problem::new(reason::APOLLO_UNAVAILABLE, format!("The {title} behind {service} {cause}."))
    }
}
