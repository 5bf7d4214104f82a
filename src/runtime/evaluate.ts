import canonicalize from "canonicalize";
import { checkPlan } from "../compiler/check.ts";
import { evaluateFormula } from "../compiler/formula.ts";
import { type Price, toCost } from "../domain/budget.ts";
import { messageOf } from "../domain/errors.ts";
import { copyJson, isList, type Json, type JsonObject } from "../domain/json.ts";
import type { TurnOutput } from "../domain/model.ts";
import { PRICE } from "../domain/option-rules.ts";
import type { Account } from "../projections/account.ts";
import type { Frame, Instance } from "../projections/instance.ts";
import { approvalDigest } from "../reading/approval-digest.ts";
import { derivedKey, isGated } from "../reading/call-key.ts";
import type { Fact, Input, Question } from "../scheduler/input.ts";
import { Fault, isDamage } from "./faults.ts";
import { outgrowsRun } from "./instances-ahead.ts";
import type { LiveRun } from "./live-run.ts";
import { expectFit, judge, orElse, parseInput } from "./validate.ts";

/** Answers what the scheduler has asked about values. Nothing here calls an action, so it needs no commit first. */
export function evaluate(live: LiveRun): Input[] {
  const answers: Input[] = [];
  for (const [instance, question] of live.run.questions) {
    let fact: Fact;
    try {
      fact = answer(live, instance, question);
    } catch (error) {
      if (isDamage(error)) throw error;
      fact =
        question === "carry"
          ? { is: "carry", sameInput: false }
          : { is: "failed", failure: live.failureOf(error, instance) };
    }
    answers.push({ type: "fact", instance: instance.path, fact });
  }
  if (!live.run.wantsOutput) return answers;
  const { stop, failedBy, version } = live.state;
  try {
    answers.push({ type: "output", output: live.put(outputOfPlan(live, version!.root), "output") });
  } catch (error) {
    if (isDamage(error)) throw error;
    // A run that has already failed simply has no partial output, which needs no diagnostic.
    const expected = stop ?? failedBy ?? version!.root.failed;
    answers.push({ type: "output", failure: expected ? undefined : live.failureOf(error) });
  }
  return answers;
}

function answer(live: LiveRun, instance: Instance, question: Question): Fact {
  const { resolver } = live;
  switch (question) {
    case "input":
      return recordInput(live, instance);
    case "frames":
      return { is: "frames", count: countFrames(live, instance) };
    case "result":
      return conclude(live, instance, resultOf(live, instance));
    case "turn": {
      const turn = resolver.outputIfAny(instance.frames!.all.at(-1)!.instances[0]) as TurnOutput;
      if ("answer" in turn) return conclude(live, instance, turn.answer);
      return { is: "calls", calls: turn.calls.map(({ tool, input }) => ({ tool, input: live.put(input, "input") })) };
    }
    case "quote":
      return quote(live, instance);
    case "carry": {
      const old = live.state.earlier.get(instance.path)!;
      const [before, now] = [old, instance].map((version) =>
        canonicalize(resolver.inputOf(version, undefined, { patches: [], edit: undefined })),
      );
      return { is: "carry", sameInput: before === now };
    }
  }
}

function conclude(live: LiveRun, instance: Instance, output: Json): Fact {
  const encoded = live.host.encode(output, "output");
  live.resolver.forget(instance);
  return { is: "result", case: judge(instance.node, encoded.value), output: live.values.put(encoded) };
}

function quote(live: LiveRun, instance: Instance): Fact {
  const action = live.host.actions.get(instance.node.call!.action.name)!;
  const input = secretInputOf(live, instance);
  const quoted: Price & { pool?: string } =
    action.quote?.(orElse(parseInput(action.input, input), input) as never) ?? action.maxCost ?? {};
  const { pool = action.pool, ...price } = quoted;
  if (!PRICE[1](price)) throw new Fault("input", `the action's quote must be ${PRICE[0]}`);
  for (
    let account: Account | undefined = instance.frame.account;
    account && price.usd === undefined;
    account = account.parent
  ) {
    if (account.caps.microUsd !== undefined)
      throw new Fault("input", "it has no known price, and there is a dollar budget", { code: "no_price" });
  }
  return { is: "quote", maxCost: toCost(price), pool };
}

/** What a person is shown of a planner's plan. */
function presentPlan(live: LiveRun, gate: Instance): Fact {
  const plan = live.values.get(live.state.version!.adopted.plan);
  const { verdict, worstCase } = checkPlan(plan, live.host.checkOptions);
  const input = live.put({ plan, verdict, worstCase }, "plan");
  return { is: "input", input, digest: approvalDigest(live, gate, input) };
}

function recordInput(live: LiveRun, instance: Instance): Fact {
  if (instance.node.wait?.for === "approval") return presentPlan(live, instance);
  const encoded = live.host.encode(live.resolver.inputOf(instance), "input");
  const { call } = instance.node;
  const input = live.values.put(encoded);
  if (!call) return { is: "input", input };
  const action = live.host.actions.get(call.action.name)!;
  const gated = isGated(live.state, instance);
  // Nobody should be asked to approve an input that the action will refuse.
  const parsed =
    gated || action.key ? orElse(parseInput(action.input, secretInputOf(live, instance)), encoded.value) : undefined;
  const key = action.key ? businessKey(action.key, parsed) : derivedKey(live, instance, encoded.value);
  return {
    is: "input",
    input,
    key: live.put(key, "key"),
    digest: gated ? approvalDigest(live, instance, input) : undefined,
  };
}

function businessKey(keyOf: (input: never) => string, input: unknown): string {
  try {
    const key: unknown = keyOf(input as never);
    if (typeof key === "string" && key !== "") return key;
    throw new Error("it must return a text that is not empty");
  } catch (error) {
    throw new Fault("input", `the action's key function failed: ${messageOf(error)}`);
  }
}

/** A private copy of a call's input, with the secrets that the host allows its action to have. */
export function secretInputOf(live: LiveRun, instance: Instance, overlays?: Instance["effect"]): Json {
  const secret = (name: string): string => {
    const action = instance.node.call!.action.name;
    const value = live.host.secrets.valueFor(action, name);
    if (value === undefined)
      throw new Fault("input", `the host gives "${action}" no secret ${name}`, { code: "secret" });
    return value;
  };
  return copyJson(live.resolver.inputOf(instance, secret, overlays));
}

function countFrames(live: LiveRun, instance: Instance): number {
  const { resolver, state } = live;
  const scope = instance.node.scope!;
  const input = resolver.scopeInputOf(instance);
  if (scope.frames !== "items") {
    expectFit(scope.body.input, input, "input");
    return 1;
  }
  if (!isList(input))
    throw new Fault("input", `"over" must be a list, and is ${input === null ? "null" : `of type ${typeof input}`}`);
  if (input.length > scope.max)
    throw new Fault("limit", `it has ${input.length} items, and its max is ${scope.max}`, { code: "max" });
  if (!outgrowsRun(live, instance, input)) return input.length;
  const { maxInstances } = state.started;
  throw new Fault("limit", `its ${input.length} items would take the run past ${maxInstances} instances`, {
    code: "runInstances",
  });
}

function resultOf(live: LiveRun, instance: Instance): Json {
  const { formula, scope } = instance.node;
  if (formula !== undefined) return evaluateFormula(formula, live.resolver.inputOf(instance) as JsonObject);
  if (!scope) return null;
  if (scope.frames !== "items") return outputOfPlan(live, instance.frames!.all[0]!);
  return instance.frames!.all.map(({ instances: [item] }): Json => {
    const output = live.resolver.outputIfAny(item) ?? null;
    if (scope.onItemFailure !== "collect") return output;
    const { failure } = item!;
    return failure ? { ok: false, failure: { kind: failure.kind, code: failure.code ?? null } } : { ok: true, output };
  });
}

function outputOfPlan({ resolver }: LiveRun, frame: Frame): Json {
  const output = resolver.outputOf(frame);
  expectFit(frame.block.contract, output, "output");
  return output;
}
