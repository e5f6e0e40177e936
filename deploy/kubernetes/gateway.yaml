apiVersion: apps/v1
kind: Deployment
metadata:
  name: slipway-gateway
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: slipway-gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: slipway-gateway}
    spec:
      automountServiceAccountToken: false
      # Spring would read a variable such as SLIPWAY_GATEWAY_PORT as a setting.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 7480
        runAsGroup: 7480
        fsGroup: 7480
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: slipway-gateway}
      containers:
        - name: gateway
          image: slipway
          args: [gateway]
          envFrom:
            - configMapRef: {name: slipway}
            - secretRef: {name: slipway-gateway}
          lifecycle:
            # Time for the Service to stop sending it new requests.
            preStop:
              sleep: {seconds: 5}
          ports:
            - {name: http, containerPort: 7480}
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/slipway}
            - {name: blobs, mountPath: /var/lib/slipway/blobs}
            - {name: ca, mountPath: /etc/slipway, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        # Its copy of the views, which a new pod rebuilds from Kafka.
        - name: data
          emptyDir: {}
        - name: blobs
          persistentVolumeClaim: {claimName: slipway-blobs}
        - name: ca
          secret: {secretName: slipway-ca}
        - name: tmp
          emptyDir: {}
---
# Uploaded artifacts. All gateways share it, and it cannot be rebuilt.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: slipway-blobs
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: slipway-gateway
spec:
  selector: {app.kubernetes.io/name: slipway-gateway}
  ports:
    - {name: http, port: 7480, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: slipway-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: slipway-gateway}
