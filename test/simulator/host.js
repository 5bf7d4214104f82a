import { hasEnded } from "../../dist/domain/states.js";
import { Pools } from "../../dist/runtime/pools.js";
import { needsSync } from "../../dist/scheduler/sync.js";
import { Driver } from "./driver.js";
import { checkStep } from "./run-invariants.js";

/** One process that holds the run: it drains, steps, commits and acts, as the runtime's tick does. */
export class Host extends Driver {
  inbox = [];
  calls = new Map();
  grants = [];
  alive = true;
  /** A commit was refused, so it has let go of the run. */
  fenced = false;
  frozen = false;
  /** The state is ahead of the log. */
  dirty = false;
  marked = true;
  poolsDue = Infinity;

  constructor(sim, owner, { passive = false, missing } = {}) {
    super({ owner, values: sim.values, helpers: sim.setup.helpers, missing });
    Object.assign(this, { sim, passive, missing, epoch: sim.fence.take(), pools: new Pools(sim.setup.pools) });
    this.load(sim.disk.read());
    const isGone = (other) => !sim.hosts.some((host) => host.owner === other);
    const document = sim.setup.fromGoal ? undefined : sim.document;
    if (sim.isStored) this.inbox.push({ type: "resume", isGone });
    else if (sim.origin)
      this.inbox.push({ type: "fork", events: sim.origin.events.with(0, { ...sim.origin.events[0], owner }) });
    else this.inbox.push(this.startInput(document, sim.seed, sim.setup.maxInstances, sim.manualRelease));
  }

  load(log) {
    super.load(log);
    this.moments = this.sim.moments.watch(this.run);
  }

  get dueAt() {
    if (this.frozen || this.fenced) return Infinity;
    const busy = this.marked || this.dirty || this.inbox.length > 0 || this.run.agenda.size > 0 || this.mail.length > 0;
    return busy ? this.sim.now : Math.min(this.run.nextDeadline, this.poolsDue);
  }

  get mail() {
    return this.sim.host === this ? this.sim.mail : [];
  }

  acquire(pool) {
    const granted = this.pools.acquire(pool, this, this.now);
    if (granted) this.grants.push(pool);
    return granted;
  }

  /** The runs of a lineage are simulated one after another, so a fork that overtakes this one is made up. */
  youngerAttempt() {
    return this.sim.faults.has("fork") && this.state.seq % 23 === 0 ? "a fork" : undefined;
  }

  tick() {
    const { sim, mail } = this;
    if (this.dirty) this.load(sim.disk.read());
    this.now = sim.now;
    this.marked = this.dirty = false;
    // A huge plan is committed in the middle of its decisions. This lets a small one be.
    if (sim.strikes("lowFuel", 0.15)) this.run.fuel = sim.random.between(1, 8);
    this.run.holdsCalls = mail.length > 0;
    this.settle(this.inbox);
    for (const order of mail) sim.count(`order ${order.type}${this.obey(order) ? " refused" : ""}`);
    const { state, run } = this;
    if (run.holdsCalls) {
      run.holdsCalls = false;
      this.settle([]);
    }
    const decisions = run.takeDecisions();
    const release = state.jobs.size === 0 && run.agenda.size === 0 && (this.passive || state.status !== "running");
    const told = !sim.isStored || mail.length > 0;
    const sync = needsSync(decisions, told || (release && decisions.batches.length > 0));

    if (sim.strikes("crash", 0.01)) return sim.crash(this);
    if (sim.strikes("failedCommit", 0.03)) {
      this.dirty = true;
      return this.releaseGrants();
    }
    if (!sim.fence.admits(this.epoch)) return this.letGo();
    sim.moments.commit(this.moments);
    sim.witness.read(sim.disk.append(decisions.batches, sync));
    if (told || hasEnded(state.status))
      sim.acknowledged = Math.max(sim.acknowledged, told ? state.seq : sim.witness.endSeq);
    this.inbox = [];
    mail.length = 0;
    if (sim.strikes("crash", 0.01)) return sim.crash(this);
    this.act(decisions);
    checkStep(sim, this);
  }

  act({ started, ended }) {
    const { outside } = this.sim;
    for (const job of ended) {
      const call = this.calls.get(job.id);
      this.calls.delete(job.id);
      if (call?.pool) this.pools.release(call.pool);
      if (call) outside.abort(call);
      else if (started.includes(job) && job.kind === "attempt" && job.instance.effect)
        this.inbox.push({ type: "stopped", effect: job.id });
    }
    for (const job of started) {
      if (!this.state.jobs.has(job.id)) continue;
      if (this.sim.strikes("unstarted", 0.01)) {
        this.inbox.push({ type: "lost", job: job.id, cause: "unstarted" });
        continue;
      }
      const call = outside.launch(this, job);
      this.calls.set(job.id, call);
      if (call.pool) this.grants.splice(this.grants.indexOf(call.pool), 1);
    }
    this.releaseGrants();
  }

  releaseGrants() {
    for (const pool of this.grants.splice(0)) this.pools.release(pool);
    this.poolsDue = this.pools.wake(this.now, () => (this.marked = true));
  }

  letGo() {
    this.sim.count("commit fenced off");
    this.fenced = true;
    for (const call of this.calls.values()) this.sim.outside.abort(call);
  }
}
