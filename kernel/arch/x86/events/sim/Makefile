# SPDX-License-Identifier: GPL-2.0
obj-y := core.o amd.o decode.o derive.o debugfs.o
obj-y += intel.o intel_events.o intel_pebs.o intel_uncore.o

# Linux 6.12 cannot unregister a PMU that has events.
ifneq ($(VERSION).$(PATCHLEVEL),6.12)
obj-y += removable.o
endif
