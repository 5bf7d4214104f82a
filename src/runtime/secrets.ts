import { UsageError } from "../domain/errors.ts";
import type { Secret } from "./options.ts";

/** A shorter one would be found all over ordinary text. */
const MIN_LENGTH = 6;

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Inside longer text, as in a Basic header, base64 depends on the offset, and its end letters on the neighbours. */
function inBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].flatMap((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .replace(/=+$/, "");
    const from = Math.ceil((offset * 4) / 3);
    return [encoded.slice(from), encoded.slice(from, Math.floor(((offset + bytes.length) * 4) / 3))];
  });
}

function formsOf(value: string): string[] {
  const inQuery = new URLSearchParams({ value }).toString().slice("value=".length);
  return [value, encodeURIComponent(value), inQuery, inJson(value), inJson(inJson(value)), ...inBase64(value)];
}

/** The host's secrets: who may have each, and how to keep them out of what is stored or streamed. */
export class Secrets {
  private readonly secrets: Readonly<Record<string, Secret>>;
  /** Each form that a secret commonly takes in an error or a response, with what replaces it. */
  private readonly masks = new Map<string, string>();
  /** Longest first, so that a secret which contains another goes as a whole. */
  private readonly forms: readonly string[];
  /** Undefined when there is nothing to scrub, which saves a call for every string. */
  readonly scrub: ((text: string) => string) | undefined;

  constructor(secrets: Readonly<Record<string, Secret>>) {
    this.secrets = secrets;
    for (const [name, { value }] of Object.entries(secrets)) {
      if (typeof value !== "string" || value.length < MIN_LENGTH) {
        const fault =
          typeof value === "string" && value
            ? `is too short to be scrubbed (under ${MIN_LENGTH} characters)`
            : "has no value";
        throw new UsageError("bad-option", `The secret ${name} ${fault}.`);
      }
      for (const form of formsOf(value)) this.masks.set(form, `[secret ${name}]`);
    }
    this.forms = [...this.masks.keys()].sort((a, b) => b.length - a.length);
    const pattern = new RegExp(this.forms.map((form) => form.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|"), "g");
    if (this.masks.size > 0) this.scrub = (text) => text.replace(pattern, (form) => this.masks.get(form)!);
  }

  valueFor(action: string, name: string): string | undefined {
    const secret = Object.hasOwn(this.secrets, name) ? this.secrets[name] : undefined;
    return secret?.actions.includes(action) ? secret.value : undefined;
  }

  /** An id cannot be scrubbed, since its run is found by it. */
  expectNoneIn(id: string | undefined): void {
    const shown = id && this.scrub?.(id);
    if (shown && shown !== id)
      throw new UsageError("bad-option", `The id "${shown}" contains a secret, which would be stored. Use another id.`);
  }

  scrubBytes(bytes: Uint8Array): Buffer {
    let buffer = Buffer.from(bytes);
    for (const form of this.forms) {
      if (!buffer.includes(form)) continue;
      buffer = Buffer.from(
        buffer.toString("latin1").replaceAll(Buffer.from(form).toString("latin1"), () => this.masks.get(form)!),
        "latin1",
      );
    }
    return buffer;
  }

  /** How much of the end of `text` could be the start of a secret that the next chunk of a stream completes. */
  openEnd(text: string): number {
    let longest = 0;
    for (const form of this.masks.keys()) {
      for (let length = Math.min(form.length - 1, text.length); length > longest; length--) {
        if (form.startsWith(text.slice(-length))) longest = length;
      }
    }
    return longest;
  }
}
