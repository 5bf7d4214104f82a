import { type CheckOptions, checkOptionsOf } from "../compiler/rules.ts";
import type { Binding } from "../domain/action.ts";
import { toCost } from "../domain/budget.ts";
import { parseDuration } from "../domain/duration.ts";
import { type Encoded, type EncodeOptions, encodeJson } from "../domain/encode-json.ts";
import { UsageError } from "../domain/errors.ts";
import type { Graph } from "../domain/graph.ts";
import { isObject } from "../domain/json.ts";
import { defaultLimits, type Limits } from "../domain/limits.ts";
import { modelOf } from "../domain/model.ts";
import * as Is from "../domain/option-rules.ts";
import { suggest } from "../domain/suggest.ts";
import type { RunState } from "../projections/run-state.ts";
import type { World } from "../scheduler/world.ts";
import type { Action } from "./action.ts";
import { checkAction } from "./check-action.ts";
import { type Clock, systemClock } from "./clock.ts";
import type { HarnessOptions, Helper, Planner } from "./options.ts";
import { Secrets } from "./secrets.ts";

export type AnyAction = Action<never, unknown, unknown>;
export type AnyOptions = HarnessOptions<unknown>;

const HELPER: Is.Rule = [
  "a function, or { run, maxCost?, timeout? }",
  Is.either(
    Is.isFunction,
    Is.objectOf({ run: Is.isFunction, maxCost: Is.PRICE[1], timeout: Is.isDuration, unpriced: Is.FLAG[1] }, "run"),
  ),
];
const isRate = Is.objectOf({ calls: Is.isPositive, per: (per) => Boolean(parseDuration(per)) }, "calls", "per");

const RULES: Record<keyof HarnessOptions, Is.Rule> = {
  dir: ["the path of a folder", Is.isText],
  create: Is.FLAG,
  passive: Is.FLAG,
  actions: ["a list of actions", Array.isArray],
  services: Is.ANYTHING,
  secrets: [
    'an object such as { API_KEY: { value, actions: ["fetch"] } }',
    Is.recordOf(Is.objectOf({ value: Is.ANYTHING[1], actions: Is.listOf(Is.isText) }, "actions")),
  ],
  pools: [
    'an object such as { api: { concurrency: 4, rate: { calls: 10, per: "1s" } } }',
    Is.recordOf(Is.objectOf({ concurrency: Is.isPositive, rate: isRate })),
  ],
  models: ["an object of models by name", isObject],
  runtimes: [
    "an object of agent runtimes by name, such as { research: langGraphAgent(graph) }",
    Is.recordOf((runtime) => isObject(runtime) && Is.isFunction(runtime.turn)),
  ],
  approvePlans: Is.FLAG,
  diagnoser: HELPER,
  patcher: HELPER,
  planner: HELPER,
  strict: Is.FLAG,
  observer: Is.FUNCTION,
  limits: [
    `an object of whole numbers, out of ${Object.keys(defaultLimits).join(", ")}`,
    Is.objectOf(Object.fromEntries(Object.keys(defaultLimits).map((name) => [name, Is.isPositive]))),
  ],
  lease: ['a duration of at least "200ms"', (value) => (parseDuration(value) ?? 0) >= 200],
  clock: [
    "a clock with now and wakeAt",
    (value) => isObject(value) && Is.isFunction(value.now) && Is.isFunction(value.wakeAt),
  ],
};

/** What the host's models come to. It is made by `ai`, which only a host that has models loads. */
export interface Equipment {
  readonly actions: readonly AnyAction[];
  readonly planner: Planner<unknown>;
}

/** What the program that embeds the harness has given it, checked. */
export class Host {
  readonly options: AnyOptions;
  readonly actions = new Map<string, AnyAction>();
  readonly secrets: Secrets;
  readonly limits: Limits;
  readonly clock: Clock;
  readonly checkOptions: CheckOptions;
  private readonly goalPlanner: Planner<unknown> | undefined;
  private readonly encoding: EncodeOptions;

  constructor(options: AnyOptions, equipment?: Equipment) {
    Is.checkOptions("openHarness", options, RULES);
    this.options = options;
    for (const action of options.actions ?? []) checkAction(action);
    for (const action of [...(options.actions ?? []), ...(equipment?.actions ?? [])]) this.register(action);
    this.secrets = new Secrets(options.secrets ?? {});
    const given = Object.entries(options.limits ?? {}).filter(([, limit]) => limit !== undefined);
    this.limits = { ...defaultLimits, ...Object.fromEntries(given) };
    this.clock = options.clock ?? systemClock;
    this.goalPlanner = options.planner ?? equipment?.planner;
    this.checkOptions = checkOptionsOf({ ...options, actions: this.actions, limits: this.limits });
    const { scrub } = this.secrets;
    const scrubBytes = scrub && ((bytes: Uint8Array) => this.secrets.scrubBytes(bytes));
    this.encoding = { maxDepth: this.limits.valueDepth, maxBytes: this.limits.valueBytes, scrub, scrubBytes };
  }

  /** A model replans only what it was asked to plan, unless the host makes it its `planner`. */
  plannerFor(hasGoal: boolean): Planner<unknown> | undefined {
    return hasGoal ? this.goalPlanner : this.options.planner;
  }

  /** Under a dollar budget, a helper that has no known price is not there. */
  helpersFor({ goal, account }: RunState): World["helpers"] {
    const priced = (helper: Helper<never, unknown, unknown> | undefined): World["helpers"]["plan"] => {
      const { maxCost, timeout, unpriced } = typeof helper === "object" ? helper : {};
      if (!helper || (unpriced && account.caps.microUsd !== undefined)) return undefined;
      return { maxCost: toCost(maxCost), timeoutMs: parseDuration(timeout) };
    };
    const { diagnoser, patcher } = this.options;
    return { diagnose: priced(diagnoser), patch: priced(patcher), plan: priced(this.plannerFor(goal !== undefined)) };
  }

  /** The one way into the store and the streams, so that no secret gets there. */
  encode(value: unknown, name: string, maxBytes?: number): Encoded {
    return encodeJson(value, name, maxBytes ? { ...this.encoding, maxBytes } : this.encoding);
  }

  /** A run keeps the terms on which its plan was checked, so an action that has changed them cannot serve it. */
  cannotServe(bound: Binding): string | undefined {
    const action = this.actions.get(bound.name);
    const model = modelOf(bound.name);
    if (!action)
      return `the ${model === undefined ? "action" : "model"} "${model ?? bound.name}" is not registered. Register it and resume, or revise or cancel the run`;
    if (bound.runtime !== undefined && !Object.hasOwn(this.options.runtimes ?? {}, bound.runtime))
      return `the runtime "${bound.runtime}" is not registered. Register it and resume, or revise or cancel the run`;
    const { version, accepts } = action;
    if (version?.toString() !== bound.version && !accepts?.some((old) => String(old) === bound.version)) {
      const mend =
        bound.version === undefined ? "Revise the run" : `Add "${bound.version}" to its accepts, or revise the run`;
      return `the run needs "${bound.name}" at version ${bound.version ?? "(none)"}, and it is at ${version ?? "(none)"}. ${mend}`;
    }
    if (action.effect !== bound.effect)
      return `"${bound.name}" was a ${bound.effect} action and is now a ${action.effect}. Revise the run`;
    return action.approval && !bound.approval ? `"${bound.name}" now needs an approval. Revise the run` : undefined;
  }

  canServe(graph: Graph | undefined): boolean {
    if (!graph) return this.goalPlanner !== undefined;
    return [...graph.bindings.values()].every((binding) => this.cannotServe(binding) === undefined);
  }

  private register(action: AnyAction): void {
    const { name, pool } = action;
    if (this.actions.has(name)) throw new UsageError("bad-option", `Two actions are named "${name}".`);
    const pools = Object.keys(this.options.pools ?? {});
    if (pool !== undefined && !pools.includes(pool)) {
      throw new UsageError(
        "bad-option",
        `Action "${name}" is in the pool "${pool}", which \`pools\` does not have.${suggest(pool, pools)}`,
      );
    }
    this.actions.set(name, action);
  }
}
