import { DEFAULT_REPLANS, toUsd } from "../domain/budget.ts";
import type { Failure } from "../domain/failure.ts";
import { copyJson, type Json, type JsonObject, setMember } from "../domain/json.ts";
import { hasEnded } from "../domain/states.ts";
import type { Effect } from "../projections/effects.ts";
import { type Instance, isLoop } from "../projections/instance.ts";
import type { Request } from "../projections/requests.ts";
import type { RunState } from "../projections/run-state.ts";
import type { Diagnostics } from "../store/diagnostics.ts";
import type { RunRow } from "../store/runs.ts";
import type { Values } from "../store/values.ts";
import type { RunRecord } from "./reader.ts";
import type * as View from "./views.ts";

type Notes = Pick<Diagnostics, "read">;

export const REDACTED: Json = { $redacted: true };

export const show = (values: Values, ref: string): Json =>
  copyJson(values.isRedacted(ref) ? REDACTED : values.get(ref));

/** `{ [name]: value }`, or nothing: a member that is absent is left out, not `undefined`. */
const member = <K extends string, V>(name: K, value: V | undefined): { [P in K]?: V } | undefined =>
  value === undefined ? undefined : ({ [name]: value } as { [P in K]: V });

const output = (values: Values, ref: string | undefined): { output?: Json } | undefined =>
  ref === undefined ? undefined : { output: show(values, ref) };

export const spentOf = ({ account: { spent, caps }, activeMs, replans, version }: RunState): View.Spent => ({
  usd: toUsd(spent.microUsd),
  tokens: spent.tokens,
  attempts: spent.attempts,
  timeMs: activeMs,
  // The last refusal of a first plan is followed by no further call.
  replans: version ? replans : Math.min(replans, caps.replans ?? DEFAULT_REPLANS),
});

export const planNameOf = ({ version }: RunState): string => version?.graph.document.name ?? "";

export function describeResult(run: RunRecord, notes: Notes): View.RunResult {
  const { id, state, values } = run;
  const handled: View.FailureView[] = [];
  for (const instance of state.instances.values())
    if (instance.handled) handled.push(failureOf(state, instance, notes));
  const unsuccessful = hasEnded(state.status) && state.status !== "succeeded";
  const failure = state.status === "failed" ? finalFailure(state, notes) : undefined;
  return {
    id,
    status: state.status as View.RunResult["status"],
    ...output(values, state.output),
    ...member("reason", reasonOf(state, failure)),
    ...member("failure", failure),
    handled,
    requests: describeRequests(run),
    effects: state.effects.all.map(summarise),
    ...(unsuccessful && { finished: finishedOutputs(run) }),
    spent: spentOf(state),
  };
}

export function describeRun(run: RunRecord, notes: Notes): View.RunView {
  const { id, state, values } = run;
  const nodes: Record<string, View.NodeView> = {};
  const ready: string[] = [];
  for (const instance of state.instances.values()) {
    const { ending } = instance;
    const node: { -readonly [K in keyof View.NodeView]: View.NodeView[K] } = {
      state: instance.state,
      attempts: instance.attempts,
    };
    if (instance.output !== undefined) node.output = show(values, instance.output);
    if (instance.failure) node.failure = failureOf(state, instance, notes);
    if (ending && ending.type !== "node_failed") node.reason = ending.reason;
    if (instance.carried) node.carried = true;
    if (instance.given) node.given = true;
    setMember(nodes, instance.path, node);
    if (instance.state === "ready") ready.push(instance.path);
  }
  return {
    id,
    plan: planNameOf(state),
    status: state.status,
    ...member("reason", reasonOf(state, state.status === "failed" ? finalFailure(state, notes) : undefined)),
    seq: state.seq,
    at: state.at,
    planVersion: state.planVersion,
    input: show(values, state.input),
    ...output(values, state.output),
    nodes,
    ready,
    requests: describeRequests(run),
    effects: state.effects.all.map((effect) => describeEffect(values, effect)),
    ...member("forkedFrom", forkOf(state)),
    spent: spentOf(state),
  };
}

function forkOf({ forks, effectsSinceFork }: RunState): View.RunView["forkedFrom"] {
  const fork = forks.at(-1);
  const effectsSince = effectsSinceFork.map(({ run, path, action, status }) => ({
    run,
    instance: path,
    action,
    status,
  }));
  return fork && { run: fork.parent, at: fork.after, effectsSince };
}

export const describeRow = (row: RunRow): View.RunSummary => ({
  id: row.id,
  plan: row.plan,
  status: row.status,
  labels: JSON.parse(row.labels ?? "{}") as Record<string, string>,
  ...member("parent", row.parent ?? undefined),
  startedAt: row.startedAt,
  ...member("endedAt", row.endedAt ?? undefined),
  seq: row.seq,
  requests: row.requests,
  spent: { usd: toUsd(row.microUsd), tokens: row.tokens },
});

/** The outputs of what has executed, leaving out the insides of scopes whose own output stands for them. */
export function finishedOutputs({ state, values }: RunRecord): Record<string, Json> {
  const finished: Record<string, Json> = {};
  for (const { path, output: ref, frame } of state.instances.values()) {
    let { scope } = frame;
    while (scope && isLoop(scope.node)) scope = scope.frame.scope;
    if (ref !== undefined && scope?.state !== "executed") setMember(finished, path, show(values, ref));
  }
  return finished;
}

const reasonOf = ({ reason }: RunState, failure: View.FailureView | undefined): string | undefined =>
  failure?.message === undefined ? reason : `${reason}: ${failure.message}`;

function finalFailure(state: RunState, notes: Notes): View.FailureView | undefined {
  const { version, revision, refusal, failedBy, outputFailure } = state;
  if (revision || !version) return refusal && viewOf("", refusal.failure, notes);
  if (failedBy) return { instance: failedBy.path, kind: "outcome" };
  const origin = version.root.failed?.failure!.origin;
  const failed = origin === undefined ? version.root.failed : state.instance(origin);
  return failed ? failureOf(state, failed, notes) : outputFailure && viewOf("", outputFailure, notes);
}

function failureOf(state: RunState, { path, failure, ending }: Instance, notes: Notes): View.FailureView {
  const view = viewOf(path, failure!, notes);
  const rejection =
    failure!.kind === "rejected" ? state.instances.get(failure!.origin ?? path)?.request?.decision : undefined;
  if (rejection) return { ...view, message: `by ${rejection.by}` };
  return ending?.type === "node_failed" && ending.exhausted ? { ...view, exhausted: ending.exhausted } : view;
}

const viewOf = (instance: string, { kind, code, diagnostic }: Failure, notes: Notes): View.FailureView => ({
  instance,
  kind,
  ...member("code", code),
  ...member("message", notes.read(diagnostic)?.message as string | undefined),
});

const summarise = ({ instance, action, planVersion, status, undo }: Effect): View.EffectSummary => ({
  instance: instance.path,
  action: action.name,
  effect: action.effect,
  planVersion,
  status,
  ...member("undo", undo?.outcome),
});

const evidenceOf = (values: Values, { late }: Effect): Pick<View.EffectView, "evidence"> | undefined =>
  late && { evidence: { ...output(values, late.output) } };

export const describeEffect = (values: Values, effect: Effect): View.EffectView => ({
  ...summarise(effect),
  seq: effect.id,
  key: show(values, effect.key),
  input: show(values, effect.input),
  ...output(values, effect.output),
  ...evidenceOf(values, effect),
});

export const describeRequests = (run: RunRecord): View.RequestView[] =>
  [...run.state.requests.values()].map((request) => describeRequest(run, request));

function describeRequest({ id: runId, values }: RunRecord, request: Request): View.RequestView {
  const { id, kind, instance, openedAt, expiresAt } = request;
  const { call, contract } = instance.node;
  const base = { id, runId, instance: instance.path, kind, input: show(values, request.input), openedAt, expiresAt };
  if (!call && kind === "approval") return { ...base, digest: request.digest, editable: [] };
  if (!call) {
    const { prompt, input = null } = base.input as JsonObject;
    const text = typeof prompt === "string" ? prompt : JSON.stringify(prompt);
    return { ...base, prompt: text, input, ...member("contract", contract && copyJson(contract as Json)) };
  }
  const action = call.action.name;
  if (kind === "ruling")
    return {
      ...base,
      action,
      key: show(values, instance.effect!.key) as string,
      ...evidenceOf(values, instance.effect!),
    };
  const editable = [...(call.approval?.editable ?? [])];
  return { ...base, action, digest: request.digest, editable, ...(!call.approval && { mayRepeat: true }) };
}
