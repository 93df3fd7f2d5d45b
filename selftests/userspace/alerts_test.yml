# SPDX-License-Identifier: GPL-2.0
rule_files: [../../userspace/mrcctl/alerts.yml]
tests:
  # All is well for ten minutes, and then everything goes wrong.
  - interval: 1m
    input_series:
      - {series: mrc_device_up, values: 1x10 0x20}
      - {series: mrc_qp_errors_total, values: 0x10 1+1x20}
      - {series: 'mrc_plane_up{plane="0"}', values: 1x10 0x20}
      - {series: 'mrc_plane_drained{plane="0"}', values: 0x31}
      - {series: 'mrc_plane_up{plane="1"}', values: 0x31}
      - {series: 'mrc_plane_drained{plane="1"}', values: 1x31}
      - {series: 'mrc_paths{state="bad"}', values: 0x10 8x20}
      - {series: 'mrc_paths{state="good"}', values: 8x31}
      - {series: mrc_plane_tx_packets_total, values: 0+100000x31}
      - {series: mrc_plane_lost_total, values: 0+10x10 1000+1000x20}
      - {series: 'mrc_dropped_packets_total{reason="bad_icrc"}', values: 0x10 1+1x20}
      - {series: 'mrc_dropped_packets_total{reason="no_qp"}', values: 0+5x31}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 9m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="MrcDeviceDown"}', value: 1}
          - {labels: '{alertname="MrcQueuePairsFailing"}', value: 1}
          - {labels: '{alertname="MrcPlaneDown"}', value: 1}
          - {labels: '{alertname="MrcBadPaths"}', value: 1}
          - {labels: '{alertname="MrcPlaneLossy"}', value: 1}
          - {labels: '{alertname="MrcCorruptPackets"}', value: 1}
