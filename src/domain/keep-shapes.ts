const kept: object[] = [];

/**
 * When V8 collects garbage while a class has no instance, it drops all the code that it compiled for that class, so a
 * host that idles between runs would start each one cold. An instance that holds nobody's data prevents that.
 */
export function keepShapes(...blanks: readonly object[]): void {
  for (const blank of blanks as readonly Record<string, unknown>[]) {
    // Otherwise the shape would be replaced when a member that began as 0 first holds a time.
    for (const [member, { value }] of Object.entries(Object.getOwnPropertyDescriptors(blank)))
      if (typeof value === "number") blank[member] = undefined;
    kept.push(blank);
  }
}
