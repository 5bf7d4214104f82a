import { FREE } from "../domain/budget.ts";
import { exhaust, fit, fullAccount, unlessFree } from "./budget.ts";
import { laneOf } from "./ready-set.ts";
import type { Run } from "./run.ts";

/** Starts ready calls while there are slots, each with its reservation and its place in its pool. */
export function dispatch(run: Run): void {
  const { state, ready, world } = run;
  const closedLanes: string[] = [];
  while (ready.size > 0 && !world.passive && state.callsInFlight < state.version!.graph.concurrency) {
    const instance = ready.first(closedLanes);
    if (!instance) return;
    const { action, reserve } = instance.node.call!;
    // Asked at the last moment, since a fork may make the write while this one waits for a slot or a retry.
    const fork = action.effect === "write" && !instance.approval ? world.youngerAttempt?.(action.name) : undefined;
    if (fork !== undefined) return run.emit({ type: "repeat_suspected", instance: instance.path, run: fork });
    const { maxCost = FREE, pool } = action.quotes ? run.quotes.get(instance)! : action;
    const fits = fit(instance.frame.account, maxCost, 1, reserve && instance.calls === 0);
    if (typeof fits === "object") return exhaust(run, instance, fits);
    const full = fits === "later" ? fullAccount(instance.frame.account, maxCost) : undefined;
    if (full?.parent) {
      // Only its own scope is short, which says nothing about the rest of its lane.
      ready.delete(instance);
      run.deferred.add(instance, laneOf(instance), full);
      wakeDeferred(run);
      continue;
    }
    if (fits === "later" || (pool !== undefined && !world.acquire(pool))) {
      closedLanes.push(laneOf(instance));
      continue;
    }
    ready.delete(instance);
    const reserved = unlessFree(maxCost);
    run.emit({ type: "node_started", instance: instance.path, attempt: instance.calls + 1, reserved, pool }, instance);
    if (action.quotes) run.quotes.delete(instance);
    run.deferred.delete(instance);
    wakeDeferred(run);
  }
}

/** True if one of them needs more than a slot, and has been put on the agenda. */
export function wakeDeferred(run: Run): boolean {
  let onAgenda = false;
  for (let next = run.deferred.takeNext(); next; next = run.deferred.takeNext()) {
    if (next.state === "ready") run.ready.add(next);
    else {
      run.changed(next);
      onAgenda = true;
    }
  }
  return onAgenda;
}
