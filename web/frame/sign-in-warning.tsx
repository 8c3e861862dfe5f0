import type { JSX } from "preact";
import { comingEnd, signInStatus } from "../live/hospital-sign-in.js";
import { keepView } from "../live/route.js";
import { Icon } from "../show/icon.js";
import { timeOfDay } from "../show/words.js";

/** Any touch or key counts as use, so the button needs no handler of its own. */
export function SignInWarning(): JSX.Element | null {
  const end = comingEnd.value;
  if (end === undefined) return null;
  return (
    <div class="banner sign-in-warning">
      <Icon name="warning" />
      <p>
        <strong>You will be signed out at {timeOfDay(end.atMs)}</strong>
        {end.cause === "idle"
          ? "This screen has not been used for a while."
          : "Your sign-in is about to expire."}{" "}
        It will then show no patients or alerts.
      </p>
      {end.cause === "idle" ? (
        <button type="button">Stay signed in</button>
      ) : (
        <a class="button" href={signInStatus.value.startUrl} onClick={keepView}>
          Sign in again
        </a>
      )}
    </div>
  );
}
