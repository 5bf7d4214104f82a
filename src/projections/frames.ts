import { FREE } from "../domain/budget.ts";
import type { Block } from "../domain/graph.ts";
import type { EventOf } from "../events/event.ts";
import { AgentProgress } from "./agent.ts";
import { type Frame, Instance, isLoop } from "./instance.ts";
import { IllegalEvent, type RunState } from "./run-state.ts";
import { openAccount } from "./scope-spend.ts";

type Place = Pick<Frame, "scope" | "index" | "prefix" | "suffix" | "account" | "rank" | "input">;

export function openRoot(state: RunState, block: Block): Frame {
  const root = open(
    state,
    block,
    { scope: undefined, index: 0, prefix: "", suffix: "", account: state.account, rank: 0, input: state.input },
    0,
  );
  for (const instance of root.instances) holdShare(instance, 1);
  return root;
}

/** Sets aside, or gives back, one attempt's worth for a `reserve` node. */
export function holdShare({ node: { call }, frame }: Instance, sign: 1 | -1): void {
  if (call?.reserve) frame.account.add("held", call.action.maxCost ?? FREE, 1, sign);
}

export function startScope(state: RunState, scope: Instance, count: number): void {
  const { limits, frames } = scope.node.scope!;
  scope.frames = {
    all: [],
    count,
    account: limits ? openAccount(state, scope, limits) : scope.frame.account,
    startedActiveMs: state.activeMs,
    since: scope.since,
    open: 0,
    failed: undefined,
    taken: [],
    seen: undefined,
    staleRounds: 0,
    agent:
      frames === "turns" ? new AgentProgress(state.activeMs, state.earlierScopes.get(scope.path)?.agent) : undefined,
  };
}

export function openFrame(
  state: RunState,
  scope: Instance,
  { loopEdge, tool, input, last }: EventOf<"frame_opened">,
): void {
  const { frames, node, frame: parent } = scope;
  if (!frames || !node.scope || scope.state !== "running")
    throw new IllegalEvent(`"${scope.path}" is not an open scope`);
  const index = frames.all.length;
  const rounds = isLoop(node);
  const { agent } = frames;
  const block =
    tool === undefined ? node.scope.body : node.scope.frames === "turns" ? node.scope.tools.get(tool) : undefined;
  if (!block) throw new IllegalEvent(`"${scope.path}" has no tool "${tool}"`);
  if (agent && tool === undefined) agent.turns++;
  if (agent && last) agent.lastTurn = agent.turns;
  const turn = agent && `@${agent.turns}${tool === undefined ? "" : `[${agent.calls.length}]`}`;
  const place = {
    scope,
    index,
    prefix: rounds ? parent.prefix : node.scope.frames === "items" ? `${scope.path}[${index}]` : `${scope.path}/`,
    suffix: rounds ? `${parent.suffix}@${index + 1}` : (turn ?? ""),
    input: input ?? state.input,
    account: frames.account,
    rank: node.out.reduce((longest, edge) => Math.max(longest, parent.block.nodes[edge.to]!.rank), 0) + parent.rank,
  };
  if (loopEdge !== undefined) frames.taken[loopEdge] = (frames.taken[loopEdge] ?? 0) + 1;
  frames.open++;
  // A round or a turn follows from those before it, but an item owes nothing to its siblings.
  const frame = open(state, block, place, rounds || agent ? scope.since : frames.since);
  frames.all.push(frame);
  agent?.opened(frame.instances[0]!, state.activeMs);
}

function open(state: RunState, block: Block, place: Place, since: number): Frame {
  const frame: Frame = {
    block,
    scope: place.scope,
    index: place.index,
    prefix: place.prefix,
    suffix: place.suffix,
    input: place.input,
    instances: [],
    account: place.account,
    rank: place.rank,
    unsettled: block.nodes.length,
    failed: undefined,
    incomplete: false,
    settledAt: state.at,
    settledActiveMs: state.activeMs,
  };
  for (const node of block.nodes) {
    const instance = new Instance(node, frame, since, state.instancesMade++);
    frame.instances.push(instance);
    state.instances.set(instance.path, instance);
    if (node.dependencies + node.routes + node.candidates === 0) state.watcher?.changed(instance);
  }
  return frame;
}

/** Counts a final instance towards its frame, and a settled frame towards its scope. */
export function leaveFrame(state: RunState, instance: Instance): void {
  const { frame } = instance;
  const { scope } = frame;
  const frames = scope?.frames;
  if (instance.failure && !instance.handled) {
    const first = !(frames ?? frame).failed;
    frame.failed = graver(frame.failed, instance);
    if (frames) frames.failed = graver(frames.failed, instance);
    if (first) for (const stopped of frames?.all ?? [frame]) if (stopped.unsettled > 0) state.watcher?.stopped(stopped);
  } else if (instance.state === "cancelled" && !instance.failure) frame.incomplete = true;

  if (scope) scope.since = Math.max(scope.since, instance.since);
  if (--frame.unsettled > 0 || !scope || !frames) return;
  frame.settledAt = state.at;
  frame.settledActiveMs = state.activeMs;
  frames.open--;
  frames.agent?.settled(state.activeMs);
  const spec = scope.node.scope!;
  if (spec.frames === "rounds" && spec.loopEdges.some((edge) => edge.stall !== undefined)) {
    const seen = (frames.seen ??= new Set());
    const before = seen.size;
    noteOutputs(frame, seen);
    frames.staleRounds = seen.size > before ? 0 : frames.staleRounds + 1;
  }
  state.watcher?.changed(scope);
}

const graver = (known: Instance | undefined, next: Instance): Instance =>
  known && (known.failure!.kind === "rejected" || next.failure!.kind !== "rejected") ? known : next;

/** Equal values have equal references within a run, so nothing has to be read to know that an output is not new. */
function noteOutputs(round: Frame, seen: Set<string>): void {
  for (const { node, output, frames } of round.instances) {
    if (isLoop(node)) for (const inner of frames?.all ?? []) noteOutputs(inner, seen);
    else if (output !== undefined && node.formula === undefined) seen.add(`${node.id} ${output}`);
  }
}
