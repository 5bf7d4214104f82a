import { FREE } from "../domain/budget.ts";
import type { Event, EventOf } from "../events/event.ts";
import type { Effect } from "./effects.ts";
import { holdShare, openFrame, startScope } from "./frames.ts";
import type { Instance } from "./instance.ts";
import { endJob, startJob } from "./jobs.ts";
import { decideRequest, openRequest } from "./requests.ts";
import { IllegalEvent, type RunState } from "./run-state.ts";
import { move } from "./transition.ts";

type InstanceEvent = Extract<Event, { readonly instance: string }>;

export function applyToInstance(state: RunState, event: InstanceEvent, about: Instance | undefined): void {
  const instance = about ?? state.instances.get(event.instance) ?? refuse(event);
  switch (event.type) {
    case "node_ready":
      return move(state, instance, "ready");
    case "node_started":
      return start(state, instance, event);
    case "node_executed":
      // A free attempt that simply succeeds is by far the commonest job, and needs no event of its own to end.
      if (instance.job) endJob(state, instance.job.id, undefined);
      instance.output = event.output;
      instance.case = event.case;
      instance.given = Boolean(event.carried ? state.earlier.get(instance.path)?.given : event.given);
      instance.failure = undefined;
      if (event.carried) carry(state, instance);
      return move(state, instance, "executed");
    case "node_failed":
      instance.failure = event.failure;
      instance.case = event.loopEdge;
      instance.ending = event;
      if (event.carried) carry(state, instance);
      return move(state, instance, "failed");
    case "node_skipped":
      instance.failure = undefined;
      instance.ending = event;
      return move(state, instance, "skipped");
    case "node_cancelled":
      instance.failure = event.reason === "stopped" || event.reason === "budget" ? undefined : { kind: event.reason };
      instance.ending = event;
      if (event.carried) carry(state, instance);
      return move(state, instance, "cancelled");
    case "node_blocked":
      return move(state, instance, "blocked");
    case "node_unblocked":
      return move(state, instance, "pending");
    case "attempt_failed":
      instance.failure = event.failure;
      instance.held = instance.diagnosis = undefined;
      return move(state, instance, "failed_retryable");
    case "retry_scheduled":
      if (instance.failure?.kind !== "interrupted") instance.retries++;
      instance.notBefore = event.notBefore;
      instance.failure = undefined;
      return move(state, instance, "pending");
    case "node_patched":
      instance.patches = [...instance.patches, event.patch ?? event.fallback!];
      instance.failure = instance.resolved = instance.approval = undefined;
      return move(state, instance, "pending");
    case "request_opened":
      return openRequest(state, instance, event);
    case "request_decided":
      return decideRequest(state, instance, event);
    case "frame_opened":
      return openFrame(state, instance, event);
    default:
      annotate(state, instance, event);
      return state.watcher?.changed(instance);
  }
}

/** The events that tell more about an instance without moving it. */
function annotate(state: RunState, instance: Instance, event: InstanceEvent): void {
  switch (event.type) {
    case "input_resolved":
      instance.resolved = event;
      if (event.key !== undefined) state.effects.claim(instance.node.call!.action.name, event.key);
      return;
    case "node_released":
      if (!state.released || instance.frame.scope) throw new IllegalEvent(`"${instance.path}" needs no release`);
      return void state.released.add(instance);
    case "time_ran_out":
      if (!instance.frames?.agent) throw new IllegalEvent(`"${instance.path}" is not an agent at work`);
      instance.frames.agent.outOfTime = true;
      for (const frame of instance.frames.all) if (frame.unsettled > 0) state.watcher?.stopped(frame);
      return;
    case "result_held":
      instance.held = event;
      return;
    case "failure_diagnosed":
      instance.diagnosis = event;
      return;
    case "approval_revoked":
      instance.approval = instance.resolved = undefined;
      return;
    case "repeat_suspected":
      instance.suspected = true;
      // It is resolved again, this time with the digest that an approval is bound to.
      instance.resolved = undefined;
      return;
    case "effect_settled":
      effectOf(instance).status = event.outcome;
      effectOf(instance).output = event.output;
      return;
    case "effect_doubted":
      effectOf(instance).status = "unknown";
      effectOf(instance).doubtedAt = state.at;
      effectOf(instance).stoppedAt = event.stopped ? state.at : undefined;
      instance.failure = event.failure;
      return;
    case "reconcile_inconclusive":
      effectOf(instance).inconclusive = true;
      return;
    default:
      throw new IllegalEvent(`the event type "${event.type}" is unknown`);
  }
}

function refuse({ type, instance }: InstanceEvent): never {
  throw new IllegalEvent(
    instance === undefined ? `the event type "${type}" is unknown` : `there is no instance "${instance}"`,
  );
}

function effectOf({ effect, path }: Instance): Effect {
  if (!effect) throw new IllegalEvent(`"${path}" has made no call with an effect`);
  return effect;
}

function carry(state: RunState, instance: Instance): void {
  instance.carried = instance.started = true;
  for (const { action, key } of state.effects.of(instance.path)) state.effects.claim(action.name, key);
}

function start(state: RunState, instance: Instance, event: EventOf<"node_started">): void {
  const { call, scope } = instance.node;
  move(state, instance, "running");
  instance.startedAt = state.at;
  if (scope) startScope(state, instance, event.frames ?? 1);
  if (event.attempt === undefined) return;
  if (!call) throw new IllegalEvent(`"${instance.path}" calls no action`);
  if (instance.calls++ === 0) holdShare(instance, -1);
  instance.attempts++;
  if (instance.frame.block.kind === "turn") instance.frame.scope!.frames!.agent!.reserved = event.reserved ?? FREE;
  if (call.action.effect !== "read") state.effects.add((instance.effect = newEffect(state, instance)));
  startJob(state, {
    id: state.seq,
    kind: "attempt",
    instance,
    effect: undefined,
    startedAt: state.at,
    deadline: state.at + call.timeoutMs,
    reserved: event.reserved ?? FREE,
    pool: event.pool,
  });
}

function newEffect(state: RunState, instance: Instance): Effect {
  const { resolved } = instance;
  if (resolved?.key === undefined) throw new IllegalEvent(`"${instance.path}" was called with no recorded input`);
  return {
    id: state.seq,
    instance,
    action: instance.node.call!.action,
    planVersion: state.planVersion,
    key: resolved.key,
    input: resolved.input,
    patches: instance.patches,
    edit: instance.approval?.decision?.value,
    owner: state.owner,
    status: "in_flight",
    output: undefined,
    doubtedAt: 0,
    stoppedAt: undefined,
    late: undefined,
    inconclusive: false,
    undo: undefined,
  };
}
