import { z } from "zod";
import type { Environment } from "../kind.js";

/** Shells allow lower case too, but a secret that was pasted here by mistake must not be repeated in a message. */
const VARIABLE_NAME = /^(?![0-9A-F]{32}$)[A-Z_][A-Z0-9_]*$/;
const NOT_A_NAME = "must be the name of an environment variable, in capitals, and not the secret itself";

/** This is the schema of a key such as `secret_env`. The file names a variable, and the output is its value. */
export function secretFrom(environment: Environment): z.ZodType<string, string> {
  return z.string(NOT_A_NAME).transform((name, context) => {
    const value = environment[name]?.trim();
    if (value && /^[ -~]+$/.test(value)) return value;
    const fault = value ? "must hold one line of ASCII" : "is not set";
    context.addIssue(VARIABLE_NAME.test(name) ? `the environment variable ${name} ${fault}` : NOT_A_NAME);
    return z.NEVER;
  });
}
