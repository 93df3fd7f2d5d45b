/* SPDX-License-Identifier: GPL-2.0 */
/* Hearing of the changes to ports, addresses and namespaces that concern a device. */
#ifndef MRC_CONTROL_NOTIFIERS_H
#define MRC_CONTROL_NOTIFIERS_H

int mrc_notifiers_init(void);
void mrc_notifiers_exit(void);

#endif
