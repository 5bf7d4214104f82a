import type { Encoded } from "../domain/encode-json.ts";
import { StoreError } from "../domain/errors.ts";
import type { Json } from "../domain/json.ts";
import type { BlobSource } from "./blobs.ts";
import { newSalt, sha256 } from "./digest.ts";

/** Text up to this long is stored in the row of the event that first refers to it. */
const INLINE_CHARACTERS = 1024;

/** An item of a log row's `data`. Redaction leaves only `ref`: without the salt, the digest cannot be guessed at. */
export interface StoredValue {
  readonly ref: string;
  readonly salt?: string;
  readonly value?: Json;
  readonly blob?: string;
  readonly redacted?: true;
}

/** A value that no committed row holds yet. `large` goes to the blobs. */
export interface Unsaved {
  readonly ref: string;
  readonly entry: string;
  readonly large: (Encoded & { readonly hash: string }) | undefined;
}

/** What a reference is a digest of: JSON text, or `#` and the hash of a blob, which no JSON text starts with. */
const contentOf = ({ value, blob }: StoredValue): string => (blob === undefined ? JSON.stringify(value) : `#${blob}`);
export const isIntact = (stored: StoredValue, content = contentOf(stored)): boolean =>
  sha256(`${stored.salt}${content}`) === stored.ref;

export class RedactedValue extends StoreError {}

/** One run's values by reference. Equal values share a reference, and so are stored once. */
export class Values {
  private readonly blobs: BlobSource;
  private readonly saltFor: (content: string) => string;
  private readonly contents = new Map<string, string>();
  private readonly refs = new Map<string, string>();
  private readonly unsaved = new Map<string, Unsaved>();
  /** Read from the log, and checked only when first needed. */
  private readonly unchecked = new Map<string, StoredValue>();
  private readonly redacted = new Set<string>();

  constructor(blobs: BlobSource, saltFor: (content: string) => string = newSalt) {
    this.blobs = blobs;
    this.saltFor = saltFor;
  }

  /** `hash` is the text's, and makes it a blob whatever its size. */
  put(encoded: Encoded, hash = encoded.text.length > INLINE_CHARACTERS ? sha256(encoded.text) : undefined): string {
    if (this.unchecked.size > 0) for (const stored of this.unchecked.values()) this.admit(stored);
    const content = hash === undefined ? encoded.text : `#${hash}`;
    const known = this.refs.get(content);
    if (known !== undefined) return known;
    const salt = this.saltFor(content);
    const ref = sha256(salt + content);
    const entry = `{"ref":"${ref}","salt":"${salt}",${hash === undefined ? `"value":${content}` : `"blob":"${hash}"`}}`;
    this.contents.set(ref, content);
    this.refs.set(content, ref);
    this.unsaved.set(ref, {
      ref,
      entry,
      large: hash === undefined ? undefined : { value: encoded.value, text: encoded.text, hash },
    });
    return ref;
  }

  /** A large value is shared with other readers, so it must be copied before the user's code gets it. */
  readonly get = (ref: string): Json => {
    const content = this.content(ref);
    if (content[0] !== "#") return JSON.parse(content) as Json;
    const unsaved = this.unsaved.get(ref)?.large;
    return unsaved ? unsaved.value : this.blobs.json(content.slice(1));
  };

  /** The same in every run for the same value. */
  content(ref: string): string {
    const stored = this.unchecked.size > 0 ? this.unchecked.get(ref) : undefined;
    if (stored) this.admit(stored);
    const content = this.contents.get(ref);
    if (content !== undefined) return content;
    if (this.redacted.has(ref)) throw new RedactedValue("damaged", `The value ${ref} was redacted.`);
    throw new StoreError("damaged", `The stored value ${ref} is damaged or missing.`);
  }

  isRedacted(ref: string): boolean {
    return this.redacted.has(ref);
  }

  load(data: readonly StoredValue[]): void {
    for (const stored of data) {
      if (stored.redacted) this.redacted.add(stored.ref);
      else this.unchecked.set(stored.ref, stored);
    }
  }

  /** Takes over another run's values under the same references, to be stored again with the events that refer to them. */
  inherit(data: readonly StoredValue[]): void {
    this.load(data);
    for (const stored of data)
      this.unsaved.set(stored.ref, { ref: stored.ref, entry: JSON.stringify(stored), large: undefined });
  }

  unsavedValue(ref: string): Unsaved | undefined {
    return this.unsaved.get(ref);
  }

  markSaved(ref: string): void {
    this.unsaved.delete(ref);
  }

  private admit(stored: StoredValue): void {
    this.unchecked.delete(stored.ref);
    const content = contentOf(stored);
    if (!isIntact(stored, content)) return;
    this.contents.set(stored.ref, content);
    this.refs.set(content, stored.ref);
  }
}
