import { type ActionSpec, type Binding, bind } from "../domain/action.ts";
import { type Budget, toCost } from "../domain/budget.ts";
import { messageOf } from "../domain/errors.ts";
import type { Graph } from "../domain/graph.ts";
import { isObject } from "../domain/json.ts";
import { defaultLimits, type Limits, tooManyNodes } from "../domain/limits.ts";
import { modelAction, modelOf } from "../domain/model.ts";
import type { PlanDocument } from "../domain/plan.ts";
import { checkLoopedAgents } from "./agents.ts";
import { checkDraft } from "./check-draft.ts";
import { checkShape } from "./check-shape.ts";
import type { Draft } from "./draft.ts";
import { budgetShape, planShape } from "./fields.ts";
import { DEFAULT_MODEL } from "./lower-model.ts";
import { Lowering } from "./lowering.ts";
import { modelSpecs } from "./model-spec.ts";
import { at, Report, TOP } from "./report.ts";
import type { CheckOptions, Rules } from "./rules.ts";

export interface Examined {
  readonly report: Report;
  /** Absent if the report has an error. */
  readonly graph: Graph | undefined;
  /** The plan, and the templates that it uses. */
  readonly drafts: readonly Draft[];
}

/** Runs every check but those that need the worst case. */
export function examine(document: unknown, options: CheckOptions): Examined {
  const report = new Report();
  try {
    return runChecks(document, options, report);
  } catch (error) {
    report.error("unreadable-plan", TOP, `The plan could not be checked: ${reasonFor(error)}`);
    return { report, graph: undefined, drafts: [] };
  }
}

/** A getter in a plan can throw anything, even a value that cannot be turned into text. */
export function reasonFor(error: unknown): string {
  try {
    return `${messageOf(error)}`;
  } catch {
    return "reading it threw an error";
  }
}

function runChecks(input: unknown, options: CheckOptions, report: Report): Examined {
  const limit = (name: keyof Limits): number => options.limits?.[name] ?? defaultLimits[name];
  const count = countNodes(input);
  if (count > limit("planNodes")) {
    report.error("too-large", at(TOP, "nodes"), tooManyNodes(count, limit("planNodes")));
    return { report, graph: undefined, drafts: [] };
  }
  if (options.budget) checkCallerBudget(options.budget, report);
  const document = checkShape(input, planShape, "The plan", report) as PlanDocument;
  const actions = byName(options.actions ?? []);
  let bindings = new Map<string, Binding>();
  const models = options.models ? modelSpecs(options.models) : NO_MODELS;
  const allowed = options.allow && new Set(options.allow);
  const bindingOf = (name: string): Binding => {
    // An unknown action is reported with the other faults of calls. As a read, it causes no further one.
    if (!bindings.has(name))
      bindings.set(name, bindModel(name, models) ?? bind(actions.get(name) ?? { name, effect: "read" }));
    return bindings.get(name)!;
  };
  const names = (): string[] => [...actions.keys()].filter((name) => allowed?.has(name) ?? true);
  const lowering = new Lowering(document, { bindingOf, names }, limit("planNesting"), report);
  const graph = lowering.graph(bindings);
  const drafts = lowering.drafts.slice();
  if (document.templates) {
    // Unused templates are checked too, but a run must not depend on their actions.
    bindings = new Map(bindings);
    for (const name of Object.keys(document.templates)) lowering.template(name, TOP);
  }
  const usd = Math.min(document.budget?.usd ?? Infinity, options.budget?.usd ?? Infinity);
  const needsPrice = usd < Infinity;
  if (needsPrice && models.size > 0) checkLoopedAgents(graph.root, toCost({ usd }).microUsd, report);
  const runtimes = new Map(Object.entries(options.runtimes ?? {}));
  const rules: Rules = { actions, models, runtimes, allowed, needsPrice, secrets: options.secrets, report };
  for (const draft of lowering.drafts) checkDraft(draft, rules);
  return { report, graph: report.errors === 0 ? graph : undefined, drafts };
}

const NO_MODELS: Rules["models"] = new Map();

function bindModel(action: string, models: Rules["models"]): Binding | undefined {
  const isDefault = action === DEFAULT_MODEL || undefined;
  const model = isDefault ? models.values().next().value : models.get(modelOf(action) ?? "");
  if (!model) return undefined;
  const maxCost = toCost(model.bound(model.maxInputTokens, model.maxOutputTokens));
  return { name: modelAction(model.name), effect: "read", maxCost, pool: model.pool, quotes: true, isDefault };
}

function countNodes(document: unknown): number {
  const count = (part: unknown): number => (isObject(part) && Array.isArray(part.nodes) ? part.nodes.length : 0);
  const templates = isObject(document) && isObject(document.templates) ? Object.values(document.templates) : [];
  return templates.reduce<number>((sum, template) => sum + count(template), count(document));
}

function checkCallerBudget(budget: Budget, report: Report): void {
  const own = new Report();
  checkShape(budget, budgetShape, "It", own);
  for (const { message } of own.problems)
    report.error("bad-budget", TOP, `The caller's budget is not valid. ${message}`);
}

function byName(actions: NonNullable<CheckOptions["actions"]>): ReadonlyMap<string, ActionSpec> {
  if ("get" in actions) return actions;
  return new Map(Array.from(actions, (action) => [action.name, action]));
}
