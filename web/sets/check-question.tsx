import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** It takes the focus, so that one Enter too many in a run of them cannot answer it. */
export function CheckQuestion({ doubts }: { doubts: readonly string[] }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current?.focus(), []);
  return (
    <div ref={element} class="check-question" tabIndex={-1}>
      Not saved yet. Please check:
      <ul>
        {doubts.map((words) => (
          <li key={words}>{words}</li>
        ))}
      </ul>
    </div>
  );
}
