// SPDX-License-Identifier: GPL-2.0
/* An RDMA client that does not let go of the device named in a parameter, until that is changed. */
#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

static char held[IB_DEVICE_NAME_MAX];
module_param_string(held, held, sizeof(held), 0644);

static int add(struct ib_device *device)
{
	return 0;
}

static void remove(struct ib_device *device, void *data)
{
	/* A name that is half written only ends the wait. */
	while (data_race(sysfs_streq(held, device->name)))
		msleep(20);
}

static struct ib_client client = { .name = KBUILD_MODNAME, .add = add, .remove = remove };

static int __init clinger_init(void)
{
	return ib_register_client(&client);
}

static void __exit clinger_exit(void)
{
	ib_unregister_client(&client);
}

module_init(clinger_init);
module_exit(clinger_exit);
MODULE_DESCRIPTION("The mrc lab's RDMA client that holds up a removal");
MODULE_LICENSE("GPL");
