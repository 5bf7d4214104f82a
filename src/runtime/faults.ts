import { TooManySteps } from "../compiler/schema-cost.ts";
import { UnstorableValue } from "../domain/encode-json.ts";
import { type ActionError, StoreError, UsageError } from "../domain/errors.ts";
import type { Failure, FailureKind } from "../domain/failure.ts";
import type { ErrorDetails } from "../domain/failure-report.ts";
import { isObject, type Json } from "../domain/json.ts";
import type { Problem } from "../domain/problem.ts";
import { Unresolved } from "../reading/resolver.ts";
import { RedactedValue } from "../store/values.ts";

/** A failure that the runtime finds itself, as opposed to one that the user's code throws. */
export class Fault extends Error {
  readonly kind: FailureKind;
  readonly code: string | undefined;
  readonly evidence: { readonly rejected?: Json; readonly problems?: readonly Problem[] };

  constructor(kind: FailureKind, message: string, { code, ...evidence }: { code?: string } & Fault["evidence"] = {}) {
    super(message);
    this.kind = kind;
    this.code = code;
    this.evidence = evidence;
  }
}

/** A value from a caller that cannot be stored, or that breaks a contract, is the caller's mistake. */
export function asInput<T>(take: () => T): T {
  try {
    return take();
  } catch (error) {
    if (error instanceof UnstorableValue) throw new UsageError("bad-input", `${error.message}.`);
    throw error instanceof Fault
      ? new UsageError("bad-input", `That does not fit, so nothing was recorded: ${error.message}.`)
      : error;
  }
}

/** A failure in its two parts: what may go into the log, and what belongs in the diagnostics. */
export interface Explained {
  readonly failure: Failure;
  readonly details: { readonly message: string; readonly error?: ErrorDetails } & Fault["evidence"];
}

/** Any look at a thrown value can run the user's code, in a getter or a proxy. What that throws is not the failure. */
function peek<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

const memberOf = (value: unknown, name: string): unknown => peek(() => (isObject(value) ? value[name] : undefined));

/** Also true for the errors of a second copy of this package. */
export const isActionError = (error: unknown): error is ActionError => memberOf(error, "_tag") === "ActionError";

/** A store that cannot be read is not a node's failure, and must not be recorded as one. A redacted input is. */
export const isDamage = (error: unknown): error is StoreError =>
  peek(() => error instanceof StoreError && !(error instanceof RedactedValue)) === true;

/** The request was understood and refused, so sending it again changes nothing. */
const isPermanent = (status: number): boolean =>
  status >= 400 && status < 500 && ![408, 409, 425, 429].includes(status);

export const explain = (thrown: unknown): Explained => peek(() => explainOwn(thrown)) ?? explainForeign(thrown);

function explainOwn(thrown: unknown): Explained | undefined {
  if (thrown instanceof Fault) {
    const { kind, code, message, evidence } = thrown;
    return {
      failure: { kind, code, retryable: kind === "contract" || kind === "check" || undefined },
      details: { message, ...evidence },
    };
  }
  if (thrown instanceof Unresolved || thrown instanceof RedactedValue || thrown instanceof TooManySteps)
    return { failure: { kind: "input" }, details: { message: thrown.message } };
  if (thrown instanceof UnstorableValue) return { failure: { kind: "value" }, details: { message: thrown.message } };
  return undefined;
}

function explainForeign(thrown: unknown): Explained {
  const error = describeError(thrown, 0);
  const { status, retryAfterMs, message } = error;
  const retryable = isActionError(thrown) ? peek(() => thrown.retryable) : status === undefined || !isPermanent(status);
  // A code is read by plans and kept for good, so anything that looks like prose stays in the diagnostics.
  const code = /^[\w.:-]{1,64}$/.test(error.code ?? "") ? error.code : undefined;
  return { failure: { kind: "error", code, status, retryable, retryAfterMs }, details: { message, error } };
}

const MAX_CAUSES = 8;
const NOT_AN_ERROR = "An object that is not an Error was thrown.";

function describeError(thrown: unknown, depth: number): ErrorDetails {
  if (!peek(() => isObject(thrown))) return { message: peek(() => String(thrown)) ?? NOT_AN_ERROR };
  const own = (member: string): unknown => memberOf(thrown, member);
  const [name, message, stack, code, cause, _tag] = ["name", "message", "stack", "code", "cause", "_tag"].map(own);
  const response = own("response");
  const status = own("status") ?? own("statusCode") ?? memberOf(response, "status");
  const headers = own("responseHeaders") ?? own("headers") ?? memberOf(response, "headers");
  return {
    name: textOf(name) ?? textOf(_tag),
    message: textOf(message) || (textOf(_tag) ?? textOf(name) ?? NOT_AN_ERROR),
    stack: textOf(stack),
    code: typeof code === "number" ? String(code) : textOf(code),
    status: Number.isSafeInteger(status) ? (status as number) : undefined,
    retryAfterMs: peek(() => retryAfterOf(thrown as Record<string, unknown>, headers)),
    cause: cause === undefined || depth >= MAX_CAUSES ? undefined : describeError(cause, depth + 1),
  };
}

const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** `retryAfter` and the header are seconds or a date, as in HTTP. */
function retryAfterOf({ retryAfterMs, retryAfter }: Record<string, unknown>, headers: unknown): number | undefined {
  const header =
    isObject(headers) && typeof headers.get === "function"
      ? (headers as unknown as Headers).get("retry-after")
      : undefined;
  const asked = retryAfter ?? header ?? (isObject(headers) ? headers["retry-after"] : undefined);
  let ms = typeof retryAfterMs === "number" ? retryAfterMs : Number(asked ?? Number.NaN) * 1000;
  if (Number.isNaN(ms) && typeof asked === "string") ms = Date.parse(asked) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(0, Math.ceil(ms)), Number.MAX_SAFE_INTEGER);
}
