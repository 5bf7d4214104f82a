import type * as Context from "effect/Context";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import { parseDuration } from "../domain/duration.ts";
import { HarnessError, UsageError } from "../domain/errors.ts";
import { Reader, type RunRecord } from "../reading/reader.ts";
import type { Input } from "../scheduler/input.ts";
import { type Change, commit } from "../store/commit.ts";
import { Leases } from "../store/leases.ts";
import { findRun, type RunRow } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { Host } from "./host.ts";
import { Launcher } from "./launcher.ts";
import { LiveRun, type Tenure } from "./live-run.ts";
import { Loop } from "./loop.ts";
import { PausedRuns } from "./paused-runs.ts";
import { Plans } from "./plans.ts";
import { Pools } from "./pools.ts";
import type { JobListener } from "./running-job.ts";
import { Watch } from "./watch.ts";

export const DEFAULT_LEASE_MS = 20_000;

/**
 * `run` means to carry the run on. `command` only delivers something, and leaves the rest to another process if that is
 * there for it or this one lacks the code. `own` needs this process's code, whatever else is there.
 */
export type Intent = "run" | "command" | "own";

/** The runs that this process holds, and how they come and go. */
export class Engine implements JobListener {
  readonly host: Host;
  readonly store: Store;
  readonly reader: Reader;
  readonly paused: PausedRuns;
  readonly plans: Plans;
  readonly leases: Leases;
  readonly pools: Pools<LiveRun>;
  readonly loop: Loop;
  readonly launcher: Launcher;
  readonly watch: Watch;
  readonly live = new Map<string, LiveRun>();
  phase: "open" | "closing" | "closed" = "open";

  constructor(host: Host, store: Store, context: Context.Context<never>) {
    this.host = host;
    this.store = store;
    this.reader = new Reader(store);
    this.paused = new PausedRuns(store);
    this.plans = new Plans(host, this.reader);
    this.leases = new Leases(store.db, parseDuration(host.options.lease) ?? DEFAULT_LEASE_MS);
    this.pools = new Pools(host.options.pools ?? {});
    this.loop = new Loop(host.clock);
    this.launcher = new Launcher(context, store, this.plans, this);
    this.watch = new Watch(this);
  }

  commit(changes: readonly Change[], sync: boolean): (number | undefined)[] {
    this.leases.beat();
    return commit(this.store, changes, sync);
  }

  expectOpen(): void {
    if (this.phase !== "open") throw closedError();
  }

  hold(record: RunRecord, tenure: Tenure, first: Input): LiveRun {
    const { host, leases, pools, reader } = this;
    const live = new LiveRun(record, tenure, { host, owner: leases.owner, pools, reader });
    live.passive = this.host.options.passive === true;
    this.live.set(live.id, live);
    this.watch.start();
    this.submit(live, first);
    return live;
  }

  /** Takes the lease and reads the run, unless another process holds it. */
  attach(row: RunRow, intent: Intent): LiveRun | undefined {
    const held = this.live.get(row.id);
    if (held) return held;
    if (row.archive)
      throw new UsageError("bad-input", `Run "${row.id}" was ${row.archive}, and cannot be run or changed.`);
    const keeper = this.leases.otherOwner(row);
    const epoch = keeper && row.held ? undefined : this.leases.claim(row);
    if (epoch === undefined) return undefined;
    try {
      const { revision } = this.store;
      const record = this.paused.find(row) ?? this.reader.load(row);
      const live = this.hold(
        record,
        { no: row.no, epoch, head: record.head, revision, keeper },
        { type: "resume", isGone: this.leases.isGone },
      );
      const serves = this.host.canServe(record.state.version?.graph);
      const declines =
        intent === "command" ? keeper !== undefined || !serves : intent === "run" && keeper !== undefined && !serves;
      live.passive ||= declines || this.phase !== "open";
      return live;
    } catch (error) {
      this.leases.abandon(row.no, epoch);
      throw error;
    }
  }

  submit(live: LiveRun, input: Input): void {
    if (this.live.get(live.id) !== live) return;
    live.inbox.push(input);
    this.loop.mark(live);
  }

  tell(id: string, input: (live: LiveRun) => Input): void {
    if (this.phase === "closed") return;
    try {
      const row = this.live.has(id) ? undefined : findRun(this.store.db, id);
      const live = row ? this.attach(row, "command") : this.live.get(id);
      if (live) this.submit(live, input(live));
    } catch (error) {
      // Without this evidence a person is asked, which is safe, and nobody is waiting to hear of the error.
      if (!(error instanceof HarnessError)) throw error;
    }
  }

  /** Lets go of a run that cannot go on here, leaving its log as it is for whoever comes next. */
  drop(live: LiveRun, error: unknown): void {
    const { no, epoch } = live.tenure;
    try {
      if (no !== undefined) this.leases.abandon(no, epoch);
    } catch {
      // The lease then runs out by itself.
    }
    this.letGo(live, error instanceof HarnessError ? Effect.fail(error) : Effect.die(error));
  }

  /** `outcome` is true if the run's own commit released it, and false if another process has taken it. */
  letGo(live: LiveRun, outcome: Effect.Effect<boolean, HarnessError>): void {
    if (this.live.get(live.id) !== live) return;
    this.live.delete(live.id);
    this.loop.forget(live);
    clearTimeout(live.retry);
    this.pools.forget(live);
    for (const id of live.jobs.keys()) this.endJob(live, id);
    this.releaseGrants(live);
    live.feed.close();
    for (const { done } of live.deliveries.splice(0)) if (done) Deferred.doneUnsafe(done, Effect.as(outcome, false));
    Deferred.doneUnsafe(live.stored, outcome);
    Deferred.doneUnsafe(live.released, outcome);
    this.watch.notify(live.id);
    this.loop.wake();
  }

  endJob(live: LiveRun, id: number): boolean {
    const running = live.jobs.get(id);
    if (!running) return false;
    live.jobs.delete(id);
    if (running.pool !== undefined) this.pools.release(running.pool);
    this.launcher.abort(running);
    return true;
  }

  releaseGrants({ grants }: LiveRun): void {
    while (grants.length > 0) this.pools.release(grants.pop()!);
  }
}

export const closedError = (): UsageError =>
  new UsageError("closed", "The harness is closed. Unfinished runs are stored: open it again and resume them.");
