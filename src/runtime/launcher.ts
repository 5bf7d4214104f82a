import type * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { Job } from "../projections/jobs.ts";
import type { Diagnostics } from "../store/diagnostics.ts";
import * as Calls from "./calls.ts";
import * as Helpers from "./helper-jobs.ts";
import type { LiveRun } from "./live-run.ts";
import type { Plans } from "./plans.ts";
import { type ArtifactStore, type JobListener, RunningJob, type Working, type Workplace } from "./running-job.ts";

/** The part of a store that jobs use. */
export interface JobStore {
  readonly blobs: ArtifactStore;
  readonly diagnostics: Pick<Diagnostics, "read">;
}

/** Starts and aborts jobs. */
export class Launcher {
  /** Aborted jobs whose code is still stopping. */
  readonly stopping = new Set<Promise<void>>();
  readonly place: Workplace;
  private readonly store: JobStore;
  private readonly plans: Plans;

  /** `context` is all that an Effect action can ask for. The store is not in it. */
  constructor(context: Context.Context<never>, store: JobStore, plans: Plans, listener: JobListener) {
    this.place = { blobs: store.blobs, listener, fork: Effect.runForkWith(context) };
    this.store = store;
    this.plans = plans;
  }

  launch(live: LiveRun, job: Job): RunningJob {
    const running = new RunningJob(live, job, this.place);
    live.jobs.set(job.id, running);
    running.proceed(() => this.work(running));
    return running;
  }

  abort(running: RunningJob): void {
    if (running.over) return;
    running.abort();
    // Not at once, since the job's code may still be on the stack.
    const stopped = Promise.resolve().then(() => this.awaitStop(running));
    this.stopping.add(stopped);
    void stopped.then(() => this.stopping.delete(stopped));
  }

  private async awaitStop({ live, job, fiber, pending }: RunningJob): Promise<void> {
    if (fiber) await new Promise((resolve) => fiber.addObserver(resolve));
    if (job.kind !== "attempt" || !job.instance!.effect) return;
    const late = await pending?.then(
      (value) => ({ value }),
      () => undefined,
    );
    this.reportStop(live, job, late);
  }

  /** Only once a call has stopped can "not happened" be believed. What it returned late is kept as evidence. */
  reportStop({ id }: LiveRun, job: Job, late?: { readonly value: unknown }): void {
    this.place.listener.tell(id, (live) => ({
      type: "stopped",
      effect: job.id,
      returned: late && true,
      output: late && Calls.putIfStorable(live, late.value),
    }));
  }

  private work(running: RunningJob): Working {
    const instance = running.job.instance!;
    switch (running.job.kind) {
      case "attempt":
        return Calls.attempt(running, instance);
      case "contract":
        return Calls.contract(running, instance);
      case "check":
        return Calls.check(running, instance);
      case "reconcile":
        return Calls.reconcile(running, instance);
      case "undo":
        return Calls.undo(running);
      case "diagnose":
        return Helpers.diagnose(running, instance, this.store.diagnostics);
      case "patch":
        return Helpers.patch(running, instance, this.store.diagnostics);
      case "plan":
        return Helpers.plan(running, this.plans, this.store.diagnostics);
    }
  }
}
