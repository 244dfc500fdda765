# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: v1
data:
  resource.customizations.health.k8s.apolloconfig.com_Apollo: |
    -- Argo CD's health check for every Apollo kind. Argo CD puts the resource in `obj`, and offers no string library.
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec" }
    end

    local health = "Progressing"
    if ready.status == "True" then
      health = "Healthy"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      health = "Degraded"
    end
    return { status = health, message = ready.message }
  resource.customizations.health.k8s.apolloconfig.com_ApolloApp: |
    -- Argo CD's health check for every Apollo kind. Argo CD puts the resource in `obj`, and offers no string library.
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec" }
    end

    local health = "Progressing"
    if ready.status == "True" then
      health = "Healthy"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      health = "Degraded"
    end
    return { status = health, message = ready.message }
  resource.customizations.health.k8s.apolloconfig.com_ApolloBackup: |
    -- Argo CD's health check for every Apollo kind. Argo CD puts the resource in `obj`, and offers no string library.
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec" }
    end

    local health = "Progressing"
    if ready.status == "True" then
      health = "Healthy"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      health = "Degraded"
    end
    return { status = health, message = ready.message }
  resource.customizations.health.k8s.apolloconfig.com_ApolloConfig: |
    -- Argo CD's health check for every Apollo kind. Argo CD puts the resource in `obj`, and offers no string library.
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec" }
    end

    local health = "Progressing"
    if ready.status == "True" then
      health = "Healthy"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      health = "Degraded"
    end
    return { status = health, message = ready.message }
  resource.customizations.health.k8s.apolloconfig.com_ApolloConfigMirror: |
    -- Argo CD's health check for every Apollo kind. Argo CD puts the resource in `obj`, and offers no string library.
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec" }
    end

    local health = "Progressing"
    if ready.status == "True" then
      health = "Healthy"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      health = "Degraded"
    end
    return { status = health, message = ready.message }
  resource.customizations.health.k8s.apolloconfig.com_ApolloEnvironment: |
    -- Argo CD's health check for every Apollo kind. Argo CD puts the resource in `obj`, and offers no string library.
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec" }
    end

    local health = "Progressing"
    if ready.status == "True" then
      health = "Healthy"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      health = "Degraded"
    end
    return { status = health, message = ready.message }
  resource.customizations.health.k8s.apolloconfig.com_ApolloPortal: |
    -- Argo CD's health check for every Apollo kind. Argo CD puts the resource in `obj`, and offers no string library.
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to see this spec" }
    end

    local health = "Progressing"
    if ready.status == "True" then
      health = "Healthy"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
      health = "Degraded"
    end
    return { status = health, message = ready.message }
kind: ConfigMap
metadata:
  name: argocd-cm
