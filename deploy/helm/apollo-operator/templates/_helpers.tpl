{{/* Prints the labels of every object in the release. They are not added to selectors, which match the other installers'. */}}
{{- define "apollo-operator.labels" -}}
app.kubernetes.io/part-of: apollo-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/*
Prints one of the generated objects as part of this release. It takes (list $ object namespace), where the namespace
is "" for a cluster-scoped object.
*/}}
{{- define "apollo-operator.object" -}}
{{- $root := index . 0 }}
{{- $object := deepCopy (index . 1) }}
{{- $labels := include "apollo-operator.labels" $root | fromYaml }}
{{- $_ := set $object.metadata "labels" (merge ($object.metadata.labels | default dict) $labels) }}
{{- $_ := unset $object.metadata "namespace" }}
{{- with index . 2 }}{{ $_ := set $object.metadata "namespace" . }}{{ end }}
---
{{ toYaml $object }}
{{- end }}

{{/*
Prints a role and its binding. It takes (list $ role binding name namespace). If the namespace is "", it prints a
ClusterRole and a ClusterRoleBinding.
*/}}
{{- define "apollo-operator.grant" -}}
{{- $root := index . 0 }}
{{- $role := deepCopy (index . 1) }}
{{- $binding := deepCopy (index . 2) }}
{{- $name := index . 3 }}
{{- $namespace := index . 4 }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $_ := mergeOverwrite $role (dict "kind" $kind "metadata" (dict "name" $name)) }}
{{- $_ := mergeOverwrite $binding (dict "kind" (print $kind "Binding") "metadata" (dict "name" $name)) }}
{{- $_ := mergeOverwrite $binding.roleRef (dict "kind" $kind "name" $name) }}
{{- $_ := set (first $binding.subjects) "namespace" $root.Release.Namespace }}
{{- include "apollo-operator.object" (list $root $role $namespace) }}
{{- include "apollo-operator.object" (list $root $binding $namespace) }}
{{- end }}

{{/* Prints a controller's Deployment with the values applied. It takes (list $ controller values). */}}
{{- define "apollo-operator.deployment" -}}
{{- $root := index . 0 }}
{{- $controller := index . 1 }}
{{- $values := index . 2 }}
{{- $deployment := deepCopy $controller.objects.Deployment }}
{{- $template := $deployment.spec.template }}
{{- $container := first $template.spec.containers }}

{{- $registry := trimSuffix "/" $root.Values.image.registry }}
{{- $tag := $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- $image := $values.image | default (printf "%s/%s:%s" $registry $container.name $tag) }}

{{- $env := list }}
{{- range $container.env }}
  {{- if eq (.value | default "") $container.image }}{{ $_ := set . "value" $image }}{{ end }}
  {{- $env = append $env . }}
{{- end }}
{{- with $root.Values.watchNamespaces }}
  {{- $env = append $env (dict "name" "WATCH_NAMESPACES" "value" (join "," .)) }}
{{- end }}
{{- range $setting, $variable := $controller.variables }}
  {{- with get ($values.settings | default dict) $setting | default (get ($root.Values.settings | default dict) $setting) }}
    {{- $env = append $env (dict "name" $variable "value" (toString .)) }}
  {{- end }}
{{- end }}

{{- $_ := set $deployment.spec "replicas" (int $values.replicas) }}
{{- $_ := set $container "image" $image }}
{{- $_ := set $container "imagePullPolicy" $root.Values.image.pullPolicy }}
{{- $_ := set $container "resources" ($values.resources | default dict) }}
{{- $_ := set $container "env" (concat $env ($values.env | default list)) }}
{{- $_ := merge $template.metadata.labels ($values.podLabels | default dict) }}
{{- with $values.podAnnotations }}{{ $_ := set $template.metadata "annotations" . }}{{ end }}
{{- with $root.Values.image.pullSecrets }}{{ $_ := set $template.spec "imagePullSecrets" . }}{{ end }}
{{- $_ := mergeOverwrite $template.spec.nodeSelector ($values.nodeSelector | default dict) }}
{{- range $field := list "tolerations" "affinity" "priorityClassName" }}
  {{- with get $values $field }}{{ $_ := set $template.spec $field . }}{{ end }}
{{- end }}
{{- include "apollo-operator.object" (list $root $deployment $root.Release.Namespace) }}
{{- end }}
