import type { _, Ajv, CodeKeywordDefinition, ErrorObject, ValidateFunction } from "ajv";
import { messageOf } from "../domain/errors.ts";
import type { Json, JsonSchema } from "../domain/json.ts";
// oxlint-disable-next-line import/default -- it does not see `export =`
import libraries from "./libraries.cjs";
import { linearTest } from "./linear-pattern.ts";
import { meter, repetitionIn, type Spend, TooManySteps } from "./schema-cost.ts";

export interface Validator {
  /** Gives what is wrong with a value. Absent if the schema is not valid, and then `fault` says why. */
  readonly validate: ((value: Json) => readonly ErrorObject[]) | undefined;
  readonly fault: string | undefined;
  readonly unknownKeywords: readonly string[];
  /** Its patterns that only the native RegExp can run, in time that has no bound. */
  readonly unboundedPatterns?: readonly string[];
}

type Schema = Exclude<JsonSchema, boolean>;
type Dialect = "07" | "2020";

const CACHED = 1000;
const META_PATTERNS = new Set(["^[^#]*#?$", "^[A-Za-z_][-A-Za-z0-9._]*$"]);
const byObject = new WeakMap<Schema, Validator>();
const byText = new Map<string, Validator>();
const engines = new Map<string, Ajv>();
let notices: string[] = [];
let unboundedPatterns: string[] = [];
/** Of the validation that is under way. */
let spend: Spend | undefined;
const step = (): void => spend?.(1);

export function validatorOf(schema: Schema): Validator {
  const known = byObject.get(schema);
  if (known) return known;
  const text = JSON.stringify(schema);
  if (byText.size >= CACHED && !byText.has(text)) {
    // An engine keeps all that it ever compiled, so it has to go with the cache.
    byText.clear();
    engines.clear();
  }
  const validator = byText.get(text) ?? compile(JSON.parse(text) as Schema);
  byText.set(text, validator);
  byObject.set(schema, validator);
  return validator;
}

function compile({ $schema, ...schema }: Schema): Validator {
  if (schema.$async) return { validate: undefined, fault: '"$async" is not supported', unknownKeywords: [] };
  if (typeof $schema === "string") return compileAs(/draft-0\d/.test($schema) ? "07" : "2020", schema);
  const latest = compileAs("2020", schema);
  if (latest.validate || !latest.fault?.includes("items")) return latest;
  // A list under `items` is how draft-07 writes a tuple.
  const older = compileAs("07", schema);
  return older.validate ? older : latest;
}

function compileAs(dialect: Dialect, schema: Schema): Validator {
  const engine = engineFor(dialect, true);
  notices = [];
  unboundedPatterns = [];
  try {
    if (!engine.validateSchema(schema)) {
      const { instancePath, message, params } = engine.errors![0]!;
      const allowed = Array.isArray(params.allowedValues) ? `: ${params.allowedValues.join(", ")}` : "";
      const fault = `${instancePath.slice(1).replaceAll("/", ".")} ${message}${allowed}`;
      return { validate: undefined, fault, unknownKeywords: [] };
    }
    const repetition = repetitionIn(schema);
    if (repetition) return { validate: undefined, fault: repetition, unknownKeywords: [] };
    const validate = bounded(dialect, schema);
    const unknownKeywords = notices.flatMap((notice) => /unknown keyword: "(.*)"/.exec(notice)?.[1] ?? []);
    return { validate, fault: undefined, unknownKeywords, unboundedPatterns: [...unboundedPatterns] };
  } catch (error) {
    return { validate: undefined, fault: messageOf(error), unknownKeywords: [] };
  }
}

/**
 * Looking for every error walks a tree of alternatives once for each of them, at each level. If that takes too long,
 * the value is judged again by a validator that leaves each alternative at its first error.
 */
function bounded(dialect: Dialect, schema: Schema): Validator["validate"] {
  const thorough = generate(engineFor(dialect, true), schema);
  let hasty: ValidateFunction | undefined;
  return (value) => {
    try {
      return errorsOf(thorough, schema, value);
    } catch (error) {
      if (!(error instanceof TooManySteps)) throw error;
      return errorsOf((hasty ??= generate(engineFor(dialect, false), schema)), schema, value);
    }
  };
}

function generate(engine: Ajv, schema: Schema): ValidateFunction {
  try {
    return engine.compile(schema);
  } finally {
    // Two plans may give the same `$id` to different schemas.
    engine.removeSchema();
  }
}

function errorsOf(validate: ValidateFunction, schema: Schema, value: Json): readonly ErrorObject[] {
  spend = meter(schema, value);
  try {
    return validate(value) ? [] : validate.errors!;
  } finally {
    spend = undefined;
  }
}

/** Ajv has no limit of its own, so the code for each kind of reference is made to take a step first. */
function countReferences(engine: Ajv, snippet: typeof _): void {
  for (const keyword of ["$ref", "$dynamicRef", "$recursiveRef"]) {
    const definition = engine.getKeyword(keyword) as CodeKeywordDefinition | false;
    if (!definition) continue;
    const { code } = definition;
    definition.code = (context, type) => {
      context.gen.code(snippet`${context.gen.scopeValue("func", { ref: step })}()`);
      code(context, type);
    };
  }
}

/** Ajv tells patterns apart by `toString`. */
function matcherOf(pattern: string, flags: string): { test(text: string): boolean; toString(): string } {
  const native = new RegExp(pattern, flags);
  // The meta-schemas' own patterns are harmless, and most plans have no other, so they need not load RE2.
  if (META_PATTERNS.has(pattern)) return native;
  const test = linearTest(native);
  if (!test) unboundedPatterns.push(pattern);
  return test ? { test, toString: () => native.toString() } : native;
}

function engineFor(dialect: Dialect, allErrors: boolean): Ajv {
  const key = `${dialect} ${allErrors}`;
  const known = engines.get(key);
  if (known) return known;
  const Engine = dialect === "07" ? libraries.ajv07().Ajv : libraries.ajv2020().Ajv2020;
  const note = (notice: unknown): void => void notices.push(String(notice));
  const engine = new Engine({
    allErrors,
    ownProperties: true,
    validateSchema: false,
    strict: false,
    strictSchema: "log",
    logger: { log: note, warn: note, error: note },
    code: { optimize: false, regExp: Object.assign(matcherOf, { code: "matcherOf" }) },
  });
  libraries.ajvFormats().default(engine);
  countReferences(engine, libraries[`ajv${dialect}`]()._);
  engines.set(key, engine);
  return engine;
}
