import { Code } from "@connectrpc/connect";
import { batch, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { SignInProblem } from "../../src/api/access/sign-in/status.js";
import { access, credential, hasCode, setCredential } from "../live/api.js";
import { noteKeySignIn, signInStatus, whyEnded } from "../live/hospital-sign-in.js";
import { keepView, signInProblem } from "../live/route.js";
import { needsSignIn } from "../live/session.js";
import { Icon } from "../show/icon.js";

const NOT_ACCEPTED = "That key or token was not accepted. Check that all of it was pasted.";
/** What an HTTP header can carry. */
const TOKEN = /^[\x21-\x7e]+$/;
const ASK = "Ask whoever runs Wardwatch in your hospital";

const PROBLEMS: Record<SignInProblem, string> = {
  "no-role": `Your hospital account has no role in Wardwatch, so you cannot see any ward. ${ASK} for access.`,
  "no-id": `Your hospital account did not give the id by which Wardwatch knows staff. ${ASK} to look at its log.`,
  "id-taken": `Your id is also the name of an API key, or is reserved. ${ASK} to look at its log.`,
  stale: "That sign-in took too long, or was not started from this page. Try again.",
  refused: "The hospital's sign-in service did not let you in.",
  provider: `The hospital's sign-in service is not working. Try again. ${ASK} if it goes on.`,
  unavailable: "Wardwatch cannot reach its database, so nobody can sign in for now. Try again.",
};

const ENDINGS = {
  "signed-out": "You have signed out.",
  idle: "You were signed out because this screen was not being used.",
  expired: "Your sign-in has expired.",
  ended: "Your sign-in has ended.",
};

export function SignIn(): JSX.Element {
  const { startUrl } = signInStatus.value;
  return (
    <main class="frame not-live sign-in">
      <div class="banner">
        <Icon name="warning" />
        <p>
          <strong>Not live: signed out</strong> No patients or alerts appear here until someone signs in.
        </p>
      </div>
      <div class="card">
        <h1>
          <img src="icon.svg" alt="" /> Sign in to Wardwatch
        </h1>
        {startUrl && <HospitalAccount startUrl={startUrl} />}
        <details open={!startUrl || credential.peek() !== ""}>
          <summary hidden={!startUrl}>Use a key, as a wall screen does</summary>
          <KeyForm />
        </details>
      </div>
    </main>
  );
}

function HospitalAccount({ startUrl }: { startUrl: string }): JSX.Element {
  const { providerSignOutUrl } = signInStatus.value;
  const problem = PROBLEMS[signInProblem.value as SignInProblem];
  useEffect(
    () => () => {
      signInProblem.value = "";
    },
    [],
  );
  function start(): void {
    // A key that has been revoked would otherwise be sent in place of the new sign-in.
    setCredential("");
    keepView();
  }
  return (
    <>
      <p role="alert" class="problem">
        {problem}
      </p>
      {whyEnded.value && <p>{ENDINGS[whyEnded.value]}</p>}
      <a class="button primary" href={startUrl} onClick={start}>
        Sign in with your hospital account
      </a>
      {providerSignOutUrl && (whyEnded.value || problem) && (
        <a href={providerSignOutUrl} target="_blank" rel="noreferrer">
          Sign this computer out of the hospital account too
        </a>
      )}
    </>
  );
}

function KeyForm(): JSX.Element {
  const problem = useSignal(credential.peek() ? "This screen's sign-in has expired or was revoked." : "");

  async function submit(form: HTMLFormElement): Promise<void> {
    const fields = new FormData(form);
    const secret = String(fields.get("secret")).trim();
    const checked = await check(secret);
    problem.value = "problem" in checked ? checked.problem : "";
    if ("problem" in checked) return;
    noteKeySignIn(checked.name);
    batch(() => {
      setCredential(secret, fields.has("keep"));
      whyEnded.value = undefined;
      needsSignIn.value = false;
    });
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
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
  );
}

async function check(secret: string): Promise<{ name: string } | { problem: string }> {
  if (!TOKEN.test(secret)) return { problem: NOT_ACCEPTED };
  return access.getCaller({}, { headers: { authorization: `Bearer ${secret}` } }).catch((error) => ({
    problem: hasCode(error, Code.Unauthenticated) ? NOT_ACCEPTED : "The service did not answer. Try again.",
  }));
}
