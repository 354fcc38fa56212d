apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cotakt-redis
spec:
  serviceName: cotakt-redis
  replicas: 1 # Failing over to a Redis replica could lose acknowledged events.
  selector:
    matchLabels: {app: cotakt-redis}
  template:
    metadata:
      labels: {app: cotakt-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.4-bookworm
          command:
            [redis-server, --appendonly, "yes", --appendfsync, always, --no-appendfsync-on-rewrite, "no",
             --maxmemory-policy, noeviction, --save, "", --dir, /data, --maxmemory, 2gb,
             --requirepass, $(REDISCLI_AUTH)]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: cotakt-redis, key: password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec:
              command: [sh, -c, redis-cli ping | grep -q PONG]
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            tcpSocket: {port: redis}
            failureThreshold: 6
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "1", memory: 4Gi} # Twice maxmemory, since a rewrite of its files forks.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: cotakt-redis
spec:
  clusterIP: None
  selector: {app: cotakt-redis}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cotakt-redis
spec:
  podSelector:
    matchLabels: {app: cotakt-redis}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: cotakt}
      ports:
        - {port: 6379}
