import { Code } from "@connectrpc/connect";
import { batch, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { access, credential, hasCode, setCredential } from "../live/api.js";
import { needsSignIn } from "../live/session.js";
import { Icon } from "../show/icon.js";

const NOT_ACCEPTED = "That key or token was not accepted. Check that all of it was pasted.";
/** What an HTTP header can carry. */
const TOKEN = /^[\x21-\x7e]+$/;

export function SignIn(): JSX.Element {
  const problem = useSignal(credential.peek() ? "This screen's sign-in has expired or was revoked." : "");

  async function submit(form: HTMLFormElement): Promise<void> {
    const fields = new FormData(form);
    const secret = String(fields.get("secret")).trim();
    problem.value = TOKEN.test(secret) ? await problemWith(secret) : NOT_ACCEPTED;
    if (problem.value) return;
    batch(() => {
      setCredential(secret, fields.has("keep"));
      needsSignIn.value = false;
    });
  }

  return (
    <main class="frame not-live sign-in">
      <div class="banner">
        <Icon name="warning" />
        <p>
          <strong>Not live: signed out</strong> No patients or alerts appear here until someone signs in.
        </p>
      </div>
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <h1>
          <img src="icon.svg" alt="" /> Sign in to Wardwatch
        </h1>
        <label class="field">
          API key or token
          <input name="secret" type="password" autocomplete="off" required />
        </label>
        <label class="choice">
          <input name="keep" type="checkbox" /> Stay signed in on this screen after the browser closes
        </label>
        <p role="alert" class="problem">
          {problem.value}
        </p>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}

function problemWith(secret: string): Promise<string> {
  return access.getCaller({}, { headers: { authorization: `Bearer ${secret}` } }).then(
    () => "",
    (error) =>
      hasCode(error, Code.Unauthenticated) ? NOT_ACCEPTED : "The service did not answer. Try again.",
  );
}
