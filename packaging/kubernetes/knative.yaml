# Runs (POST /v1/runs) that scale from zero. Each instance has a store of its own, which ends with it, so functions
# and tenants belong on cordon.yaml. Set `image`, and first make the token that all instances share:
#   kubectl create secret generic cordon --from-literal=admin.token="$(openssl rand -hex 32)"
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: cordon-runs
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      containerConcurrency: 4
      containers:
        - name: cordon
          image: cordon:0.1.0
          args: [serve, --memory, 1536m]
          ports:
            - containerPort: 8750
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 8750
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          readinessProbe:
            httpGet: {path: /healthz}
          volumeMounts:
            - {name: state, mountPath: /var/lib/cordon}
            - {name: token, mountPath: /var/lib/cordon/admin.token, subPath: admin.token, readOnly: true}
            - {name: cache, mountPath: /var/cache/cordon}
            - {name: work, mountPath: /var/tmp}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: token, secret: {secretName: cordon}}
        - {name: cache, emptyDir: {}}
        - {name: work, emptyDir: {}}
