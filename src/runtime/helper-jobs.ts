import { modelSpecs } from "../compiler/model-spec.ts";
import { PlanError } from "../domain/errors.ts";
import type { Failure } from "../domain/failure.ts";
import type { Diagnosis, ErrorDetails, FailureReport } from "../domain/failure-report.ts";
import { copyJson, isObject, type Json } from "../domain/json.ts";
import { modelOf, mostOutputTokens } from "../domain/model.ts";
import type { ModelSettings, Patch, PlanDocument } from "../domain/plan.ts";
import type { Problem } from "../domain/problem.ts";
import type { PlanRequest } from "../planner/planner.ts";
import type { Instance } from "../projections/instance.ts";
import { finishedOutputs } from "../reading/describe.ts";
import { Unresolved } from "../reading/resolver.ts";
import { defaultDiagnosis } from "../recovery/diagnosis.ts";
import { takesFeedback } from "../recovery/ladder.ts";
import { patchProblem } from "../recovery/patch.ts";
import { needsPlanner } from "../recovery/replan.ts";
import type { Outcome } from "../scheduler/input.ts";
import type { Diagnostics } from "../store/diagnostics.ts";
import { CallContext } from "./call-context.ts";
import { failed } from "./calls.ts";
import { Fault } from "./faults.ts";
import type { RunningJob, Working } from "./running-job.ts";
import type { LiveRun } from "./live-run.ts";
import type { Helper } from "./options.ts";
import type { Plans } from "./plans.ts";
import { budgetLeft, proposeFromPlanner, proposeFromRevision } from "./propose.ts";

// The jobs of recovery. They are the only code of a run that is handed the diagnostics.

type Notes = Pick<Diagnostics, "read">;

function consult<Asked>(
  running: RunningJob,
  helper: Helper<Asked, unknown, unknown> | undefined,
  asked: Asked,
  conclude: (answer: unknown) => Outcome,
): Working {
  const { signal, runId, services, budget, charge } = new CallContext(running, () => "");
  const run = typeof helper === "object" ? helper.run : helper;
  const refused = (error: unknown): Outcome => failed(running, error, "none");
  const answered = (answer: unknown): Outcome => {
    try {
      return conclude(answer);
    } catch (error) {
      return refused(error);
    }
  };
  return running.call(() => run?.(asked, { signal, runId, services, budget, charge }), answered, refused);
}

export function diagnose(running: RunningJob, instance: Instance, notes: Notes): Working {
  const { live } = running;
  return consult(running, live.host.options.diagnoser, reportOn(live, instance, notes), (answer) => {
    const { level, confidence, cause } = (isObject(answer) ? answer : {}) as Partial<Diagnosis>;
    if (
      !level ||
      !["retry", "patch", "replan"].includes(level) ||
      typeof cause !== "string" ||
      !(confidence! >= 0 && confidence! <= 1)
    ) {
      throw new Fault("contract", 'a diagnosis is { cause, level: "retry" | "patch" | "replan", confidence: 0 to 1 }');
    }
    return { is: "diagnosed", level, confidence: Number(confidence), diagnostic: live.note({ message: cause }) };
  });
}

const MAX_FEEDBACK = 4000;

const complain = ({ error }: FailureReport): Patch => ({
  feedback: error?.message.slice(0, MAX_FEEDBACK) ?? "The answer was not accepted.",
});

/** The plan's worst case counted on no longer an answer than this. */
function outgrows({ host }: LiveRun, { node }: Instance, { params }: Patch): string | undefined {
  if (params?.maxOutputTokens === undefined) return undefined;
  const most = mostOutputTokens(node.source as ModelSettings, modelSpecs(host.options.models ?? {}).values());
  return params.maxOutputTokens <= most ? undefined : `a patch cannot raise maxOutputTokens above ${most}`;
}

export function patch(running: RunningJob, instance: Instance, notes: Notes): Working {
  const { live } = running;
  const patcher = takesFeedback(instance) ? complain : live.host.options.patcher;
  return consult(running, patcher, reportOn(live, instance, notes), (answer) => {
    if (answer === undefined || answer === null) return { is: "declined" };
    const encoded = live.host.encode(answer, "patch");
    const problem = patchProblem(encoded.value, instance.node) ?? outgrows(live, instance, encoded.value as Patch);
    if (problem) throw new Fault("contract", problem, { code: "patch_refused", rejected: encoded.value });
    return { is: "patched", patch: live.values.put(encoded) };
  });
}

/** Each refused answer is followed by another call that is told why, so checking and repairing is bounded by `replans`. */
export function plan(running: RunningJob, plans: Plans, notes: Notes): Working {
  const { live } = running;
  const { state } = live;
  if (!needsPlanner(state))
    return consult(running, undefined, undefined, () => proposeFromRevision(live, plans, state.revision!));
  return consult(
    running,
    live.helpers.plan && live.host.plannerFor(state.goal !== undefined),
    planRequest(live, notes),
    (answer) => {
      if (answer === undefined || answer === null) return { is: "declined" };
      try {
        // A run that began under approvals keeps them, whichever process goes on with it.
        const gated = live.host.options.approvePlans || state.started.approvePlans;
        return { ...proposeFromPlanner(live, plans, answer), gated };
      } catch (error) {
        if (!(error instanceof PlanError)) throw error;
        throw new Fault("contract", error.message, {
          code: "bad_plan",
          rejected: answer as Json,
          problems: error.problems,
        });
      }
    },
  );
}

function planRequest(live: LiveRun, notes: Notes): PlanRequest {
  const { state, values, host } = live;
  const { revision, version, refusal, outputFailure, started } = state;
  const unhandled = [...state.instances.values()].filter(
    ({ failure, handled }) => failure && !handled && !failure.origin,
  );
  const refused = notes.read(refusal?.failure.diagnostic);
  const problems = (refused?.problems ?? [
    { code: "failed", severity: "error", path: [], message: refused?.message },
  ]) as unknown;
  return {
    trigger: revision ? "revision" : version ? "failure" : "start",
    goal: state.goal && (values.get(state.goal) as string),
    input: copyJson(values.get(revision?.input ?? state.input)),
    version: state.planVersion + 1,
    plan: version && (copyJson(values.get(version.adopted.plan)) as unknown as PlanDocument),
    finished: finishedOutputs(live),
    failures: [
      ...unhandled.map((instance) => reportOn(live, instance, notes)),
      ...(outputFailure ? [{ instance: "", attempts: 0, ...describe(outputFailure, notes) }] : []),
    ],
    actions: [...host.actions.values()].filter(
      ({ name }) => modelOf(name) !== undefined || (started.allow?.includes(name) ?? true),
    ),
    budget: budgetLeft(state),
    refused: refused && { plan: refused.rejected ?? null, problems: problems as Problem[] },
  };
}

function reportOn(live: LiveRun, instance: Instance, notes: Notes): FailureReport {
  const { path, node, attempts, failure, diagnosis } = instance;
  const report = { instance: path, action: node.call?.action.name, attempts, ...describe(failure!, notes) };
  const cause = notes.read(diagnosis?.diagnostic)?.message as string | undefined;
  if (diagnosis)
    report.diagnosis = {
      cause: cause ?? report.diagnosis.cause,
      level: diagnosis.level,
      confidence: diagnosis.confidence,
    };
  try {
    return { ...report, input: copyJson(live.resolver.inputOf(instance)) };
  } catch (error) {
    if (error instanceof Unresolved) return report;
    throw error;
  }
}

function describe(failure: Failure, notes: Notes) {
  const { kind, code, status, retryAfterMs } = failure;
  const details = notes.read(failure.diagnostic);
  const error = details && ((details.error ?? { message: details.message }) as ErrorDetails);
  return {
    kind,
    code,
    status,
    retryAfterMs,
    error,
    rejectedOutput: details?.rejected,
    diagnosis: defaultDiagnosis(failure),
  };
}
