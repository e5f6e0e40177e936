apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: slipway-orchestrator
spec:
  replicas: 2
  serviceName: slipway-orchestrator
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: slipway-orchestrator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: slipway-orchestrator}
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
            matchLabels: {app.kubernetes.io/name: slipway-orchestrator}
      containers:
        - name: orchestrator
          image: slipway
          args: [orchestrator]
          envFrom:
            - configMapRef: {name: slipway}
            - secretRef: {name: slipway-orchestrator}
          env:
            - name: SLIPWAY_ORCHESTRATOR_INSTANCE_ID
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: http, containerPort: 7481}
          # It opens its port only once Kafka has the topics.
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            failureThreshold: 300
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
            - {name: ca, mountPath: /etc/slipway, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: ca
          secret: {secretName: slipway-ca}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
# Names the pods, for scrapes.
apiVersion: v1
kind: Service
metadata:
  name: slipway-orchestrator
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: slipway-orchestrator}
  ports:
    - {name: http, port: 7481, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: slipway-orchestrator
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: slipway-orchestrator}
