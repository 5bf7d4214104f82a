import { formatPath, isObject, setMember } from "../domain/json.ts";
import { keepShapes } from "../domain/keep-shapes.ts";
import { type Place, quote, Report, shorten } from "./report.ts";
import type { ListShape, NamedShape, RecordShape, Shape, TaggedShape } from "./shape.ts";

/**
 * Reports where `value` departs from `shape`, and returns a value that fits it: the same one if nothing is wrong, or
 * else a copy with stand-ins, on which the later checks can still find their own problems.
 */
export function checkShape(value: unknown, shape: Shape, name: string, report: Report): unknown {
  return new ShapeCheck(name, report).visit(value, shape);
}

function standIn(shape: Shape): unknown {
  switch (shape.kind) {
    case "leaf":
      return shape.standIn;
    case "either":
      return shape.short.standIn;
    case "list":
      return [];
    case "named":
      return {};
    case "tagged":
      return standIn(shape.variants.get("task")!);
    case "record":
      return Object.fromEntries(shape.required.map((key) => [key, standIn(shape.fields.get(key)![0])]));
  }
}

const describe = (value: unknown): string =>
  Array.isArray(value) ? "a list" : isObject(value) ? "an object" : value === undefined ? "nothing" : quote(value);

class ShapeCheck {
  private readonly path: (string | number)[] = [];
  private readonly name: string;
  private readonly report: Report;
  private node: string | undefined;
  /** How much of `path` leads to `node`. */
  private nodeDepth = 0;

  constructor(name: string, report: Report) {
    this.name = name;
    this.report = report;
  }

  visit(value: unknown, shape: Shape): unknown {
    switch (shape.kind) {
      case "leaf":
        return shape.accepts(value) ? value : this.refuse(value, shape, shape.expected);
      case "either":
        if (isObject(value)) return this.record(value, shape.long);
        return shape.short.accepts(value) ? value : this.refuse(value, shape, `${shape.short.expected}, or an object`);
      case "list":
        return Array.isArray(value) ? this.list(value, shape) : this.refuse(value, shape, "a list");
      default:
        if (!isObject(value)) return this.refuse(value, shape, "an object");
        if (shape.kind === "tagged") return this.tagged(value, shape);
        return shape.kind === "record" ? this.record(value, shape) : this.named(value, shape);
    }
  }

  private child(step: string | number, value: unknown, shape: Shape): unknown {
    if (shape.kind === "leaf" && shape.accepts(value)) return value;
    this.path.push(step);
    const fitted = this.visit(value, shape);
    this.path.pop();
    return fitted;
  }

  private list(items: unknown[], shape: ListShape): unknown {
    if (shape.nonEmpty && items.length === 0) {
      this.report.error("bad-value", this.place(), `${this.where()} is empty. List at least one node.`);
    }
    let fitted = items;
    for (let index = 0; index < items.length; index++) {
      const item = this.child(index, items[index], shape.item);
      if (item === items[index]) continue;
      if (fitted === items) fitted = [...items];
      fitted[index] = item;
    }
    return fitted;
  }

  private named(value: Record<string, unknown>, shape: NamedShape): unknown {
    const entries = Object.entries(value).map(([key, member]) => [key, this.child(key, member, shape.member)] as const);
    return entries.every(([key, member]) => member === value[key]) ? value : Object.fromEntries(entries);
  }

  private record(value: Record<string, unknown>, shape: RecordShape): unknown {
    let fitted = value;
    for (const key of Object.keys(value)) {
      const field = shape.fields.get(key);
      if (value[key] === undefined) continue;
      const member = field ? this.child(key, value[key], field[0]) : this.unknownKey(key, shape);
      if (member === value[key]) continue;
      if (fitted === value) fitted = { ...value };
      setMember(fitted, key, member);
    }
    for (const key of shape.required) {
      if (value[key] !== undefined) continue;
      const [missing, description] = shape.fields.get(key)!;
      this.report.error("missing-key", this.place(), `${this.where()} has no "${key}". Add it. ${description}`);
      fitted = { ...fitted, [key]: standIn(missing) };
    }
    return fitted;
  }

  private tagged(value: Record<string, unknown>, shape: TaggedShape): unknown {
    const { node, nodeDepth } = this;
    if (shape.name === "node" && typeof value.id === "string" && value.id !== "") {
      this.node = value.id;
      this.nodeDepth = this.path.length;
    }
    const variant = shape.variants.get(value.type === undefined ? "task" : (value.type as string));
    const fitted = variant ? this.record(value, variant) : this.unknownType(value.type, shape);
    this.node = node;
    this.nodeDepth = nodeDepth;
    return fitted;
  }

  private unknownType(type: unknown, shape: TaggedShape): unknown {
    const mend = this.report.suggest(
      describe(type).replaceAll('"', ""),
      shape.variants,
      `Use one of: ${[...shape.variants.keys()].join(", ")}.`,
    );
    this.report.error(
      "unknown-type",
      this.place("type"),
      `${this.where()} has the unknown type ${describe(type)}.${mend}`,
    );
    const task = standIn(shape) as object;
    return shape.name === "node" && this.node ? { ...task, id: this.node } : task;
  }

  private unknownKey(key: string, shape: RecordShape): undefined {
    const mend = this.report.suggest(key, shape.fields, `Its keys are: ${[...shape.fields.keys()].join(", ")}.`);
    const message = `${this.where()} has ${quote(key)}, which is not a key of ${shape.noun}.${mend}`;
    this.report.error("unknown-key", this.place(key), message);
  }

  private refuse(value: unknown, shape: Shape, expected: string): unknown {
    const mend = shape.kind === "leaf" && typeof value === "string" ? this.report.suggest(value, shape.words) : "";
    this.report.error("bad-value", this.place(), `${this.where()} must be ${expected}, not ${describe(value)}.${mend}`);
    return standIn(shape);
  }

  private place(...steps: string[]): Place {
    return { node: this.node, path: [...this.path, ...steps] };
  }

  private where(): string {
    const inner = shorten(formatPath("", this.path.slice(this.nodeDepth)));
    if (this.node !== undefined) return inner ? `${inner} of ${quote(this.node)}` : quote(this.node);
    return inner || this.name;
  }
}

keepShapes(new ShapeCheck("", new Report()));
