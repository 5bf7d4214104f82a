import { FREE } from "../domain/budget.ts";
import { behindGate } from "../domain/gate.ts";
import { hasEnded } from "../domain/states.ts";
import type { Event, EventOf } from "../events/event.ts";
import { applyToInstance } from "./apply-to-instance.ts";
import { beginFork } from "./fork.ts";
import { openRoot } from "./frames.ts";
import type { Instance } from "./instance.ts";
import { endJob, startJob } from "./jobs.ts";
import { IllegalEvent, type RunState } from "./run-state.ts";
import { keepScopeSpend } from "./scope-spend.ts";
import { keepResults } from "./standing.ts";

/** Evidence and compensation are all that a run can still record once it has ended. A fork goes on from there too. */
const AFTER_END = new Set<Event["type"]>([
  "call_stopped",
  "compensation_requested",
  "job_started",
  "job_ended",
  "undo_ended",
  "run_forked",
]);

/**
 * Folds one event into the state. It decides nothing, so any release reads any log the same way. `about` is the current
 * version's instance that the event names, if the caller has it: that saves finding it among a large run's.
 */
export function apply(state: RunState, event: Event, at: number, about?: Instance): void {
  if ((state.seq === 0) !== (event.type === "run_started"))
    throw new IllegalEvent("a log starts with run_started, once");
  if (state.status === "running") {
    if (state.seq > 0 && event.type !== "run_resumed") state.activeMs += Math.max(0, at - state.at);
  } else if (hasEnded(state.status) && !AFTER_END.has(event.type)) {
    throw new IllegalEvent(`${event.type} comes after the run ended`);
  }
  state.seq++;
  state.at = at;

  switch (event.type) {
    case "run_started":
      state.started = event;
      state.startedAt = at;
      state.input = event.input;
      state.goal = event.goal;
      state.owner = event.owner;
      state.account.caps = event.budget;
      state.released = event.manualRelease && new Set();
      return;
    case "plan_adopted":
      return adopt(state, event);
    case "plan_refused":
      state.refusal = event;
      state.replans++;
      return;
    case "revision_requested":
      // A second revision before the first has its version adds to it.
      state.revision = { ...state.revision, ...event };
      state.revisedCaps = { ...state.revisedCaps, ...event.budget };
      state.account.caps = { ...state.account.caps, ...event.budget };
      state.goal = event.goal ?? state.goal;
      state.refusal = undefined;
      return stopEverything(state);
    case "output_refused":
      state.outputFailure = event.failure;
      return;
    case "run_paused":
      state.status = event.status;
      state.reason = event.reason;
      return;
    case "run_resumed":
      state.status = "running";
      state.reason = undefined;
      state.owner = event.owner;
      return;
    case "run_stopping":
      state.stop = event;
      return stopEverything(state);
    case "run_ended":
      expectSettled(state);
      state.status = event.status;
      state.reason = event.reason;
      state.output = event.output;
      state.endedAt = at;
      return;
    case "job_started":
      return startJob(state, {
        id: state.seq,
        kind: event.kind,
        instance: event.instance === undefined ? undefined : state.instance(event.instance),
        effect: event.effect === undefined ? undefined : state.effects.get(event.effect),
        startedAt: at,
        deadline: at + event.timeoutMs,
        reserved: event.reserved ?? FREE,
      });
    case "job_ended":
      return endJob(state, event.job, event.cost, event.interrupted);
    case "call_stopped": {
      const effect = state.effects.get(event.effect);
      effect.stoppedAt = at;
      if (event.returned) effect.late = { output: event.output };
      return state.watcher?.changed(effect.instance);
    }
    case "compensation_requested":
      state.compensating = true;
      for (const effect of state.effects.all) if (effect.undo?.outcome === "failed") effect.undo = undefined;
      return;
    case "undo_ended":
      state.effects.get(event.effect).undo = event;
      if (event.outcome !== "undone") state.compensating = false;
      return;
    case "run_forked":
      return beginFork(state, event);
    case "effect_noted":
      state.effectsSinceFork.push(event);
      return state.effects.noteElsewhere(event);
    case "output_given":
      return void state.given.set(event.path, event);
    default:
      return applyToInstance(state, event, about);
  }
}

function stopEverything(state: RunState): void {
  if (state.version) state.watcher?.stopped(state.version.root);
}

function expectSettled(state: RunState): void {
  if (state.version?.root.unsettled || state.jobs.size > 0)
    throw new IllegalEvent("the plan version still has work open");
}

function adopt(state: RunState, event: EventOf<"plan_adopted">): void {
  expectSettled(state);
  keepResults(state, new Set(event.invalidated));
  const lowered = state.graphOf(event.plan, event.actions);
  keepScopeSpend(state, event, lowered.root);
  state.effects.beginVersion();
  if (event.trigger !== "fork") state.given.clear();
  if (event.trigger === "failure") state.replans++;
  if (event.trigger === "revision" && state.stop?.status === "exhausted") state.stop = undefined;
  state.revision = state.failedBy = state.outputFailure = state.refusal = undefined;
  state.input = event.input;
  state.account.caps = event.budget;
  state.instances = new Map();
  const graph = event.gated ? behindGate(lowered) : lowered;
  state.version = { adopted: event, seq: state.seq, graph, root: openRoot(state, graph.root) };
  state.versions.push(state.version);
}
