// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of the Skylake server's uncore: the channels of its memory
 * controllers (IMC), and its caching and home agents (CHA).
 *
 * A CHA's registers are MSRs. A channel's are in PCI configuration space, so
 * each socket gets a PCI bus, which also has the two devices that tell the
 * driver which socket it is and how many CHAs there are. With sub-NUMA
 * clustering, each of a socket's two nodes has half of the channels and CHAs.
 *
 * The driver also finds the UBOX, PCU, IIO and IRP units. Their MSRs are left to
 * the emulator, and count nothing.
 */
#include <linux/bitops.h>
#include <linux/cpufeature.h>
#include <linux/init.h>
#include <linux/pci.h>
#include <linux/spinlock.h>
#include <linux/topology.h>

#include "sim.h"

#define MAX_SOCKETS		8	/* a node ID has three bits */
#define NR_CHANNELS		6
#define NR_CHAS			4
#define NR_COUNTERS		4

#define CONTROL_RESET_SELECTS	BIT(0)
#define CONTROL_RESET_COUNTERS	BIT(1)
#define CONTROL_FREEZE		BIT(8)
#define CONTROL_VALID		0x30103

#define SELECT_EN		BIT(22)

#define CHA_BASE		0xe00
#define CHA_STRIDE		0x10
#define CHA_CONTROL		0
#define CHA_SELECT		1
#define CHA_COUNTER		8

#define IMC_COUNTER		0xa0
#define IMC_SELECT		0xd8
#define IMC_CONTROL		0xf4

#define UBOX_NODE_ID		0xc0
#define UBOX_NODE_MAP		0xd4
#define IDENTITY_NODE_MAP	076543210	/* a digit for each socket */
#define PCU_CHA_MASK		0x9c

#define EVENT_CAS_COUNT		0x04
#define EVENT_REQUESTS		0x50
#define EVENT_IMC_READS		0x59
#define EVENT_IMC_WRITES	0x5b

/* A PCI domain that the firmware does not use */
#define UNCORE_DOMAIN		0x7f

#define UBOX_DEVICE		0x2014
#define PCU_DEVICE		0x2083
#define NO_CHANNEL		(-1)

struct box {
	u32 control;
	u32 selects[NR_COUNTERS];
	u64 counters[NR_COUNTERS];
};

struct uncore {
	struct box channels[NR_CHANNELS];
	struct box chas[NR_CHAS];
};

/* A scan finds a device's other functions only if it has a function 0. */
static const struct uncore_device {
	u8 devfn;
	u16 id;
	int channel;
} devices[] = {
	{ PCI_DEVFN(8, 0), UBOX_DEVICE, NO_CHANNEL },
	{ PCI_DEVFN(10, 0), 0x2040, NO_CHANNEL },
	{ PCI_DEVFN(10, 2), 0x2042, 0 },
	{ PCI_DEVFN(10, 6), 0x2046, 1 },
	{ PCI_DEVFN(11, 0), 0x2048, NO_CHANNEL },
	{ PCI_DEVFN(11, 2), 0x204a, 2 },
	{ PCI_DEVFN(12, 0), 0x2040, NO_CHANNEL },
	{ PCI_DEVFN(12, 2), 0x2042, 3 },
	{ PCI_DEVFN(12, 6), 0x2046, 4 },
	{ PCI_DEVFN(13, 0), 0x2048, NO_CHANNEL },
	{ PCI_DEVFN(13, 2), 0x204a, 5 },
	{ PCI_DEVFN(30, 0), 0x2080, NO_CHANNEL },
	{ PCI_DEVFN(30, 3), PCU_DEVICE, NO_CHANNEL },
};

static struct uncore sockets[MAX_SOCKETS];
static unsigned int nr_sockets;
static unsigned int nr_enabled;
static DEFINE_RAW_SPINLOCK(uncore_lock);

static void write_select(struct box *box, unsigned int i, u32 value)
{
	int change = !!(value & SELECT_EN) - !!(box->selects[i] & SELECT_EN);

	WRITE_ONCE(nr_enabled, nr_enabled + change);
	box->selects[i] = value;
	if (value & SELECT_EN)
		sim_clock_start_all();
}

/* The two reset bits read back as zero. */
static void write_control(struct box *box, u32 value)
{
	unsigned int i;

	for (i = 0; i < NR_COUNTERS; i++) {
		if (value & CONTROL_RESET_SELECTS)
			write_select(box, i, 0);
		if (value & CONTROL_RESET_COUNTERS)
			box->counters[i] = 0;
	}
	box->control = value & ~(CONTROL_RESET_SELECTS | CONTROL_RESET_COUNTERS);
}

static struct box *find_cha(u32 msr)
{
	unsigned int cha = (msr - CHA_BASE) / CHA_STRIDE, socket;

	if (cha >= NR_CHAS)
		return NULL;
	socket = topology_physical_package_id(raw_smp_processor_id());
	return socket < nr_sockets ? &sockets[socket].chas[cha] : NULL;
}

/* False for a register that is not the uncore's. */
bool sim_uncore_read_msr(u32 msr, u64 *value)
{
	struct box *box = find_cha(msr);
	unsigned int reg = msr % CHA_STRIDE;
	unsigned long flags;

	if (!box)
		return false;

	raw_spin_lock_irqsave(&uncore_lock, flags);
	if (reg == CHA_CONTROL)
		*value = box->control;
	else if (reg - CHA_SELECT < NR_COUNTERS)
		*value = box->selects[reg - CHA_SELECT];
	else if (reg - CHA_COUNTER < NR_COUNTERS)
		*value = box->counters[reg - CHA_COUNTER];
	raw_spin_unlock_irqrestore(&uncore_lock, flags);
	return true;
}

static int write_cha(struct box *box, unsigned int reg, u64 value)
{
	if (reg == CHA_CONTROL) {
		if (value & ~CONTROL_VALID)
			return -EIO;
		write_control(box, value);
	} else if (reg - CHA_SELECT < NR_COUNTERS) {
		if (value > U32_MAX)
			return -EIO;
		write_select(box, reg - CHA_SELECT, value);
	} else if (reg - CHA_COUNTER < NR_COUNTERS) {
		if (value & ~SIM_COUNTER_MASK)
			return -EIO;
		box->counters[reg - CHA_COUNTER] = value;
	}
	return 0;
}

/* Return -ENOENT for a register that is not the uncore's, -EIO for a fault. */
int sim_uncore_write_msr(u32 msr, u64 value)
{
	struct box *box = find_cha(msr);
	unsigned long flags;
	int ret;

	if (!box)
		return -ENOENT;

	raw_spin_lock_irqsave(&uncore_lock, flags);
	ret = write_cha(box, msr % CHA_STRIDE, value);
	raw_spin_unlock_irqrestore(&uncore_lock, flags);
	return ret;
}

bool sim_uncore_counting(void)
{
	return READ_ONCE(nr_enabled);
}

/* How often the event of @select occurs in one access */
static unsigned int channel_events(u32 select, const struct sim_op *op)
{
	u8 code = select, umask = select >> 8;

	/* Of the kinds of read and write, the model has the regular one of each. */
	if (code != EVENT_CAS_COUNT)
		return 0;
	return (op->load && (umask & 0x1)) + (op->store && (umask & 0x4));
}

static unsigned int cha_events(u32 select, const struct sim_op *op)
{
	bool remote = op->source == SIM_REMOTE_DRAM;
	u8 code = select, umask = select >> 8;

	switch (code) {
	case EVENT_REQUESTS:
		return (op->load && (umask & (remote ? 0x2 : 0x1))) +
		       (op->store && (umask & (remote ? 0x8 : 0x4)));
	case EVENT_IMC_READS:
		return op->load && (umask & 0x1);
	case EVENT_IMC_WRITES:
		return op->store && (umask & 0x1);
	}
	return 0;
}

/* The op's memory is interleaved over those of a socket's @count boxes that its node has. */
static void boxes_retire(struct box *boxes, unsigned int count, const struct sim_op *op,
			 unsigned int (*count_events)(u32 select, const struct sim_op *op))
{
	unsigned int i, j;
	int node;

	for_each_online_node(node) {
		if (node != op->home && sim_package_of(node) == sim_package_of(op->home)) {
			count /= 2;
			boxes += node < op->home ? count : 0;
			break;
		}
	}

	for (i = 0; i < count; i++) {
		u64 accesses = sim_share(op, i, count);
		struct box *box = &boxes[i];

		for (j = 0; j < NR_COUNTERS && !(box->control & CONTROL_FREEZE); j++) {
			if (!(box->selects[j] & SELECT_EN))
				continue;
			box->counters[j] += count_events(box->selects[j], op) * accesses;
			box->counters[j] &= SIM_COUNTER_MASK;
		}
	}
}

void sim_uncore_retire(const struct sim_op *op)
{
	unsigned int socket;

	if (!sim_uncore_counting() || !sim_hits_dram(op))
		return;
	socket = sim_package_of(op->home);
	if (socket >= nr_sockets)
		return;

	raw_spin_lock(&uncore_lock);
	boxes_retire(sockets[socket].channels, NR_CHANNELS, op, channel_events);
	boxes_retire(sockets[socket].chas, NR_CHAS, op, cha_events);
	raw_spin_unlock(&uncore_lock);
}

static const struct uncore_device *find_device(unsigned int devfn)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(devices); i++)
		if (devices[i].devfn == devfn)
			return &devices[i];
	return NULL;
}

static u32 read_channel(const struct box *box, unsigned int reg)
{
	if (reg == IMC_CONTROL)
		return box->control;
	if (reg - IMC_SELECT < sizeof(box->selects))
		return box->selects[(reg - IMC_SELECT) / 4];
	if (reg - IMC_COUNTER < sizeof(box->counters))
		return box->counters[(reg - IMC_COUNTER) / 8] >> (reg & 4 ? 32 : 0);
	return 0;
}

static u32 read_dword(const struct uncore_device *device, unsigned int socket, unsigned int reg)
{
	switch (reg) {
	case PCI_VENDOR_ID:
		return device->id << 16 | PCI_VENDOR_ID_INTEL;
	case PCI_CLASS_REVISION:
		return PCI_CLASS_SYSTEM_OTHER << 16;
	case PCI_CACHE_LINE_SIZE:
		return PCI_HEADER_TYPE_MFD << 16;
	}

	if (device->id == UBOX_DEVICE)
		return reg == UBOX_NODE_ID ? socket : reg == UBOX_NODE_MAP ? IDENTITY_NODE_MAP : 0;
	if (device->id == PCU_DEVICE)
		return reg == PCU_CHA_MASK ? BIT(NR_CHAS) - 1 : 0;
	if (device->channel == NO_CHANNEL)
		return 0;
	return read_channel(&sockets[socket].channels[device->channel], reg);
}

/* A bus has the number of its socket. */
static int config_read(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 *value)
{
	const struct uncore_device *device = find_device(devfn);
	unsigned long flags;

	if (!device)
		return PCIBIOS_DEVICE_NOT_FOUND;

	raw_spin_lock_irqsave(&uncore_lock, flags);
	*value = read_dword(device, bus->number, where & ~3) >> 8 * (where & 3);
	raw_spin_unlock_irqrestore(&uncore_lock, flags);
	*value &= GENMASK(8 * size - 1, 0);
	return PCIBIOS_SUCCESSFUL;
}

/* The driver never writes to a counter, and the model ignores it. */
static int config_write(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 value)
{
	const struct uncore_device *device = find_device(devfn);
	unsigned int reg = where;
	unsigned long flags;
	struct box *box;

	if (!device)
		return PCIBIOS_DEVICE_NOT_FOUND;
	if (device->channel == NO_CHANNEL || size != 4)
		return PCIBIOS_SUCCESSFUL;

	raw_spin_lock_irqsave(&uncore_lock, flags);
	box = &sockets[bus->number].channels[device->channel];
	if (reg == IMC_CONTROL)
		write_control(box, value & CONTROL_VALID);
	else if (reg - IMC_SELECT < sizeof(box->selects))
		write_select(box, (reg - IMC_SELECT) / 4, value);
	raw_spin_unlock_irqrestore(&uncore_lock, flags);
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops config_ops = {
	.read	= config_read,
	.write	= config_write,
};

static int __init add_bus(unsigned int socket)
{
	static struct pci_sysdata sysdata = { .domain = UNCORE_DOMAIN, .node = NUMA_NO_NODE };
	static struct resource numbers[MAX_SOCKETS];
	LIST_HEAD(resources);
	struct pci_bus *bus;

	numbers[socket] = DEFINE_RES_NAMED(socket, 1, "pmusim", IORESOURCE_BUS);
	pci_add_resource(&resources, &numbers[socket]);
	bus = pci_scan_root_bus(NULL, socket, &config_ops, &sysdata, &resources);
	if (!bus)
		return -ENODEV;
	pci_bus_add_devices(bus);
	return 0;
}

static unsigned long *boot_cpu_features(void)
{
	return (unsigned long *)boot_cpu_data.x86_capability;
}

/*
 * The driver stays off under a hypervisor. The model hides that there is one
 * while the built-in drivers start, and the link order puts this before them.
 */
static int __init sim_uncore_init(void)
{
	if (!sim_vendor || sim_type != SIM_SKYLAKE)
		return 0;

	for (; nr_sockets < topology_max_packages() && nr_sockets < MAX_SOCKETS; nr_sockets++)
		if (WARN_ON(add_bus(nr_sockets)))
			return -ENODEV;
	clear_bit(X86_FEATURE_HYPERVISOR, boot_cpu_features());
	return 0;
}
device_initcall(sim_uncore_init);

static int __init sim_uncore_started(void)
{
	if (sim_vendor)
		set_bit(X86_FEATURE_HYPERVISOR, boot_cpu_features());
	return 0;
}
device_initcall_sync(sim_uncore_started);
