# An atlas in eight shards. Put cell_types/ and genome.fa on the volume first.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ensig-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ensig-shards
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 16
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shard
          image: ensig:0.1.0
          workingDir: /data
          command:
            - bash
            - -c
            - |
              let shard=JOB_COMPLETION_INDEX+1
              exec ensig atlas cell_types --genome genome.fa --shard $shard/8 --out shards/$shard
          resources:
            limits: {cpu: "4", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: ensig-data}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ensig-merge
spec:
  # Once the shards are complete: kubectl patch job ensig-merge --patch '{"spec": {"suspend": false}}'
  suspend: true
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: merge
          image: ensig:0.1.0
          workingDir: /data
          command: [bash, -c, exec ensig merge shards/* --out atlas]
          resources:
            limits: {cpu: "4", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: ensig-data}
