# SPDX-License-Identifier: GPL-2.0-only

ccflags-y := -I$(src)/uapi -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

obj-m := ibscope.o
ibscope-y := $(addprefix kmod/, main.o netlink.o batch.o)
ibscope-y += $(addprefix kmod/, device.o card.o sampler.o priority.o metronome.o subscription.o)
ibscope-y += $(addprefix kmod/, source.o pma.o hwstats.o mlx5.o)
ibscope-y += $(addprefix kmod/, timing.o tracker.o hooks.o completion.o interface.o)
ibscope-y += $(addprefix kmod/, packet.o flow.o send.o ack.o socket.o tally.o pool.o)

include $(src)/kmod/compat/features.mk
include $(src)/kmod/ofed.mk
