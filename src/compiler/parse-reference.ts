import type { Expression, Lookup, Reference } from "../domain/expression.ts";
import type { Json } from "../domain/json.ts";
import { keepShapes } from "../domain/keep-shapes.ts";
import { suggest } from "../domain/suggest.ts";
import { ID_CHARACTER } from "./leaves.ts";

/** Why a string's references cannot be read. Not an `Error`: a stack for each of many mistakes would be slow. */
export class BadReference {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

const WORD = new RegExp(`${ID_CHARACTER}+`, "uy");
const ASCII_WORD = /[\w-]+(?![\w\u0080-\uffff-])/y;
const INDEX = /\[(?:\d{1,15}|"(?:[^"\\]|\\.)*")\]/y;
const LITERAL_START = /["[{]|(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)\s*\}/y;
const LITERAL_DEPTH = 32;
const NODE_PARTS = ["output", "failure", "previous"] as const;

/** Splits a string into its text and its `${…}` lookups. */
export function parseText(text: string): Expression | BadReference {
  const scanner = new Scanner(text);
  const parts: (string | Lookup)[] = [];
  let plain = "";
  for (let open = text.indexOf("${"); open >= 0; open = text.indexOf("${", scanner.position)) {
    if (text.charAt(open - 1) === "$") {
      plain += `${text.slice(scanner.position, open)}{`;
      scanner.position = open + 2;
      continue;
    }
    plain += text.slice(scanner.position, open);
    const lookup = scanner.lookup(open);
    if (lookup instanceof BadReference || lookup.text.length === text.length) return lookup;
    if (plain) parts.push(plain);
    parts.push(lookup);
    plain = "";
  }
  plain += text.slice(scanner.position);
  if (parts.length === 0) return { kind: "literal", value: plain };
  if (plain) parts.push(plain);
  return { kind: "text", parts };
}

class Scanner {
  position = 0;
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  lookup(open: number): Lookup | BadReference {
    const operands: Reference[] = [];
    let fallback: Json | undefined;
    this.position = open;
    do {
      this.position += 2;
      this.skipSpace();
      LITERAL_START.lastIndex = this.position;
      // A text may stand alone, which is the only way to put "$" right before a reference.
      if ((operands.length > 0 || this.text[this.position] === '"') && LITERAL_START.test(this.text)) {
        fallback = this.literal();
        if (fallback === undefined) return new BadReference('What follows the last "??" must be a reference or JSON.');
        break;
      }
      const operand = this.reference();
      if (operand instanceof BadReference) return operand;
      operands.push(operand);
      this.skipSpace();
    } while (this.text.startsWith("??", this.position));
    if (this.text[this.position] !== "}") return this.expected('"}" or "??"');
    // The copy sheds the room that `push` keeps spare.
    return { kind: "lookup", operands: operands.slice(), fallback, text: this.text.slice(open, ++this.position) };
  }

  private reference(): Reference | BadReference {
    const root = this.word();
    if (root === undefined) return this.expected("a name");
    const path: (string | number)[] = [];
    for (let next = this.text[this.position]; next === "." || next === "["; next = this.text[this.position]) {
      if (next === ".") this.position++;
      const step = next === "." ? this.word() : parseLiteral(this.take(INDEX)?.slice(1, -1));
      if (step === undefined) return this.expected(next === "." ? "a name" : '[0] or ["a key"]');
      path.push(step as string | number);
    }
    if (root === "input" || root === "item" || root === "winner" || root === "winners") {
      return { source: root, name: "", path };
    }
    const part = path.shift();
    if (root === "secret") {
      if (typeof part === "string" && path.length === 0) return { source: "secret", name: part, path };
      return new BadReference("A secret is written ${secret.NAME}.");
    }
    const source = NODE_PARTS.find((known) => known === part);
    if (source) return { source, name: root, path: path.slice() };
    const mend = suggest(String(part), NODE_PARTS) || ' For a literal "${", write "$${".';
    return new BadReference(`A node's id must be followed by .output, .failure or .previous.${mend}`);
  }

  /** Reads up to the `}` that closes the lookup. */
  private literal(): Json | undefined {
    const { text, position: start } = this;
    let depth = 0;
    let inString = false;
    for (; this.position < text.length && depth <= LITERAL_DEPTH; this.position++) {
      const character = text[this.position];
      if (character === '"') inString = !inString;
      else if (inString) this.position += character === "\\" ? 1 : 0;
      else if (character === "{" || character === "[") depth++;
      else if (character === "}" && depth === 0) return parseLiteral(text.slice(start, this.position));
      else if (character === "}" || character === "]") depth--;
    }
    return undefined;
  }

  private word(): string | undefined {
    return this.take(ASCII_WORD) ?? this.take(WORD);
  }

  private take(pattern: RegExp): string | undefined {
    const start = this.position;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }

  private skipSpace(): void {
    while (this.text.charCodeAt(this.position) <= 32) this.position++;
  }

  private expected(what: string): BadReference {
    const place = this.position < this.text.length ? `at character ${this.position + 1}` : "before the end";
    return new BadReference(`Expected ${what} ${place}. For a literal "\${", write "$\${".`);
  }
}

function parseLiteral(text: string | undefined): Json | undefined {
  if (text === undefined) return undefined;
  let finite = true;
  try {
    const value = JSON.parse(text, (_, part: unknown) => {
      if (typeof part !== "number") return part;
      finite &&= Number.isFinite(part);
      return part || 0;
    }) as Json;
    return finite ? value : undefined;
  } catch {
    return undefined;
  }
}

keepShapes(new Scanner(""));
