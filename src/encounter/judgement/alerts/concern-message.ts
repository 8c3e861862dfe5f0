/** A patient has one `concern` alert, whose message holds every concern that is open, newest first. */

/**
 * Every event of the alert carries the whole message, so past this many the oldest concern leaves it. None is
 * refused.
 */
const MAX_CONCERNS_SHOWN = 20;
const SEPARATOR = " | ";
const BETWEEN_CONCERNS =
  / \| (?=(?:Unidentified patient: )?Concern (?:raised|reworded) by |Earlier concerns )/;
const LOOKS_LIKE_SEPARATOR = /\|(?=\s*(?:concern|earlier|unidentified))/gi;
const MORE = "Earlier concerns are in the timeline";

/**
 * Gives one concern's part of the message. Typed text that looked like the start of another part would pass for
 * someone else's concern, and could push real ones out of the message, so its bar becomes a slash.
 */
export function concernPart(verb: "raised" | "reworded", name: string, reason: string): string {
  return `Concern ${verb} by ${name}: ${reason.trim().replace(/\s+/g, " ")}`.replace(
    LOOKS_LIKE_SEPARATOR,
    "/",
  );
}

/** Returns each concern of a message. Any other alert's message is returned in one piece. */
export const splitConcerns = (message: string): string[] => message.split(BETWEEN_CONCERNS);

export function joinConcerns(newer: string, older: string): string {
  const all = [...new Set([...splitConcerns(newer), ...splitConcerns(older)])];
  const shown = all.length > MAX_CONCERNS_SHOWN ? [...all.slice(0, MAX_CONCERNS_SHOWN), MORE] : all;
  return shown.join(SEPARATOR);
}
