//! Builds what the controller would create for a resource, without a cluster.

use apollo_api::Problem;
use operator_kit::{Manifest, Platform};
use serde_json::Value;

use crate::{connection, embedded, resource::DatabaseResource};

/// Returns the objects that an `ApolloEnvironment` or `ApolloPortal` gets for its embedded MySQL, if it has one. The
/// Secret is not among them, because its password is generated in the cluster. JDBC parameters that the controller
/// would refuse are refused here too.
pub fn render(resource: &Value, platform: &Platform) -> Result<Vec<Value>, Problem> {
    let resource = DatabaseResource::parse(resource["kind"].as_str().unwrap_or_default(), &resource.into())?;
    connection::check_parameters(&resource.mysql.jdbc_parameters.clone().unwrap_or_default())?;
    let objects = if resource.is_embedded() { embedded::new_objects(&resource, platform) } else { Vec::new() };
    Ok(objects.into_iter().map(Manifest::into_json).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rendering_gives_the_embedded_mysql_and_refuses_what_the_controller_would() {
        let kinds = |mut spec: Value| {
            spec["version"] = "2.5".into();
            let object = json!({"kind": "ApolloPortal", "metadata": {"name": "p"}, "spec": spec});
            render(&object, &Platform::default()).map(|all| all.iter().map(|it| it["kind"].clone()).collect::<Vec<_>>())
        };
        assert_eq!(kinds(json!({"mysqlEmbedded": true})).unwrap(), ["PersistentVolumeClaim", "Service", "StatefulSet"]);
        assert_eq!(kinds(json!({"mysql": {"secretRef": "db"}})), Ok(Vec::new()));
        let refused = kinds(json!({"mysql": {"secretRef": "db", "jdbcParameters": {"useSSL": "false"}}}));
        assert!(refused.unwrap_err().message.contains("useSSL"));
    }
}
