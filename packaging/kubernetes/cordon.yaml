# One node, with its store on a volume. It meets the Pod Security Standard "restricted".
# Set `image` to where you have pushed the image of packaging/Dockerfile.
apiVersion: v1
kind: Service
metadata:
  name: cordon
spec:
  selector:
    app.kubernetes.io/name: cordon
  ports:
    - name: http
      port: 8750
      targetPort: http
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cordon
spec:
  serviceName: cordon
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: cordon
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cordon
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 8750
        runAsGroup: 8750
        fsGroup: 8750
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: cordon
          image: cordon:0.1.0
          # What workers may hold. The rest of the container's limit is for the service itself.
          args: [serve, --memory, 3g]
          ports:
            - name: http
              containerPort: 8750
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # On another kind of processor than the one that built it, the container first makes its images.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          volumeMounts:
            - {name: state, mountPath: /var/lib/cordon}
            - {name: cache, mountPath: /var/cache/cordon}
            - {name: work, mountPath: /var/tmp}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: work, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
