import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { ErrorObject } from "ajv";
import { isStandardSchema, type ValueSchema } from "../domain/action.ts";
import { messageOf } from "../domain/errors.ts";
import {
  copyJson,
  formatPath,
  isList,
  isObject,
  type Json,
  type JsonSchema,
  setMember,
  valueAt,
} from "../domain/json.ts";
import { pointerSteps, resolveRef } from "./pointer.ts";
import { quote, quoteAll } from "./report.ts";
import { meter, sizeOf, type Spend } from "./schema-cost.ts";
import { validatorOf } from "./validators.ts";

/** Every way in which `value` breaks `schema`, each naming its path from `name`. */
export function contractProblems(schema: JsonSchema, value: Json, name: string): string[] {
  if (typeof schema === "boolean") return schema ? [] : [`${name} is not allowed`];
  const { validate, fault } = validatorOf(schema);
  if (!validate) return [`the schema of ${name} is not valid: ${fault}`];
  try {
    const errors = validate(value);
    return errors.length === 0 ? [] : [...new Set(errors.map((error) => complaint(error, value, name)))];
  } catch (error) {
    // A schema that is nothing but a `$ref` to itself overflows the stack, and others take too many steps.
    return [`the schema of ${name} could not be applied: ${messageOf(error)}`];
  }
}

function complaint({ instancePath, keyword, params, message }: ErrorObject, value: Json, name: string): string {
  const path: (string | number)[] = [];
  for (const step of pointerSteps(instancePath)) path.push(isList(valueAt(value, path)) ? Number(step) : step);
  const member = (key: unknown): string => formatPath(name, [...path, String(key)]);
  switch (keyword) {
    case "required":
      return `${member(params.missingProperty)} is required`;
    case "additionalProperties":
    case "unevaluatedProperties":
      return `${member(params.additionalProperty ?? params.unevaluatedProperty)} is not allowed`;
    case "enum":
      return `${formatPath(name, path)} must be one of ${quoteAll(params.allowedValues as Json[])}`;
    case "const":
      return `${formatPath(name, path)} must be ${quote(params.allowedValue)}`;
    default:
      return `${formatPath(name, path)} ${message}`;
  }
}

/** A copy of `value` in which each missing member that has a `default` has it. Alternatives (`anyOf`) give none. */
export function withDefaults(schema: JsonSchema, value: Json): Json {
  const copy = copyJson(value);
  fill(copy, schema, schema, [], meter(schema, value));
  return copy;
}

/** `defaulted` holds the schemas whose defaults `value` lies in: a recursive schema would add them without end. */
function fill(value: unknown, schema: unknown, root: JsonSchema, defaulted: readonly unknown[], spend: Spend): void {
  if (typeof value !== "object" || value === null) return;
  for (const part of conjuncts(schema, root)) {
    spend(1);
    if (Array.isArray(value)) {
      const tuple = [part.prefixItems, part.items].find(Array.isArray) ?? [];
      value.forEach((item, index) => fill(item, tuple[index] ?? part.items, root, defaulted, spend));
    } else if (isObject(value)) {
      const properties = isObject(part.properties) ? part.properties : {};
      for (const key of Object.keys(value)) {
        fill(
          value[key],
          Object.hasOwn(properties, key) ? properties[key] : part.additionalProperties,
          root,
          defaulted,
          spend,
        );
      }
      for (const [key, member] of Object.entries(properties)) {
        const preset = Object.hasOwn(value, key) ? undefined : defaultOf(member, root);
        if (preset === undefined || defaulted.includes(member)) continue;
        spend(sizeOf(preset));
        setMember(value, key, copyJson(preset));
        fill(value[key], member, root, [...defaulted, member], spend);
      }
    }
  }
}

export const defaultOf = (schema: unknown, root: JsonSchema): Json | undefined =>
  [...conjuncts(schema, root)].find((part) => part.default !== undefined)?.default as Json | undefined;

/** `schema`, and all that it takes in by `$ref` and `allOf`. */
function conjuncts(schema: unknown, root: JsonSchema): Set<Record<string, unknown>> {
  const parts = new Set(isObject(schema) ? [schema] : []);
  for (const { $ref, allOf } of parts) {
    for (const part of [resolveRef($ref, root), allOf].flat()) if (isObject(part)) parts.add(part);
  }
  return parts;
}

const converted = {
  input: new WeakMap<object, JsonSchema | undefined>(),
  output: new WeakMap<object, JsonSchema | undefined>(),
};

/** What a schema accepts (`input`) or yields (`output`), if its library can say so as a JSON Schema. */
export function toJsonSchema(schema: ValueSchema, side: "input" | "output"): JsonSchema | undefined {
  if (!isStandardSchema(schema)) return schema;
  const cache = converted[side];
  if (!cache.has(schema)) cache.set(schema, convert(schema["~standard"], side));
  return cache.get(schema);
}

function convert(
  { jsonSchema, vendor }: Partial<StandardJSONSchemaV1.Props>,
  side: "input" | "output",
): JsonSchema | undefined {
  // Without this, one date or transform would cost zod the whole schema.
  const libraryOptions = vendor === "zod" ? { unrepresentable: "any" } : undefined;
  try {
    const schema = jsonSchema?.[side]({ target: "draft-2020-12", libraryOptions });
    // zod hangs a hidden `~standard` on its result, which would pass for a Standard Schema again.
    return schema && { ...schema };
  } catch {
    return undefined;
  }
}
