import { type Duration, parseDuration } from "./duration.ts";
import { formatProblem, type Problem } from "./problem.ts";

abstract class CodedError<Code extends string> extends Error {
  abstract readonly _tag: string;
  readonly code: Code;

  constructor(code: Code, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.code = code;
  }
}

const PROBLEMS_SHOWN = 20;

/** The plan did not pass its check. Nothing was stored. */
export class PlanError extends CodedError<"bad-plan"> {
  readonly _tag = "PlanError";
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const errors = problems.filter((problem) => problem.severity === "error");
    const more = errors.length > PROBLEMS_SHOWN ? [`… and ${errors.length - PROBLEMS_SHOWN} more`] : [];
    super(
      "bad-plan",
      ["The plan cannot run:", ...errors.slice(0, PROBLEMS_SHOWN).map(formatProblem), ...more].join("\n  "),
    );
    this.problems = problems;
  }
}

/** A call was made with something that it cannot take. Nothing was stored. */
export class UsageError extends CodedError<"bad-input" | "bad-option" | "unknown-run" | "id-taken" | "closed"> {
  readonly _tag = "UsageError";
}

/** The run is not in a state to take this command, as when another decision came first. */
export class RefusedError extends CodedError<"refused"> {
  readonly _tag = "RefusedError";

  constructor(message: string) {
    super("refused", message);
  }
}

export class StoreError extends CodedError<
  "no-store" | "not-a-store" | "newer-store" | "damaged" | "disk-full" | "busy" | "driver" | "io"
> {
  readonly _tag = "StoreError";
}

export const isDamaged = (error: unknown): error is StoreError =>
  error instanceof StoreError && error.code === "damaged";

/** What the harness rejects with. `_tag` lets Effect users catch by class; `code` names the cause. */
export type HarnessError = PlanError | UsageError | RefusedError | StoreError;
export const HarnessError = CodedError as unknown as abstract new () => HarnessError;

export interface ActionErrorOptions extends ErrorOptions {
  /** Whether the same call may succeed later. Default `false`. */
  readonly retryable?: boolean;
  /** A short token such as `not_found`. It goes into the log, where `${node.failure.code}` reads it. */
  readonly code?: string;
  readonly status?: number;
  /** Implies `retryable`. */
  readonly retryAfter?: Duration;
}

/** An action's statement that it failed cleanly: it changed nothing. */
export class ActionError extends Error {
  readonly _tag = "ActionError";
  override readonly name = "ActionError";
  readonly retryable: boolean;
  readonly code: string | undefined;
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: ActionErrorOptions = {}) {
    super(message, options);
    this.retryAfterMs = parseDuration(options.retryAfter);
    this.retryable = options.retryable ?? this.retryAfterMs !== undefined;
    this.code = options.code;
    this.status = options.status;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
