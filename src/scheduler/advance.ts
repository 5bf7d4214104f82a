import { isFinal } from "../domain/states.ts";
import { hasQuorum, type Instance } from "../projections/instance.ts";
import { advanceCall } from "./call.ts";
import { cancel } from "./endings.ts";
import { abandon } from "./jobs.ts";
import { awaitsRelease } from "./release.ts";
import type { Run } from "./run.ts";
import { advanceScope } from "./scope.ts";
import { GO, runsOnReserve, stopOf } from "./stop.ts";
import { advanceWait } from "./wait.ts";

/**
 * Decides the next event for one instance, or notes what it waits for. It looks only at the state, never at what
 * changed, so it is safe to call at any time, and resuming a run is no different from running it.
 */
export function advance(run: Run, instance: Instance): void {
  forget(run, instance);
  if (isFinal(instance.state)) return run.spared.size > 0 ? wakeSpared(run, instance) : undefined;
  if (instance.outrun && !isStillNeeded(run, instance)) {
    if (instance.job) abandon(run, instance.job);
    return run.emit({ type: "node_skipped", instance: instance.path, reason: "sibling_won" });
  }
  const stop = stopOf(run.state, instance);
  const { node } = instance;
  if (instance.state === "pending") return advancePending(run, instance, stop);
  const given = run.state.given.size > 0 && stop === GO ? run.state.given.get(instance.path) : undefined;
  if (given) {
    run.emit({ type: "node_started", instance: instance.path, frames: node.scope && 0 });
    return run.emit({
      type: "node_executed",
      instance: instance.path,
      output: given.output,
      case: given.case,
      given: true,
    });
  }
  if (node.call) return advanceCall(run, instance, stop);
  if (node.wait) return advanceWait(run, instance, stop);
  const wasGiven = instance.state === "ready" && stop === GO && run.state.earlier.get(instance.path)?.given;
  if (wasGiven && run.carryQueue.takes(run, instance)) return;
  if (node.scope) return advanceScope(run, instance, stop);
  if (instance.state === "running") run.questions.set(instance, "result");
  else if (stop === GO) run.emit({ type: "node_started", instance: instance.path });
  else cancel(run, instance, "stopped");
}

function forget(run: Run, instance: Instance): void {
  run.ready.delete(instance);
  run.timers.delete(instance);
  run.expiries.delete(instance);
  if (run.questions.size > 0) run.questions.delete(instance);
  run.deferred.delete(instance);
  if (run.stalled.size > 0) run.stalled.delete(instance);
}

function advancePending(run: Run, instance: Instance, stop: number): void {
  const { path, node, missing, join } = instance;
  if (missing && !runsOnReserve(run.state, instance)) {
    return run.emit({ type: "node_skipped", instance: path, reason: "dependency", cause: missing.path });
  }
  if (node.routes > 0 && instance.openRoutes === 0 && !instance.routedBy) {
    return run.emit({ type: "node_skipped", instance: path, reason: "no_route" });
  }
  const unmet = join?.open === 0 && !hasQuorum(instance);
  if (unmet && join.skipped === node.candidates)
    return run.emit({ type: "node_skipped", instance: path, reason: "no_candidate" });
  if (stop !== GO) return cancel(run, instance, "stopped");
  if (instance.openDependencies > 0 || instance.openRoutes > 0) return;
  if (run.state.released && awaitsRelease(run.state, instance)) return;
  if (unmet) return run.emit({ type: "node_failed", instance: path, failure: { kind: "no_quorum" } });
  if (!hasQuorum(instance)) return;
  if (instance.notBefore > run.world.now) run.timers.set(instance, instance.notBefore);
  else run.emit({ type: "node_ready", instance: path }, instance);
}

/** A candidate that lost goes on only while something else waits for it. */
function isStillNeeded({ spared }: Run, loser: Instance): boolean {
  const { node, frame } = loser;
  if (node.exported || node.failsRun) return true;
  return node.out.some(({ role, to }) => {
    const target = frame.instances[to]!;
    const needs = !isFinal(target.state) && (role !== "candidate" || !hasQuorum(target));
    if (needs) spared.set(target, (spared.get(target) ?? new Set()).add(loser));
    return needs;
  });
}

function wakeSpared(run: Run, ended: Instance): void {
  for (const loser of run.spared.get(ended) ?? []) run.changed(loser);
  run.spared.delete(ended);
}
