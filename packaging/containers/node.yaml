# SPDX-License-Identifier: GPL-2.0
# Sets up each node from an inventory, and writes its metrics for node_exporter. The module must be
# installed on the nodes. IMAGE is yours, and needs only mrcctl and a shell. First run:
#   kubectl -n kube-system create configmap mrc --from-file=fleet.inventory
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: mrc, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: mrc}
  template:
    metadata:
      labels: {app: mrc}
    spec:
      hostNetwork: true
      initContainers:
        - name: set-up
          image: IMAGE
          securityContext: {privileged: true}
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          command:
            - sh
            - -ec
            - |
              mrcctl fleet config /fleet/fleet.inventory host "$NODE" >/tmp/mrc.conf
              mrcctl config apply /tmp/mrc.conf wait 90s
              mrcctl cdi to /run/cdi/mrc.json
          volumeMounts:
            - {name: fleet, mountPath: /fleet}
            - {name: cdi, mountPath: /run/cdi}
      containers:
        - name: metrics
          image: IMAGE
          securityContext:
            capabilities: {drop: [ALL], add: [DAC_OVERRIDE]}
          command:
            - sh
            - -c
            - |
              cd /metrics || exit
              while sleep 15; do
                mrcctl stats --prometheus >mrc.tmp && mv mrc.tmp mrc.prom || rm -f mrc.prom
              done
          volumeMounts:
            - {name: metrics, mountPath: /metrics}
      volumes:
        - {name: fleet, configMap: {name: mrc}}
        - {name: cdi, hostPath: {path: /run/cdi, type: DirectoryOrCreate}}
        - {name: metrics, hostPath: {path: /var/lib/prometheus/node-exporter, type: DirectoryOrCreate}}
