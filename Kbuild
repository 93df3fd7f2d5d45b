# SPDX-License-Identifier: GPL-2.0
obj-m := mrc.o

# With -iquote, "net/route.h" is ours and <net/route.h> is the kernel's.
ccflags-y := -iquote$(src)/kernel -iquote$(src)/include/uapi
# sparse knows only the older spelling, which also stops it looking beside the including file.
CHECKFLAGS := -I$(src)/kernel -I$(src)/include/uapi -I$(srctree)/arch/$(SRCARCH)/include/asm -I- \
	      $(CHECKFLAGS)
ccflags-y += -D'pr_fmt(format)=KBUILD_MODNAME ": " format'

# A stable update renamed this field, so the version does not tell. See kernel/compat.h.
ccflags-y += $(shell grep -qs netns_immutable $(srctree)/include/linux/netdevice.h && \
		     echo -DMRC_HAVE_NETNS_IMMUTABLE)

# Each folder includes only those before it.
mrc-folders := proto net queue transport verbs control
mrc-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(mrc-folders:%=$(src)/kernel/%/*.c))))
