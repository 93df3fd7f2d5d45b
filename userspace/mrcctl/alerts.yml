# SPDX-License-Identifier: GPL-2.0
# Example Prometheus alerts for `mrcctl stats --prometheus`.
groups:
  - name: mrc
    rules:
      - alert: MrcDeviceDown
        expr: mrc_device_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.dev }} is down: run mrcctl doctor"

      - alert: MrcQueuePairsFailing
        expr: increase(mrc_qp_errors_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Queue pairs of {{ $labels.dev }} have failed: run mrcctl qp errors"

      - alert: MrcPlaneDown
        expr: mrc_plane_up == 0 and mrc_plane_drained == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.port }} is down: run mrcctl doctor"

      - alert: MrcBadPaths
        expr: mrc_paths{state="bad"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Plane {{ $labels.plane }} has bad paths: run mrcctl map"

      - alert: MrcPlaneLossy
        expr: rate(mrc_plane_lost_total[5m]) / rate(mrc_plane_tx_packets_total[5m]) > 0.001
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Plane {{ $labels.plane }} loses over 0.1 % of its packets: run mrcctl map"

      - alert: MrcCorruptPackets
        expr: increase(mrc_dropped_packets_total{reason="bad_icrc"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Packets reach {{ $labels.dev }} damaged, past Ethernet's own check"
