import { keepShapes } from "../domain/keep-shapes.ts";
import { RunState } from "../projections/run-state.ts";
import { Values } from "../store/values.ts";
import { CallContext } from "./call-context.ts";
import { decide } from "./decide.ts";
import { Host } from "./host.ts";
import { LiveRun } from "./live-run.ts";
import { Plans } from "./plans.ts";
import { Pools } from "./pools.ts";
import { RunningJob, type Workplace } from "./running-job.ts";
import { firstInput } from "./start.ts";

/** Stands for the blobs and the call's key, which a first step that is not committed never asks for. */
const UNUSED = undefined as never;
const plan = {
  name: "sample",
  nodes: [
    { id: "first", action: "sample", input: {} },
    { id: "second", action: "sample", input: { from: "${first.output}" } },
  ],
};

let isKept = false;

/** Keeps the shapes that a run is made of, in a run that has taken its first step and is never stored or called. */
export function keepSampleRun(): void {
  if (isKept) return;
  const host = new Host({ actions: [{ name: "sample", effect: "read", run: () => null }] });
  const plans = new Plans(host, { remember: () => {} });
  const values = new Values(UNUSED);
  const state = new RunState(() => plans.check(plans.encode(plan), undefined, undefined).graph);
  const origin = { labels: null, parent: null, lineage: null };
  const tenure = { no: undefined, epoch: 1, head: "", origin };
  const live = new LiveRun({ id: "", values, state }, tenure, { host, owner: "", pools: new Pools({}) });
  live.now = Date.now();
  live.inbox.push(firstInput({ host, plans }, { plan, schema: undefined, input: {}, options: {} }, values, ""));
  const turn = decide(live, plans, false);
  const context = new CallContext(new RunningJob(live, turn.started[0]!, {} as Workplace), UNUSED);
  keepShapes(turn, live, state, context, ...state.instances.values());
  isKept = true;
}
