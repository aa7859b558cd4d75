# Set the two images to where you pushed yours, and make the secrets first:
#   kubectl create secret generic rowpost-owner --from-literal=ROWPOST_URL=postgresql://owner:...@db:5432/shop
#   kubectl create secret generic rowpost-worker --from-literal=ROWPOST_URL=postgresql://worker:...@db:5432/shop \
#     --from-literal=SEARCH_URL=https://search:9200
# A worker that starts before the Job has finished exits, and is restarted. The Job stops the workers of an older schema version.
apiVersion: v1
kind: ConfigMap
metadata:
  name: rowpost
data:
  rowpost.yaml: |
    http:
      listen: 0.0.0.0:9187
    queues:
      search:
        sink:
          type: opensearch
          url: ${SEARCH_URL}
          index: "{table}"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: rowpost-migrations
data:
  V1__capture_products.sql: |
    SELECT rowpost.create_queue('search');
    SELECT rowpost.grant_access('worker', 'worker');
    SELECT rowpost.capture('search', 'public.products');
    SELECT rowpost.backfill('search');
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rowpost-migrate
spec:
  backoffLimit: 4
  # A Job can't be changed, so it is deleted once it has finished, and the next apply creates it again.
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: migrate
          image: rowpost:0.3.0
          args: [migrate, --locations, /migrations]
          envFrom:
            - secretRef: {name: rowpost-owner}
          volumeMounts:
            - {name: migrations, mountPath: /migrations}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: migrations
          configMap: {name: rowpost-migrations}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rowpost
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: rowpost}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rowpost}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9187"
    spec:
      # Longer than claim_timeout, so that the current batch can finish.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      containers:
        - name: worker
          image: rowpost:0.3.0
          args: [run]
          envFrom:
            - secretRef: {name: rowpost-worker}
          ports:
            - {name: http, containerPort: 9187}
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 500m, memory: 768Mi}
            limits: {memory: 768Mi}
          volumeMounts:
            - {name: configuration, mountPath: /etc/rowpost}
            - {name: tmp, mountPath: /tmp}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: configuration
          configMap: {name: rowpost}
        - name: tmp
          emptyDir: {}
