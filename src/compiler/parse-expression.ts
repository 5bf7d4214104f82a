import type { Expression, Lookup } from "../domain/expression.ts";
import { isList, type Json, type JsonObject } from "../domain/json.ts";
import { keepShapes } from "../domain/keep-shapes.ts";
import { BadReference, parseText } from "./parse-reference.ts";
import { type Place, quote, Report, subject, TOP } from "./report.ts";

/** A lookup, and the string in the document that holds it. */
export interface Use extends Place {
  readonly lookup: Lookup;
}

const literal = (value: Json): Expression => ({ kind: "literal", value });

/** Parses the references in `value`, which is at `place`, and adds each to `uses`. */
export function parseExpression(value: Json, place: Place, uses: Use[], report: Report): Expression {
  return new Parser(place, uses, report).parse(value) ?? literal(value);
}

/** Its methods return nothing for a part that stands for itself, so that plain data is shared and not copied. */
class Parser {
  private readonly node: string | undefined;
  private readonly path: (string | number)[];
  private readonly uses: Use[];
  private readonly report: Report;

  constructor(place: Place, uses: Use[], report: Report) {
    this.node = place.node;
    this.path = place.path.slice();
    this.uses = uses;
    this.report = report;
  }

  parse(value: Json): Expression | undefined {
    if (typeof value === "string") return value.includes("${") ? this.text(value) : undefined;
    if (typeof value !== "object" || value === null) return undefined;
    return isList(value) ? this.list(value) : this.object(value);
  }

  private child(step: string | number, value: Json): Expression | undefined {
    this.path.push(step);
    const parsed = this.parse(value);
    this.path.pop();
    return parsed;
  }

  private text(value: string): Expression {
    const { node } = this;
    const path = this.path.slice();
    const parsed = parseText(value);
    if (parsed instanceof BadReference) {
      const message = `${subject({ node, path })} has a bad reference in ${quote(value)}. ${parsed.reason}`;
      this.report.error("bad-reference", { node, path }, message);
      // A lookup with no operands is a value of which nothing is known, so no second problem follows from it.
      return { kind: "lookup", operands: [], fallback: undefined, text: value };
    }
    if (parsed.kind === "lookup") this.uses.push({ node, path, lookup: parsed });
    else if (parsed.kind === "text") {
      for (const part of parsed.parts) if (typeof part !== "string") this.uses.push({ node, path, lookup: part });
    }
    return parsed;
  }

  private list(values: readonly Json[]): Expression | undefined {
    const parsed = values.map((value, index) => this.child(index, value));
    if (parsed.every((item) => item === undefined)) return undefined;
    const items = parsed.map((item, index) => item ?? literal(values[index]!));
    return items.every(isLiteral) ? literal(items.map((item) => item.value)) : { kind: "list", items };
  }

  private object(value: JsonObject): Expression | undefined {
    let changed = false;
    let constant = true;
    const members = Object.keys(value).map((key): [string, Expression] => {
      const parsed = this.child(key, value[key]!);
      if (parsed) changed = true;
      if (parsed && !isLiteral(parsed)) constant = false;
      return [key, parsed ?? literal(value[key]!)];
    });
    if (!constant) return { kind: "object", members };
    if (!changed) return undefined;
    return literal(Object.fromEntries(members.map(([key, member]) => [key, (member as Literal).value])));
  }
}

type Literal = Extract<Expression, { kind: "literal" }>;

const isLiteral = (expression: Expression): expression is Literal => expression.kind === "literal";

keepShapes(new Parser(TOP, [], new Report()));
