import type { Cost } from "../domain/budget.ts";
import type { Failure } from "../domain/failure.ts";
import { MAX_INTERRUPTIONS } from "../domain/limits.ts";
import type { Instance } from "../projections/instance.ts";
import type { Interruption, Job } from "../projections/jobs.ts";
import { defaultDiagnosis } from "../recovery/diagnosis.ts";
import { nextFallback, nextRung, type Rung } from "../recovery/ladder.ts";
import { unlessFree } from "./budget.ts";
import { provesAbsence } from "./doubt.ts";
import { fail } from "./endings.ts";
import type { Outcome } from "./input.ts";
import { abandon } from "./jobs.ts";
import type { Run } from "./run.ts";

/** A result for a job that is no longer in flight (delivered twice, timed out, of an older version) never enters. */
export function takeResult(run: Run, id: number, outcome: Outcome, reported: Cost | undefined): void {
  const job = run.state.jobs.get(id);
  if (!job) return;
  const cost = unlessFree(reported ?? job.reserved);
  const executes = job.kind === "attempt" && outcome.is === "returned" && isComplete(job.instance!, outcome);
  if (cost || !executes) run.emit({ type: "job_ended", job: id, cost });
  conclude(run, job, outcome, true);
}

/** Ends a job that timed out, was cancelled or was interrupted. */
export function giveUp(run: Run, job: Job, failure: Failure, interrupted?: Interruption): void {
  abandon(run, job, interrupted);
  // These change nothing outside, so an interrupted one simply starts again.
  const repeatable = job.kind !== "attempt" && job.kind !== "undo";
  if (interrupted && repeatable && (job.instance?.interruptions ?? 0) <= MAX_INTERRUPTIONS) return;
  conclude(run, job, { is: "failed", failure, effect: "unknown" }, false);
}

/** A job that never reached the user's code has done nothing, and costs neither money nor an attempt. */
export function takeLoss(run: Run, id: number, cause: "crash" | "close" | "unstarted"): void {
  const job = run.state.jobs.get(id);
  if (!job) return;
  if (cause !== "unstarted") return giveUp(run, job, { kind: "interrupted", code: cause }, cause);
  run.emit({ type: "job_ended", job: id, interrupted: "close" });
  if (job.kind === "attempt" || job.kind === "undo")
    conclude(run, job, { is: "failed", failure: { kind: "interrupted", code: "close" }, effect: "none" }, true);
}

export function watchDeadline(run: Run, instance: Instance, job: Job): void {
  if (job.deadline > run.world.now) run.timers.set(instance, job.deadline);
  else giveUp(run, job, { kind: "timeout", retryable: true });
}

const isComplete = ({ node }: Instance, { validated }: { readonly validated: boolean }): boolean =>
  validated && node.call!.checks.length === 0;

function conclude(run: Run, job: Job, outcome: Outcome, stopped: boolean): void {
  const instance = job.instance!;
  const failure = outcome.is === "failed" ? outcome.failure : undefined;
  switch (job.kind) {
    case "attempt":
      if (instance.effect) recordEffect(run, instance, outcome, stopped);
      // An unknown write stays `running` until it has been reconciled or ruled on.
      if (instance.effect?.status === "unknown" && instance.effect.action.effect === "write") return;
      return takeValue(run, instance, outcome);
    case "contract":
      return takeValue(run, instance, outcome);
    case "check": {
      if (failure) return fail(run, instance, failure);
      const held = instance.held!;
      return run.emit({ type: "result_held", instance: instance.path, ...held, passed: held.passed + 1 });
    }
    case "reconcile":
      return concludeReconcile(run, job, instance, outcome);
    case "diagnose": {
      const { level, confidence } = outcome.is === "diagnosed" ? outcome : defaultDiagnosis(instance.failure!);
      const diagnostic = outcome.is === "diagnosed" ? outcome.diagnostic : undefined;
      return run.emit({ type: "failure_diagnosed", instance: instance.path, level, confidence, diagnostic });
    }
    case "patch": {
      const whyNone = failure
        ? `the patcher gave no usable patch (${failure.code ?? failure.kind})`
        : "the patcher offered none";
      return concludePatch(run, instance, outcome.is === "patched" ? outcome.patch : undefined, whyNone);
    }
    case "plan":
      return concludePlan(run, outcome);
    case "undo": {
      const failed = outcome.is === "failed" && outcome.effect === "none" ? "failed" : "unknown";
      return run.emit({ type: "undo_ended", effect: job.effect!.id, outcome: failure ? failed : "undone", failure });
    }
  }
}

function takeValue(run: Run, instance: Instance, outcome: Outcome): void {
  if (outcome.is === "failed") return fail(run, instance, outcome.failure);
  if (outcome.is !== "returned") throw new Error(`A call cannot end as "${outcome.is}".`);
  const { path } = instance;
  const { output, validated } = outcome;
  if (isComplete(instance, outcome))
    run.emit({ type: "node_executed", instance: path, output, case: outcome.case }, instance);
  else run.emit({ type: "result_held", instance: path, output, case: outcome.case, passed: validated ? 1 : 0 });
}

function recordEffect(run: Run, { path }: Instance, outcome: Outcome, stopped: boolean): void {
  if (outcome.is === "failed" && outcome.effect === "unknown") {
    return run.emit({
      type: "effect_doubted",
      instance: path,
      failure: outcome.failure,
      stopped: stopped || undefined,
    });
  }
  const happened = outcome.is !== "failed" || outcome.effect === "done";
  const output = "output" in outcome ? outcome.output : undefined;
  run.emit({
    type: "effect_settled",
    instance: path,
    outcome: happened ? "happened" : "not_happened",
    source: "call",
    output,
  });
}

function concludeReconcile(run: Run, job: Job, instance: Instance, outcome: Outcome): void {
  const settled = { type: "effect_settled", instance: instance.path, source: "reconcile" } as const;
  if (outcome.is === "returned" || (outcome.is === "failed" && outcome.effect === "done")) {
    run.emit({ ...settled, outcome: "happened", output: outcome.output });
    takeValue(run, instance, outcome);
  } else if (outcome.is === "not_happened" && provesAbsence(job, instance.effect!)) {
    run.emit({ ...settled, outcome: "not_happened" });
  } else {
    const diagnostic = outcome.is === "failed" ? outcome.failure.diagnostic : undefined;
    run.emit({ type: "reconcile_inconclusive", instance: instance.path, diagnostic });
  }
}

/** Ends a patcher's job with its patch, or else with a fallback that it went before, or else with the node's failure. */
function concludePatch(run: Run, instance: Instance, patch: string | undefined, whyNone: string): void {
  const { exhausted } = nextRung(instance, run.state.started.seed, "available") as Exclude<Rung, { level: "retry" }>;
  const { path, failure } = instance;
  const fallback = nextFallback(instance);
  if (patch !== undefined) run.emit({ type: "node_patched", instance: path, patch, exhausted });
  else if (fallback !== undefined) run.emit({ type: "node_patched", instance: path, fallback, exhausted });
  else
    run.emit({ type: "node_failed", instance: path, failure: failure!, exhausted: { ...exhausted, patch: whyNone } });
}

function concludePlan(run: Run, outcome: Outcome): void {
  const { revision, version } = run.state;
  if (outcome.is === "planned") {
    const { is: _, ...plan } = outcome;
    run.emit({ type: "plan_adopted", ...plan, trigger: revision ? "revision" : version ? "failure" : "start" });
  } else if (outcome.is === "failed") run.emit({ type: "plan_refused", failure: outcome.failure });
  else run.emit({ type: "plan_refused", failure: { kind: "error", code: "declined" }, final: true });
}
