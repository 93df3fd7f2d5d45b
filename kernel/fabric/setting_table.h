/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every setting of a device. Whoever includes this first defines the two macros:
 *
 * MRC_SETTING(attribute, member of mrc_settings, least, most, default)
 * MRC_CC_SETTING(attribute, member of mrc_cc_config, most, unit)
 *
 * The second kind is automatic, or 0, by default. Its member holds the attribute's value times
 * the unit: nanoseconds for microseconds, and millionths for thousandths.
 */
MRC_SETTING(MRC_A_DEV_UDP_PORT, udp_port, 1, U16_MAX, MRC_DEFAULT_UDP_PORT)
MRC_SETTING(MRC_A_DEV_BURST, burst, 1, MRC_MAX_BURST, MRC_DEFAULT_BURST)
MRC_SETTING(MRC_A_DEV_PATHS, paths, 1, MRC_MAX_PATHS, MRC_DEFAULT_PATHS)
MRC_SETTING(MRC_A_DEV_DSCP_DATA, dscp_data, 0, MRC_MAX_DSCP, 0)
MRC_SETTING(MRC_A_DEV_DSCP_RESEND, dscp_resend, 0, MRC_MAX_DSCP, 0)
MRC_SETTING(MRC_A_DEV_DSCP_CONTROL, dscp_control, 0, MRC_MAX_DSCP, 48)
MRC_SETTING(MRC_A_DEV_DSCP_TRIMMED, dscp_trimmed, 0, MRC_MAX_DSCP, 49)
MRC_SETTING(MRC_A_DEV_DSCP_TRIMMED_LAST_HOP, dscp_trimmed_last_hop, 0, MRC_MAX_DSCP, 50)
MRC_SETTING(MRC_A_DEV_TIMESTAMPS, timestamps, 0, 1, 0)
MRC_SETTING(MRC_A_DEV_LINE_RATE_MBPS, line_rate_mbps, 0, U32_MAX, 0)
MRC_SETTING(MRC_A_DEV_EQUAL_TURNS, equal_turns, 0, 1, 0)
MRC_SETTING(MRC_A_DEV_PIN_CLASSES, pin_classes, 0, 1, 0)
MRC_SETTING(MRC_A_DEV_CONTROL_PKEY, control_pkey, 1, U16_MAX, MRC_DEFAULT_PKEY)

MRC_CC_SETTING(MRC_A_DEV_BASE_RTT_US, base_rtt_ns, USEC_PER_SEC, 1000)
MRC_CC_SETTING(MRC_A_DEV_TARGET_DELAY_US, target_delay_ns, USEC_PER_SEC, 1000)
MRC_CC_SETTING(MRC_A_DEV_MAX_WINDOW, max_window, U32_MAX, 1)
MRC_CC_SETTING(MRC_A_DEV_FAIR_INCREASE, fair_increase, U32_MAX, 1)
MRC_CC_SETTING(MRC_A_DEV_ETA, eta, U32_MAX, 1)
MRC_CC_SETTING(MRC_A_DEV_ADJUST_BYTES, adjust_bytes, U32_MAX, 1)
MRC_CC_SETTING(MRC_A_DEV_ADJUST_PERIOD_US, adjust_period_ns, USEC_PER_SEC, 1000)
MRC_CC_SETTING(MRC_A_DEV_FAST_SCALE, fast_scale, 8000, 1000)
MRC_CC_SETTING(MRC_A_DEV_GAMMA, gamma, 1000, 1000)
MRC_CC_SETTING(MRC_A_DEV_MIN_DECREASE_FACTOR, min_decrease_factor, 1000, 1000)
MRC_CC_SETTING(MRC_A_DEV_ADAPT_GATE, adapt_gate, 31, 1)
MRC_CC_SETTING(MRC_A_DEV_ADAPT_DELAY_US, adapt_delay_ns, USEC_PER_SEC, 1000)
MRC_CC_SETTING(MRC_A_DEV_QUICK_ADAPT, no_quick_adapt, 1, MRC_UNIT_NEGATED)

#undef MRC_SETTING
#undef MRC_CC_SETTING
