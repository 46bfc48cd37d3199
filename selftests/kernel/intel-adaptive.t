#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kselftests on the Intel models with adaptive PEBS.

# shellcheck source=selftests/kernel/common.sh
. selftests/kernel/common.sh

# The tests inject their ops on CPU 0. Alder Lake's P-core is that of Sapphire Rapids.
pebs="mem_access_model mem_timing extra_regs pmu_rules pseudo_regs regressions named_events"
kselftests sapphirerapids ""
kselftests icelake "$pebs"
kselftests alderlake "$pebs mem_access_hw" --append pmusim=e-cores-first
tap_end
