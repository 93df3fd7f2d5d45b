# SPDX-License-Identifier: GPL-2.0
obj-m := mrc.o

ccflags-y := -I$(src)/kernel -I$(src)/include/uapi -D'pr_fmt(format)=KBUILD_MODNAME ": " format'

# Each folder includes only those before it.
mrc-folders := proto net queue transport verbs control
mrc-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(mrc-folders:%=$(src)/kernel/%/*.c))))
