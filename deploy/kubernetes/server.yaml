# First: kubectl create secret generic ensig --from-file=tls.crt --from-file=tls.key --from-file=tokens
apiVersion: v1
kind: Service
metadata:
  name: ensig
spec:
  selector: {app: ensig}
  ports:
    - {name: grpc, port: 7464, targetPort: grpc}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ensig
spec:
  serviceName: ensig
  # Servers cannot share their state.
  replicas: 1
  selector:
    matchLabels: {app: ensig}
  template:
    metadata:
      labels: {app: ensig}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "7465"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 25
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: ensig
          image: ensig:0.1.0
          command: [ensig, serve]
          args:
            - --listen=0.0.0.0:7464
            - --http=0.0.0.0:7465
            - --state=/state
            - --memory=7G
            - --tls-cert=/run/secrets/ensig/tls.crt
            - --tls-key=/run/secrets/ensig/tls.key
            - --tokens=/run/secrets/ensig/tokens
          ports:
            - {name: grpc, containerPort: 7464}
            - {name: http, containerPort: 7465}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: secrets, mountPath: /run/secrets/ensig, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: ensig, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
