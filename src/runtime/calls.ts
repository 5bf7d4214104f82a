import { isStandardSchema } from "../domain/action.ts";
import { FREE } from "../domain/budget.ts";
import { copyJson, isObject } from "../domain/json.ts";
import type { Instance } from "../projections/instance.ts";
import { derivedKey } from "../reading/call-key.ts";
import type { Outcome } from "../scheduler/input.ts";
import type { ActionContext } from "./action.ts";
import { CallContext } from "./call-context.ts";
import { secretInputOf } from "./evaluate.ts";
import { Fault, isActionError, isDamage } from "./faults.ts";
import type { AnyAction } from "./host.ts";
import type { Next, RunningJob, Working } from "./running-job.ts";
import type { LiveRun } from "./live-run.ts";
import { expectFit, judge, orElse, parseInput, parseStandard } from "./validate.ts";

// The jobs that run an action's code.

type Done = Extract<Outcome, { is: "failed" }>["effect"];

export const failed = ({ live, job }: RunningJob, error: unknown, effect: Done, output?: string): Outcome => ({
  is: "failed",
  failure: live.failureOf(error, job.instance),
  effect,
  output,
});

const actionOf = (live: LiveRun, { node }: Instance): AnyAction => live.host.actions.get(node.call!.action.name)!;

/** Gives `work` the call's input and context. If the input is refused, the action was not called and cost nothing. */
function withInput(
  running: RunningJob,
  instance: Instance,
  effect: Instance["effect"],
  work: (input: never, ctx: ActionContext<unknown>) => Working,
): Working {
  const { live } = running;
  const key = (): string => {
    const recorded = (effect ?? instance.resolved)?.key;
    return recorded === undefined
      ? derivedKey(live, instance, live.resolver.inputOf(instance))
      : (live.values.get(recorded) as string);
  };
  const begin = (input: unknown): Working => work(input as never, new CallContext(running, key));
  const refused = (error: unknown): Working => {
    if (isDamage(error)) throw error;
    running.reported = FREE;
    return failed(running, error, "none");
  };
  const parse = (): unknown => parseInput(actionOf(live, instance).input, secretInputOf(live, instance, effect));
  return afterParsing(running, parse, begin, refused);
}

/** Goes on with what `parse` gives, which is a promise if the schema is asynchronous. */
function afterParsing(running: RunningJob, parse: () => unknown, begin: Next, refused: Next): Working {
  let parsed: unknown;
  try {
    parsed = parse();
  } catch (error) {
    return refused(error);
  }
  return parsed instanceof Promise ? running.wait(parsed, begin, refused) : begin(parsed);
}

/** Only an `ActionError` says that nothing changed. */
const thrownBy = (running: RunningJob, error: unknown): Working =>
  failed(running, error, isActionError(error) ? "none" : "unknown");

export function attempt(running: RunningJob, instance: Instance): Working {
  const action = actionOf(running.live, instance);
  return withInput(running, instance, undefined, (input, ctx) =>
    running.call(
      () => action.run(input, ctx),
      (value) => admit(running, instance, value, action.effect === "write"),
      (error) => thrownBy(running, error),
    ),
  );
}

/** For an output that was recorded before it was validated: a write's, or one that a person ruled. */
export function contract(running: RunningJob, instance: Instance): Working {
  return admit(running, instance, copyJson(running.live.values.get(instance.held!.output)), false);
}

/** Holds what a call returned to its contract. With `recordFirst`, a validation that has to wait is left to a job. */
function admit(running: RunningJob, instance: Instance, value: unknown, recordFirst: boolean): Working {
  const { live } = running;
  const { output: schema, effect } = actionOf(live, instance);
  const refused = (error: unknown): Working =>
    failed(running, error, "done", effect === "read" ? undefined : putIfStorable(live, value));
  const admitted = (parsed: unknown): Working => {
    try {
      const encoded = live.host.encode(parsed, "output");
      if (!isStandardSchema(schema)) expectFit(schema, encoded.value, "output");
      const matched = judge(instance.node, encoded.value);
      return { is: "returned", output: live.values.put(encoded), case: matched, validated: true };
    } catch (error) {
      return refused(error);
    }
  };
  if (!isStandardSchema(schema)) return admitted(value);
  try {
    const parsed = parseStandard(schema, value, "output");
    if (!(parsed instanceof Promise)) return admitted(parsed);
    if (recordFirst) return { is: "returned", output: live.put(orElse(parsed, value), "output"), validated: false };
    return running.wait(parsed, admitted, refused);
  } catch (error) {
    return refused(error);
  }
}

export function putIfStorable(live: LiveRun, value: unknown): string | undefined {
  try {
    return live.put(value, "output");
  } catch {
    return undefined;
  }
}

export function check(running: RunningJob, instance: Instance): Working {
  const { live } = running;
  const { output, passed } = instance.held!;
  const action = live.host.actions.get(instance.node.call!.checks[passed - 1]!.name)!;
  const subject = copyJson({ input: live.resolver.inputOf(instance), output: live.values.get(output) });
  const ctx = new CallContext(
    running,
    () => live.values.get(instance.resolved?.key ?? live.put(derivedKey(live, instance, subject), "key")) as string,
  );
  const refused = (error: unknown): Working => failed(running, error, "done");
  const judged = (verdict: unknown): Working => {
    if (verdict === true || (isObject(verdict) && verdict.ok === true)) return { is: "passed" };
    const reason = isObject(verdict) && typeof verdict.reason === "string" ? `: ${verdict.reason}` : "";
    return refused(
      new Fault("check", `"${action.name}" refused the output${reason}`, { rejected: live.values.get(output) }),
    );
  };
  return afterParsing(
    running,
    () => parseInput(action.input, subject),
    (input) => running.call(() => action.run(input as never, ctx), judged, refused),
    refused,
  );
}

export function reconcile(running: RunningJob, instance: Instance): Working {
  const { live } = running;
  const action = actionOf(live, instance);
  const unknown = (error: unknown): Working => failed(running, error, "unknown");
  const told = (found: unknown): Working => {
    if (found === "not_happened") return { is: "not_happened" };
    if (isObject(found) && "happened" in found) return admit(running, instance, found.happened, true);
    return unknown(new Fault("error", "reconcile could not tell whether the write happened"));
  };
  return withInput(running, instance, instance.effect, (input, ctx) =>
    running.call(() => action.reconcile?.(input, ctx), told, unknown),
  );
}

export function undo(running: RunningJob): Working {
  const { live } = running;
  const effect = running.job.effect!;
  const output = effect.output === undefined ? null : copyJson(live.values.get(effect.output));
  return withInput(running, effect.instance, effect, (input, ctx) =>
    running.call(
      () => actionOf(live, effect.instance).undo!({ input, output } as never, ctx),
      () => ({ is: "passed" }),
      (error) => thrownBy(running, error),
    ),
  );
}
