import { formatPath, type Json, setMember } from "./json.ts";
import { keepShapes } from "./keep-shapes.ts";

/** A value that JSON cannot hold without loss, or that is past a limit. The message names the path. */
export class UnstorableValue extends Error {}

export interface EncodeOptions {
  readonly maxDepth: number;
  readonly maxBytes: number;
  /** Applied to every string, key and number. It puts its masks in square brackets. */
  readonly scrub?: (text: string) => string;
  /** Applied to every Buffer, whose JSON is a list of its bytes. */
  readonly scrubBytes?: (bytes: Uint8Array) => { toJSON(): unknown };
}

/** A JSON value and its text. The value shares nothing with what it was made from. */
export interface Encoded {
  readonly value: Json;
  readonly text: string;
}

/**
 * Like `JSON.stringify`, except that whatever that would silently lose is an error. `undefined` is dropped as a member
 * and is `null` as the whole value. `name` starts the path in messages.
 */
export function encodeJson(input: unknown, name: string, options: EncodeOptions): Encoded {
  const copier = new Copier(name, options);
  const value = copier.copy(input) ?? null;
  const text = JSON.stringify(value);
  // One UTF-16 unit is at most three bytes, so most values need no exact count.
  if (text.length * 3 > options.maxBytes && new TextEncoder().encode(text).length > options.maxBytes) copier.tooLarge();
  return { value: copier.hasShared ? (JSON.parse(text) as Json) : value, text };
}

/** Smaller parts are quicker to copy again than to remember. */
const REMEMBERED_SIZE = 4096;

class Copier {
  hasShared = false;
  /** A part that is met again is only counted, so a value that doubles at each level takes no memory to refuse. */
  private copied: Map<object, { readonly copy: Json; readonly size: number; readonly depth: number }> | undefined;
  private readonly path: (string | number)[] = [];
  private readonly parents: object[] = [];
  private readonly name: string;
  private readonly options: EncodeOptions;
  /** A lower bound on the text so far, so that a huge or endlessly shared value is refused before it is copied. */
  private size = 0;

  constructor(name: string, options: EncodeOptions) {
    this.name = name;
    this.options = options;
  }

  copy(input: unknown): Json | undefined {
    const value = hasToJson(input) ? this.converted(input) : input;
    if (++this.size > this.options.maxBytes) this.tooLarge();
    switch (typeof value) {
      case "undefined":
      case "boolean":
        return value;
      case "string":
        return this.text(value);
      case "number":
        return Number.isFinite(value) ? this.number(value || 0) : this.refuse(String(value));
      case "object":
        if (value !== null) return this.container(value);
        return input instanceof Date ? this.refuse("an invalid Date") : null;
      default:
        return this.refuse(typeof value === "bigint" ? "a BigInt" : `a ${typeof value}`);
    }
  }

  tooLarge(): never {
    const limit = this.name === "plan" ? "planBytes" : "valueBytes";
    throw new UnstorableValue(
      `${this.name} is larger than the limit of ${this.options.maxBytes} bytes (limits.${limit})`,
    );
  }

  private converted(input: { toJSON(): unknown }): unknown {
    if (!(input instanceof Uint8Array)) return input.toJSON();
    if (this.size + input.length > this.options.maxBytes) this.tooLarge();
    return (this.options.scrubBytes?.(input) ?? input).toJSON();
  }

  private text(value: string): string {
    this.size += value.length;
    if (this.size > this.options.maxBytes) this.tooLarge();
    return this.options.scrub ? this.options.scrub(value) : value;
  }

  /** A secret of digits comes back from a service as a number. One that only contains those digits is a coincidence. */
  private number(value: number): Json {
    const scrubbed = this.options.scrub?.(String(value));
    return scrubbed?.startsWith("[") && scrubbed.endsWith("]") ? scrubbed : value;
  }

  private container(value: object): Json {
    if (this.parents.includes(value)) this.refuse("a circular reference");
    if (this.parents.length >= this.options.maxDepth) {
      throw new UnstorableValue(
        `${this.name} is nested deeper than the limit of ${this.options.maxDepth} (limits.valueDepth)`,
      );
    }
    const { size, parents } = this;
    const known = this.copied?.get(value);
    if (known && known.depth >= parents.length) {
      this.hasShared = true;
      if ((this.size += known.size) > this.options.maxBytes) this.tooLarge();
      return known.copy;
    }
    this.parents.push(value);
    const copy = Array.isArray(value) ? this.list(value) : this.object(value);
    this.parents.pop();
    if (this.size - size > REMEMBERED_SIZE)
      (this.copied ??= new Map()).set(value, { copy, size: this.size - size, depth: parents.length });
    return copy;
  }

  private list(items: readonly unknown[]): Json {
    const copy: Json[] = [];
    for (let index = 0; index < items.length; index++) {
      this.path.push(index);
      const item = this.copy(items[index]);
      copy.push(item === undefined ? this.refuse("undefined in a list") : item);
      this.path.pop();
    }
    return copy;
  }

  private object(value: object): Json {
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      // Built-ins such as Map, Error and Promise keep their content where JSON does not look.
      const tag = Object.prototype.toString.call(value).slice(8, -1);
      if (tag !== "Object") this.refuse(`${/^[AEIO]/.test(tag) ? "an" : "a"} ${tag}`);
    }
    const copy: Record<string, Json> = {};
    for (const key of Object.keys(value)) {
      this.path.push(key);
      const member = this.copy((value as Record<string, unknown>)[key]);
      if (member !== undefined) setMember(copy, this.text(key), member);
      this.path.pop();
    }
    return copy;
  }

  private refuse(what: string): never {
    throw new UnstorableValue(`${formatPath(this.name, this.path)} is ${what}, which JSON cannot hold`);
  }
}

const hasToJson = (value: unknown): value is { toJSON(): unknown } =>
  typeof value === "object" && value !== null && typeof (value as { toJSON?: unknown }).toJSON === "function";

keepShapes(new Copier("", { maxDepth: 0, maxBytes: 0 }));
