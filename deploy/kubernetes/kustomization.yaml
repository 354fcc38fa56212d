# Make the three secrets first. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [cotakt.yaml, redis.yaml]
images:
  - {name: cotakt, newName: registry.example.org/cotakt, newTag: 0.1.0}
