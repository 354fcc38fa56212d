apiVersion: apps/v1
kind: Deployment
metadata:
  name: cotakt
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: cotakt}
  template:
    metadata:
      labels: {app: cotakt}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: cotakt}
      containers:
        - name: cotakt
          image: cotakt
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: cotakt-redis, key: password}
            - name: COTAKT_REDIS
              value: redis://:$(REDIS_PASSWORD)@cotakt-redis:6379
            # A container sees all of its node's cores, whatever its limit.
            - name: COTAKT_CORES
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: board, containerPort: 8051}
            - {name: metrics, containerPort: 9464}
          # Not gRPC probes, since the gRPC port speaks only TLS.
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: "2", memory: 6Gi}
            limits: {cpu: "2", memory: 6Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /etc/cotakt, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              - secret: {name: cotakt-tls}
              - secret: {name: cotakt-tokens}
        - name: tmp
          emptyDir: {sizeLimit: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: cotakt
spec:
  selector: {app: cotakt}
  sessionAffinity: ClientIP # What a replica has offered or shown to someone is in its memory only.
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: board, port: 8051, targetPort: board}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cotakt
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: cotakt}
