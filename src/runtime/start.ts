import { randomInt, randomUUID } from "node:crypto";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import canonicalize from "canonicalize";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import { type Caps, DEFAULT_REPLANS, tighter, toCaps } from "../domain/budget.ts";
import type { Encoded } from "../domain/encode-json.ts";
import { messageOf, UsageError } from "../domain/errors.ts";
import { isObject, type JsonSchema } from "../domain/json.ts";
import * as Is from "../domain/option-rules.ts";
import { RunState } from "../projections/run-state.ts";
import type { RunRecord } from "../reading/reader.ts";
import type { Input } from "../scheduler/input.ts";
import { newSalt } from "../store/digest.ts";
import { findRun } from "../store/runs.ts";
import { Values } from "../store/values.ts";
import type { RunOptions } from "./api.ts";
import { type Task, task } from "./effectful.ts";
import type { Engine } from "./engine.ts";
import { asInput, Fault } from "./faults.ts";
import type { LiveRun } from "./live-run.ts";
import { parseInput, parseStandard } from "./validate.ts";

/** What to run. `schema` is a built plan's own, with the refinements and transforms that its document cannot hold. */
export interface Launch {
  readonly plan: unknown;
  readonly schema: StandardSchemaV1 | undefined;
  readonly input: unknown;
  readonly options: RunOptions;
}

export const RUN_OPTIONS: Record<keyof RunOptions, Is.Rule> = {
  id: [
    "a text of 1 to 200 characters, with no control character",
    (id) => typeof id === "string" && /^[^\p{Cc}\p{Cs}]{1,200}$/u.test(id),
  ],
  budget: Is.BUDGET,
  manualRelease: Is.FLAG,
  allow: ["a list of action names", Is.listOf(Is.isText)],
  labels: ["an object of texts", Is.recordOf((label) => typeof label === "string")],
};

const badInput = (error: unknown): UsageError =>
  new UsageError(
    "bad-input",
    `The input breaks the plan's contract: ${messageOf(error)}.`,
    error instanceof Fault ? {} : { cause: error },
  );

/**
 * Stores a new run, or finds the one with this id. Gives the run itself if it is new. `sync` is for a caller that will
 * be told that it is stored.
 */
export const start = Effect.fnUntraced(function* (engine: Engine, given: Launch, sync: boolean) {
  const launch = given.schema ? { ...given, input: yield* parseWith(given.schema, given.input) } : given;
  for (;;) {
    const { id, live, isNew } = yield* task(() => begin(engine, launch, sync));
    // If another caller or process is storing a run with this id, the next round finds it.
    if (!live || ((yield* Deferred.await(live.stored)) && isNew)) return { id, live };
  }
});

export function parseWith(schema: StandardSchemaV1, input: unknown): Task<unknown> {
  return Effect.flatMap(Effect.try({ try: () => parseStandard(schema, input, "input"), catch: badInput }), (parsed) =>
    parsed instanceof Promise ? Effect.tryPromise({ try: () => parsed, catch: badInput }) : Effect.succeed(parsed),
  );
}

function begin(engine: Engine, launch: Launch, sync: boolean): { id: string; live?: LiveRun; isNew?: true } {
  engine.expectOpen();
  Is.checkOptions("run", launch.options, RUN_OPTIONS);
  const { id } = launch.options;
  const row = id === undefined ? undefined : findRun(engine.store.db, id);
  if (row) {
    if (row.archive) throw idTaken(row.id, `that was ${row.archive}`);
    const record = engine.reader.load(row, 2);
    expectSame(engine, record, launch);
    if (row.endedAt === null) expectBound(record, launch.options);
    return { id: row.id };
  }
  if (id !== undefined && engine.live.has(id)) return { id, live: engine.live.get(id) };
  engine.host.secrets.expectNoneIn(id);
  const live = create(engine, id ?? newId(engine.host.clock.now()), launch);
  live.syncNext = sync;
  return { id: live.id, live, isNew: true };
}

/** It starts with the time, so that new ids go to the end of their index. */
export const newId = (now: number): string => `${now.toString(36)}-${randomUUID().slice(-12)}`;

const goalOf = (plan: unknown): unknown => (isObject(plan) && !("nodes" in plan) ? plan.goal : undefined);

/** What checks a launch. */
type Checker = Pick<Engine, "host" | "plans">;

function encodeInput({ host }: Checker, { input, schema }: Launch, contract: JsonSchema | undefined): Encoded {
  const encoded = asInput(() => host.encode(input, "input"));
  if (schema || contract === undefined) return encoded;
  try {
    return host.encode(parseInput(contract, encoded.value), "input");
  } catch (error) {
    throw badInput(error);
  }
}

function create(engine: Engine, id: string, launch: Launch): LiveRun {
  const { host, reader, leases } = engine;
  const { labels } = launch.options;
  const values = new Values(engine.store.blobs);
  const first = firstInput(engine, launch, values, leases.owner);
  const origin = { labels: labels ? host.encode(labels, "labels").text : null, parent: null, lineage: null };
  const tenure = { no: undefined, epoch: 1, head: id, origin };
  return engine.hold({ id, values, state: new RunState(reader.graphSource(values)) }, tenure, first);
}

/** Checks a launch, puts its plan and input into `values`, and gives the input that starts its run. */
export function firstInput(checker: Checker, launch: Launch, values: Values, owner: string): Input & { type: "start" } {
  const { host, plans } = checker;
  const { allow, budget } = launch.options;
  const goal = goalOf(launch.plan);
  if (goal !== undefined) {
    Is.checkOptions("A goal", launch.plan, { goal: Is.TEXT });
    if (launch.options.manualRelease) throw new UsageError("bad-option", "Manual release needs a plan, not a goal.");
    const planner = host.plannerFor(true);
    if (!planner)
      throw new UsageError(
        "bad-option",
        "A goal needs a planner. Give openHarness a model or a planner, or run a plan.",
      );
    if (typeof planner === "object" && planner.unpriced && budget?.usd !== undefined) {
      throw new UsageError(
        "bad-option",
        "The planner's model has no known price, and there is a dollar budget. Give the model a price.",
      );
    }
  }
  const plan = goal === undefined ? plans.check(plans.encode(launch.plan), allow, budget) : undefined;
  const input = values.put(encodeInput(checker, launch, plan?.graph.root.input));
  const caps = toCaps(budget);
  return {
    type: "start",
    run: {
      input,
      goal: plan ? undefined : values.put(host.encode(goal, "goal")),
      nonce: newSalt(),
      seed: randomInt(2 ** 31),
      budget: caps,
      allow: allow && [...allow],
      approvePlans: host.options.approvePlans || undefined,
      manualRelease: launch.options.manualRelease || undefined,
      maxInstances: host.limits.runInstances,
      owner,
    },
    plan: plan && {
      plan: values.put(plan.document, plan.hash),
      input,
      actions: plan.actions,
      budget: tighter(caps, toCaps(plan.graph.document.budget)),
    },
  };
}

const idTaken = (id: string, by: string): UsageError =>
  new UsageError("id-taken", `The id "${id}" is taken by a run ${by}. Use another id.`);

/** The stored plan is not checked again: the run goes on with it even if today's actions would refuse it. */
export function expectSame(checker: Checker, { id, state, values }: RunRecord, launch: Launch): void {
  const { goal, input } = state.started;
  const stored = goal === undefined ? values.get(state.versions[0]!.adopted.plan) : { goal: values.get(goal) };
  if (canonicalize(stored) !== canonicalize(checker.plans.encode(launch.plan).value))
    throw idTaken(id, "of another plan");
  const given = encodeInput(checker, launch, goal === undefined ? state.versions[0]!.graph.root.input : undefined);
  if (canonicalize(values.get(input)) !== canonicalize(given.value)) throw idTaken(id, "with another input");
}

/** Attaching changes no run, so a caller that asks for tighter terms must not be left to think that they bind. */
export function expectBound({ id, state }: RunRecord, { budget, allow }: RunOptions): void {
  const caps: Caps = { replans: DEFAULT_REPLANS, ...state.account.caps };
  const asked = Object.entries(toCaps(budget)) as [keyof Caps, number][];
  if (asked.some(([unit, cap]) => cap < (caps[unit] ?? Infinity))) {
    throw new UsageError(
      "id-taken",
      `Run "${id}" was started with a higher budget. Resume it without one, revise its budget, or use another id.`,
    );
  }
  if (allow && !state.started.allow?.every((action) => allow.includes(action))) {
    throw new UsageError(
      "id-taken",
      `Run "${id}" was started with more actions allowed. Resume it without "allow", or use another id.`,
    );
  }
}
