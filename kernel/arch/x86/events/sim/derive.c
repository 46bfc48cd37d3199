// SPDX-License-Identifier: GPL-2.0
/*
 * Register model of the x86 PMUs: ops derived from the running program.
 *
 * While anything counts, each CPU takes a few ops every millisecond and lets
 * them stand for a million. An emulator interrupts only between blocks of
 * translated code, so the interrupted instruction is a poor sample, and the
 * registers that later instructions will use are not known yet. The model
 * therefore single-steps the task: over a random number of instructions, and
 * then over the ones that it takes. Their addresses are the true ones.
 *
 * The trap flag may outlive a walk in a signal frame, so every single-step
 * trap that no debugger asked for is taken to be the model's.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/io.h>
#include <linux/irq_work.h>
#include <linux/kdebug.h>
#include <linux/mm.h>
#include <linux/prandom.h>
#include <linux/sched/task_stack.h>

#include <asm/debugreg.h>
#include <asm/irq_regs.h>

#include "sim.h"

#define TICK_NS		NSEC_PER_MSEC
#define OPS_PER_TICK	4
#define OP_WEIGHT	250000
#define MAX_SKIP	24

/* Made up, like every figure here. */
#define L1_LATENCY	5
#define LOCAL_LATENCY	200
#define SNC_LATENCY	240
#define REMOTE_LATENCY	400

#define STACK_TOP_BYTES	512
#define L1_PAGES	8

/* A new page costs what eight reuses earn, so only a steady loop stays warm. */
#define L1_MISS_COST	8
#define L1_WARM		32
#define L1_MAX_WARMTH	64

/*
 * The model sees too few accesses to follow cache lines. It remembers the last
 * few pages instead, and how often the program has come back to them.
 */
struct sim_l1 {
	unsigned long pfns[L1_PAGES];
	unsigned int oldest;
	int warmth;
};

struct sim_clock {
	struct hrtimer timer;
	struct irq_work start;
	struct rnd_state random;
	struct sim_l1 l1;
	bool online;
	bool running;

	/* The walk in progress. A context switch abandons it. */
	struct task_struct *task;
	unsigned long switches;
	unsigned int steps_left;
	struct sim_op op;
};

static DEFINE_PER_CPU(struct sim_clock, sim_clock);

bool sim_derive = true;

static unsigned long context_switches(void)
{
	return current->nvcsw + current->nivcsw;
}

/* Note an access to page @pfn; true if it belongs to a small, reused working set. */
static bool l1_access(struct sim_l1 *l1, unsigned long pfn)
{
	unsigned int i;

	for (i = 0; i < L1_PAGES; i++) {
		if (l1->pfns[i] == pfn) {
			l1->warmth = min(l1->warmth + 1, L1_MAX_WARMTH);
			return l1->warmth >= L1_WARM;
		}
	}

	l1->pfns[l1->oldest] = pfn;
	l1->oldest = (l1->oldest + 1) % L1_PAGES;
	l1->warmth = max(l1->warmth - L1_MISS_COST, 0);
	return false;
}

/*
 * The top of the stack is in L1, and so is a small working set. All else comes
 * from the memory of its node.
 */
static void locate(struct sim_l1 *l1, struct sim_op *op)
{
	struct page *page;

	op->source = SIM_L1;
	op->latency = sim_is_access(op) ? L1_LATENCY : 0;
	if (!op->has_addr || !get_user_page_fast_only(op->addr, 0, &page))
		return;

	op->phys = page_to_phys(page) + offset_in_page(op->addr);
	op->home = page_to_nid(page);
	put_page(page);

	if (abs((s64)(op->addr - op->regs.sp)) < STACK_TOP_BYTES ||
	    l1_access(l1, PHYS_PFN(op->phys)))
		return;

	/* Intel's manual defines local memory as that of the package. */
	if (sim_package_of(op->home) == sim_package_of(numa_node_id())) {
		op->source = SIM_DRAM;
		op->latency = op->home == numa_node_id() ? LOCAL_LATENCY : SNC_LATENCY;
	} else {
		op->source = SIM_REMOTE_DRAM;
		op->latency = REMOTE_LATENCY;
	}
}

/* Arrange for a trap after the next instruction, or end the walk. */
static bool step(struct sim_clock *clock, struct pt_regs *regs)
{
	if (!clock->steps_left || !sim_decode(regs, &clock->op)) {
		clock->task = NULL;
		return false;
	}
	clock->steps_left--;
	regs->flags |= X86_EFLAGS_TF;
	return true;
}

static bool walking(const struct sim_clock *clock)
{
	return clock->task == current && clock->switches == context_switches();
}

static int step_done(struct notifier_block *block, unsigned long reason, void *data)
{
	struct die_args *args = data;
	struct pt_regs *regs = args->regs;
	struct sim_clock *clock;

	if (reason != DIE_DEBUG || !user_mode(regs) || test_thread_flag(TIF_SINGLESTEP) ||
	    !(*(unsigned long *)args->err & DR_STEP))
		return NOTIFY_DONE;

	regs->flags &= ~X86_EFLAGS_TF;
	clock = this_cpu_ptr(&sim_clock);
	if (!walking(clock))
		return NOTIFY_STOP;

	if (clock->steps_left < OPS_PER_TICK && READ_ONCE(sim_derive)) {
		clock->op.regs = *regs;
		clock->op.weight = OP_WEIGHT;
		locate(&clock->l1, &clock->op);
		sim_retire(&clock->op, regs);
	}

	/* However slow the walk was, the task now runs free for a whole tick. */
	if (!step(clock, regs) && clock->running)
		hrtimer_start(&clock->timer, TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return NOTIFY_STOP;
}

static struct notifier_block step_notifier = {
	.notifier_call = step_done,
};

static bool start_walk(struct sim_clock *clock, struct pt_regs *regs)
{
	if (!user_mode(regs) || !user_64bit_mode(regs) || current->ptrace)
		return false;

	clock->task = current;
	clock->switches = context_switches();
	clock->steps_left = OPS_PER_TICK + prandom_u32_state(&clock->random) % MAX_SKIP;
	return step(clock, regs);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct sim_clock *clock = container_of(timer, struct sim_clock, timer);
	struct pt_regs *regs = get_irq_regs();

	WRITE_ONCE(clock->running, false);
	/* Pairs with sim_clock_start(): it sees us stopped, or we see it enabled. */
	smp_mb();
	if (!sim_counting())
		return HRTIMER_NORESTART;
	WRITE_ONCE(clock->running, true);

	if (READ_ONCE(sim_derive) && regs && !is_idle_task(current) &&
	    !(walking(clock) && (task_pt_regs(current)->flags & X86_EFLAGS_TF)) &&
	    !start_walk(clock, regs)) {
		/* What cannot be walked, the kernel above all, touches no memory. */
		clock->task = NULL;
		clock->op = (struct sim_op) {
			.regs	= *regs,
			.ip	= regs->ip,
			.weight	= OPS_PER_TICK * OP_WEIGHT,
			.user	= user_mode(regs),
		};
		sim_retire(&clock->op, regs);
	}

	hrtimer_set_expires(timer, ktime_get() + TICK_NS);
	return HRTIMER_RESTART;
}

static void start_timer(struct irq_work *work)
{
	struct sim_clock *clock = container_of(work, struct sim_clock, start);

	if (!clock->online || clock->running)
		return;
	WRITE_ONCE(clock->running, true);
	hrtimer_start(&clock->timer, TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

/* Safe in NMI context if @cpu is this CPU. */
void sim_clock_start(int cpu)
{
	struct sim_clock *clock = per_cpu_ptr(&sim_clock, cpu);

	smp_mb();	/* see tick() */
	if (!READ_ONCE(clock->online) || READ_ONCE(clock->running))
		return;
	if (cpu == smp_processor_id())
		irq_work_queue(&clock->start);
	else
		irq_work_queue_on(&clock->start, cpu);
}

/* For a counter that the ops of any CPU can advance */
void sim_clock_start_all(void)
{
	int cpu;

	for_each_online_cpu(cpu)
		sim_clock_start(cpu);
}

static int clock_online(unsigned int cpu)
{
	guard(irqsave)();
	WRITE_ONCE(per_cpu(sim_clock, cpu).online, true);
	sim_clock_start(cpu);
	return 0;
}

static int clock_offline(unsigned int cpu)
{
	struct sim_clock *clock = per_cpu_ptr(&sim_clock, cpu);

	WRITE_ONCE(clock->online, false);
	hrtimer_cancel(&clock->timer);
	WRITE_ONCE(clock->running, false);
	return 0;
}

int __init sim_derive_init(void)
{
	int cpu, ret;

	for_each_possible_cpu(cpu) {
		struct sim_clock *clock = per_cpu_ptr(&sim_clock, cpu);

		hrtimer_setup(&clock->timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		clock->start = IRQ_WORK_INIT_HARD(start_timer);
		prandom_seed_state(&clock->random, cpu + 1);
	}

	ret = register_die_notifier(&step_notifier);
	if (ret)
		return ret;

	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "x86/pmusim:online",
				clock_online, clock_offline);
	return ret < 0 ? ret : 0;
}
