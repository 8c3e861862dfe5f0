/** A definition in the policy cannot be used. `path` leads from the definition to the key at fault. */
export class DefinitionError extends Error {
  constructor(
    message: string,
    readonly path: readonly string[] = [],
  ) {
    super(message);
  }
}
