# SPDX-License-Identifier: GPL-2.0
obj-m := mrc.o

# Each folder includes only those before it, which .ci/lint checks.
mrc-folders := compat proto frame fabric peer queue stream qp verbs control
mrc-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(mrc-folders:%=$(src)/kernel/%/*.c))))
mrc-y := $(filter-out kernel/compat/trials.o,$(mrc-y))

ccflags-y := -I$(src)/kernel -I$(src)/include/uapi -I$(obj)
ccflags-y += -D'pr_fmt(format)=KBUILD_MODNAME ": " format'
CFLAGS_kernel/control/module.o := -DMRC_VERSION='"$(shell cat $(src)/VERSION)"'

# MLNX_OFED and DOCA replace the RDMA core of each kernel that they were built for.
OFA_KERNEL ?= /usr/src/ofa_kernel
ofed-symbols := $(firstword $(wildcard $(OFA_KERNEL)/*/$(KERNELRELEASE)/Module.symvers \
				       $(OFA_KERNEL)/$(KERNELRELEASE)/Module.symvers))
ifneq ($(ofed-symbols),)
ofed := $(dir $(ofed-symbols))
# Only these flags come before the kernel's own headers.
NOSTDINC_FLAGS += -I$(ofed)include -I$(ofed)include/uapi
ccflags-y += -DMRC_OFED $(addprefix -include ,$(wildcard $(ofed)include/linux/compat-2.6.h))
KBUILD_EXTRA_SYMBOLS += $(ofed-symbols)
endif

quiet_cmd_mrc_probe = PROBE   $@
      cmd_mrc_probe = $(CONFIG_SHELL) $< $@ $(KERNELRELEASE) $(CC) $(c_flags)

$(obj)/mrc_features.h: $(addprefix $(src)/kernel/compat/,probe trials.c) FORCE
	$(call if_changed,mrc_probe)

$(addprefix $(obj)/,$(mrc-y)): $(obj)/mrc_features.h
targets += mrc_features.h
