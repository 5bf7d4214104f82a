import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import * as Effect from "effect/Effect";
import { UsageError } from "../../domain/errors.ts";
import { isObject } from "../../domain/json.ts";
import * as Is from "../../domain/option-rules.ts";
import type { RunState } from "../../projections/run-state.ts";
import { describeRequests } from "../../reading/describe.ts";
import type { RequestView } from "../../reading/views.ts";
import type { Services } from "../../runtime/action.ts";
import type { RequestsFilter } from "../../runtime/api.ts";
import { recordOf } from "../../runtime/controls.ts";
import { asInput } from "../../runtime/faults.ts";
import { Plans } from "../../runtime/plans.ts";
import {
  expectBound,
  expectSame,
  firstInput,
  type Launch,
  newId,
  parseWith,
  RUN_OPTIONS,
} from "../../runtime/start.ts";
import { launchOf, REQUESTS_FILTER } from "../../sdk/wiring.ts";
import { keyedIn, setUp, type TemporalOptions } from "../options.ts";
import { Parcel } from "../parcel.ts";
import { helperCase, type Opening, OWNER, RUN_WORKFLOW, type Terms } from "../protocol.ts";
import { Shelf, unless } from "../shelf.ts";
import type { TemporalHarness, TemporalTarget } from "./api.ts";
import { handleOf } from "./handle.ts";
import { type Link, noticeIn, RemoteRun, taskTimeoutMs } from "./remote-run.ts";

const TARGET: Record<keyof TemporalTarget, Is.Rule> = {
  client: ["a Client from @temporalio/client", (client) => isObject(client) && isObject(client.workflow)],
  taskQueue: Is.TEXT,
};

/** A harness whose runs are workflows on `taskQueue`. It checks plans and gives commands, and workers do the rest. */
export async function connectHarness<S = Services>(
  options: TemporalOptions<S>,
  target: TemporalTarget,
): Promise<TemporalHarness> {
  const setup = await setUp("connectHarness", options as TemporalOptions<unknown>);
  Is.checkOptions("connectHarness's second argument", target, TARGET, "client", "taskQueue");
  const closing = new AbortController();
  const { signal: closed } = closing;
  setMaxListeners(0, closed);
  const plans = new Plans(setup.host, { remember: () => undefined });
  const shelf = new Shelf(setup.store, target.client, target.taskQueue);
  const link: Link = { ...setup, ...target, plans, shelf, closed };
  const harness: TemporalHarness = {
    run: async (plan, ...[input, given]) => (await start(link, launchOf(plan, input, given))).result(false) as never,
    start: async (plan, ...[input, given]) =>
      handleOf(await start(link, launchOf(plan, input, given)), closed) as never,
    async get(id) {
      const run = new RemoteRun(link, String(id));
      await run.describe();
      return handleOf(run, closed) as never;
    },
    requests: (filter = {}) => requests(link, filter),
    close: async () => closing.abort(new UsageError("closed", "The harness is closed. Its runs go on in Temporal.")),
  };
  return harness;
}

async function start(link: Link, given: Launch): Promise<RemoteRun> {
  const { client, taskQueue, shelf, closed } = link;
  closed.throwIfAborted();
  Is.checkOptions("run", given.options, RUN_OPTIONS);
  link.host.secrets.expectNoneIn(given.options.id);
  const launch = given.schema
    ? { ...given, input: await Effect.runPromise(parseWith(given.schema, given.input)) }
    : given;
  const run = new RemoteRun(link, launch.options.id ?? newId(Date.now()));
  const terms = termsOf(link, launch);
  const values = new Parcel(terms.pepper, shelf);
  const first = asInput(() => firstInput(link, launch, values, OWNER));
  const opening: Opening = { terms, start: first, lines: await values.ship() };
  const started = await client.workflow
    .start(RUN_WORKFLOW, {
      workflowId: run.id,
      taskQueue,
      args: [opening],
      workflowIdReusePolicy: "REJECT_DUPLICATE",
      workflowTaskTimeout: taskTimeoutMs(link),
    })
    .catch(unless(WorkflowExecutionAlreadyStartedError));
  if (started) return Object.assign(run, { expectsPause: isMeantToPause(launch, first) });
  if (!(await run.describe().catch(unless(UsageError))))
    throw new UsageError("id-taken", `The id "${run.id}" is taken by another kind of workflow. Use another id.`);
  const { reader } = await run.mirrored();
  const row = reader.row(run.id);
  const record = reader.load(row, 2);
  expectSame(link, record, launch);
  if (row.endedAt === null) expectBound(record, launch.options);
  return run;
}

/** It only decides how often a pause is looked for, so a word in the plan is evidence enough. */
const isMeantToPause = ({ plan, options }: Launch, first: ReturnType<typeof firstInput>): boolean =>
  !first.plan || options.manualRelease === true || /"ask"|"approval"/.test(JSON.stringify([plan, first.plan.actions]));

function termsOf({ host, store, leaseMs, historyEvents }: Link, { options: { labels } }: Launch): Terms {
  const helpers: Terms["helpers"][number][] = [];
  for (const goal of [undefined, ""]) {
    for (const microUsd of [undefined, 0]) {
      const state = { goal, account: { caps: { microUsd } } } as RunState;
      helpers[helperCase(goal !== undefined, microUsd !== undefined)] = host.helpersFor(state);
    }
  }
  return {
    pepper: randomBytes(16).toString("base64url"),
    labels: labels && (host.encode(labels, "labels").value as Terms["labels"]),
    helpers,
    pools: host.options.pools ?? {},
    hasStore: store !== undefined,
    keyed: { actions: keyedIn(host), at: Date.now() },
    valueBytes: host.limits.valueBytes,
    valueDepth: host.limits.valueDepth,
    leaseMs,
    historyEvents,
  };
}

/** Oldest first. The task queue is compared here, so that no name has to be quoted into Temporal's query. */
async function requests(link: Link, filter: RequestsFilter): Promise<RequestView[]> {
  link.closed.throwIfAborted();
  Is.checkOptions("requests", filter, REQUESTS_FILTER);
  const found: RequestView[] = [];
  const query = `WorkflowType = '${RUN_WORKFLOW}' AND ExecutionStatus = 'Running'`;
  for await (const { workflowId, taskQueue, memo } of link.client.workflow.list({ query })) {
    if (taskQueue !== link.taskQueue || !noticeIn(memo).requests) continue;
    found.push(...describeRequests(recordOf(await new RemoteRun(link, workflowId).mirrored(), workflowId)));
  }
  return found
    .filter(({ kind, expiresAt }) => kind === (filter.kind ?? kind) && expiresAt > Date.now())
    .sort((a, b) => a.openedAt - b.openedAt)
    .slice(0, filter.limit);
}
