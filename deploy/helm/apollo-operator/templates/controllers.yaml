{{- $here := .Release.Namespace }}
{{- range $controller := (.Files.Get "files/controllers.yaml" | fromYaml).controllers }}
{{- $objects := $controller.objects }}
{{- $values := get $.Values $controller.values | default dict }}
{{- /* An upgrade with --reuse-values has no defaults for a controller that the older chart lacked. */}}
{{- if not (and (hasKey $values "enabled") (hasKey $values "replicas")) }}
  {{- $resources := (first $objects.Deployment.spec.template.spec.containers).resources }}
  {{- range $key, $default := dict "enabled" true "replicas" 1 "resources" $resources }}
    {{- if not (hasKey $values $key) }}{{ $_ := set $values $key $default }}{{ end }}
  {{- end }}
{{- end }}
{{- if $values.enabled }}
{{- include "apollo-operator.object" (list $ $objects.ServiceAccount $here) }}
{{- include "apollo-operator.grant" (list $ $objects.Role $objects.RoleBinding $objects.Role.metadata.name $here) }}
{{- /* The role's name includes the release's namespace, so that it cannot clash with another release's role. */}}
{{- $name := printf "%s-%s" $objects.ClusterRole.metadata.name $here }}
{{- range $namespace := $.Values.watchNamespaces | default (list "") }}
{{- include "apollo-operator.grant" (list $ $objects.ClusterRole $objects.ClusterRoleBinding $name $namespace) }}
{{- end }}
{{- include "apollo-operator.object" (list $ $objects.Service $here) }}
{{- include "apollo-operator.deployment" (list $ $controller $values) }}
{{- end }}
{{- end }}
