# SPDX-License-Identifier: GPL-2.0
# A pod with RDMA and no privilege. Without a `config`, Multus takes the file of that name from each
# node's /etc/cni/multus/net.d, so that every node can have its own range: see mrc.conflist.
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata: {name: mrc}
---
apiVersion: v1
kind: Pod
metadata:
  name: rdma
  annotations:
    k8s.v1.cni.cncf.io/networks: mrc
    # For NRI's device-injector plugin, which containerd and CRI-O can run.
    cdi-devices.nri.io/pod: |
      - mrc.local/rdma=mrc0
spec:
  containers:
    - name: job
      image: IMAGE
      command: [ib_write_bw, -d, mrc0, -R]
