/** A patient has one `concern` alert, whose message holds every concern that is open, newest first. */

/** Every event of the alert carries them all. No concern is refused for this: the oldest leaves the message. */
const MAX_CONCERNS_SHOWN = 20;
const SEPARATOR = " | ";
const BETWEEN_CONCERNS = / \| (?=Concern (?:raised|reworded) by |Earlier concerns )/;
const MORE = "Earlier concerns are in the timeline";

/** Any other alert's message comes back in one piece. */
export const splitConcerns = (message: string): string[] => message.split(BETWEEN_CONCERNS);

export function joinConcerns(newer: string, older: string): string {
  const all = [...new Set([...splitConcerns(newer), ...splitConcerns(older)])];
  const shown = all.length > MAX_CONCERNS_SHOWN ? [...all.slice(0, MAX_CONCERNS_SHOWN), MORE] : all;
  return shown.join(SEPARATOR);
}
